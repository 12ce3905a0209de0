// What each thread did up to a finding, as rows that a person can read.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_TIMELINE_H
#define RIFFLE_SUPERVISOR_TIMELINE_TIMELINE_H

#include <stdio.h>

#include "supervisor/timeline/symbols.h"

typedef enum {
  RF_ROW_EVENT,
  RF_ROW_LOCK,
  RF_ROW_UNLOCK,
  RF_ROW_WAIT,     // it blocks
  RF_ROW_CALL,     // any other step
  RF_ROW_PREEMPT,  // it could have gone on
  RF_ROW_DISTURB,  // its timer fires early, or it wakes for no reason
  RF_ROW_FAULT,    // a call fails or is disturbed, or a load is stale
  RF_ROW_CALLER,   // a frame of that call's stack, or what that load saw or missed
  RF_ROW_FINDING,
  RF_ROW_HOLDS,  // at a deadlock or a livelock
  RF_ROW_STUCK,
} rf_row_kind;

typedef struct {
  rf_row_kind kind;
  bool shown;             // the short form folds away the rest
  bool is_cited;          // a stale load saw or missed this store
  uint32_t entry_number;  // of a call's point in the trace, from 1
  uint16_t thread;
  uint32_t step;
  uint64_t time_ns;
  uintptr_t lock;    // its address, or 0
  uintptr_t wanted;  // the lock that a preempted thread was about to take, or 0
  uintptr_t word;    // the memory that it reads or writes, or was about to; or 0
  bool writes;
  char text[128];  // a lock's letter goes after it
  rf_place site;
  char about[32];  // an event's future, chunk or the like, as "chunk 7"; or empty
} rf_row;

typedef struct {
  rf_row *rows;
  size_t row_count;
  char names[RF_MAX_THREADS][RF_THREAD_NAME_SIZE];
  uintptr_t *locks;  // in the order of their letters
  size_t lock_count;
  bool scheduled;  // on free-running threads there are events only, and no steps
  bool is_cut;     // the run was too long to trace to its end
  char place[72];  // the finding's, or if it has none the last preemption's; or empty
} rf_timeline;

// `finding` is in `record`, which is of a traced run.
rf_timeline *rf_timeline_make(const rf_symbols *symbols, const rf_record *record,
                              const rf_finding *finding, const rf_place *place);
void rf_timeline_free(rf_timeline *timeline);

// Chooses the rows to show, and gives the locks their letters. rf_timeline_make calls it.
void rf_timeline_fold(rf_timeline *timeline);

enum { RF_LABEL_SIZE = 144 };
// The row's text with its lock's letter, as "unlock A".
void rf_row_label(const rf_timeline *timeline, const rf_row *row, char label[RF_LABEL_SIZE]);
// "1.5 s" or "20 ms".
void rf_format_time(uint64_t time_ns, char *text, size_t size);
// Fills `threads` with those that have a row, or a shown one, in order, and gives their number.
size_t rf_timeline_threads(const rf_timeline *timeline, bool shown_only,
                           uint16_t threads[RF_MAX_THREADS]);

// The shown rows, in 100 columns where they fit.
void rf_timeline_print(const rf_timeline *timeline, bool coloured, FILE *file);

#endif
