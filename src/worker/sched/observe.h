// What scheduled and free-running threads share: observer sections, names and failed calls.
#ifndef RIFFLE_WORKER_SCHED_OBSERVE_H
#define RIFFLE_WORKER_SCHED_OBSERVE_H

#include <stdbool.h>
#include <stdint.h>

// Brackets a checker's work, and nests. Sections exclude one another. Inside one there is no
// scheduling point, no failed call, and TSan sees neither accesses nor ordering. Under the
// scheduler a lock taken inside always succeeds at once, which is what a `peek` needs. Never wait
// inside one, and call nothing of the subject but a peek.
void rf_observe_begin(void);
void rf_observe_end(void);

// The calling thread's id in its run, or RF_NO_THREAD.
uint16_t rf_current_thread(void);

// Whether a thread has been created outside any run.
extern bool rf_has_unscheduled_thread;

// A failure that strikes once, on the nth call by any thread of the run outside a section.
typedef struct {
  uint32_t calls_left;
  bool struck;
} rf_countdown;

extern rf_countdown rf_allocation_countdown, rf_thread_creation_countdown;
// Counts one call. True if it is the one to fail.
bool rf_count_down(rf_countdown *countdown);

// The calling thread's next pthread_create is the tester's own: it has this name and cannot fail.
void rf_own_next_creation(const char *name);
// That name, once, or NULL.
const char *rf_take_creation_name(void);

#endif
