// The seam. An executor runs one subject, in one build, and gives evidence. All of search/ is
// written against this, and does not know what kind of subject it has.
#ifndef RIFFLE_SUPERVISOR_EXECUTOR_H
#define RIFFLE_SUPERVISOR_EXECUTOR_H

#include "supervisor/evidence.h"
#include "supervisor/outcome.h"

#define RF_NO_RUN_LIMIT UINT64_MAX

typedef struct {
  double time_s;     // negative if not given
  double cut_off_s;  // a run still under way at this time is dropped, unless it is the first; or 0
  double give_up_s;  // and the first is unjudged at this time; or 0
  uint64_t runs;     // or RF_NO_RUN_LIMIT
  uint64_t seed;
  bool is_unseeded;  // nothing is drawn at random, so the seed is not shown
  bool keep_going;
} rf_budget;

typedef enum {
  RF_FOLLOW,  // one run of the case's scenario and schedule
  RF_VARY,    // its scenario on new schedules, up to a finding or the subject's death
  RF_REPEAT,  // its scenario on whatever schedules the machine gives
  RF_DECODE,  // one run of the fuzzer's bytes that are the case's input
} rf_order_kind;

typedef enum {
  RF_QUICK,   // as fast as may be. Its witnesses are not for showing
  RF_TRACED,  // with an account of each finding
  RF_STRICT,  // the same, and with no shortcut even if the user asked for one
} rf_manner;

typedef struct {
  rf_order_kind kind;
  rf_manner manner;
  uint64_t runs;             // for RF_VARY and RF_REPEAT
  rf_preemption_budget few;  // for RF_VARY: only such schedules, unless its `steps` is 0
  bool wants_route;          // of a traced run; its witnesses then have anchors
  const rf_filter *filter;   // NULL for the user's
  double deadline_s;         // a run still under way by then is unjudged; 0 for none
  // For a quick RF_REPEAT in shrinking: the best case so far, and what will be asked next unless
  // this one fails, which may be run alongside. Until a restart, such orders differ only in cases.
  const rf_case *best;
  const rf_case *ahead;
  size_t ahead_count;
} rf_order;

typedef struct rf_executor rf_executor;

typedef struct {
  // Replaces `*evidence`. After Ctrl-C it is unjudged.
  void (*run)(rf_executor *executor, const rf_case *given, const rf_order *order,
              rf_evidence *evidence);
  // The next order owes nothing to earlier ones.
  void (*restart)(rf_executor *executor);

  // A search of the executor's own devising. `next` is called until it gives NULL, and has by then
  // added the runs to `outcome`. It gives each run that may hold something new, and counts the
  // hits of the rest. With `is_ending` it starts no more. The evidence lasts until the next call.
  void (*begin)(rf_executor *executor, const rf_budget *budget, rf_outcome *outcome);
  const rf_evidence *(*next)(rf_executor *executor, rf_outcome *outcome, bool is_ending);
  // Once every build is searched: says what was and was not covered. It may refuse the usage.
  rf_exit (*conclude)(rf_executor *executor, rf_outcome *outcome);

  // What follows `riffle replay` for this case. The caller frees it.
  char *(*replay_words)(const rf_executor *executor, const char *case_path);
  void (*close)(rf_executor *executor);
} rf_executor_calls;

struct rf_executor {
  const rf_executor_calls *calls;
  const char *name;
  const char *note;     // to be said before a search, or ""
  const char *commit;   // or ""
  const char *mention;  // how `--target` finds it, or NULL if by its name
  const char *planted;  // the rule that counts as finding its planted bug, or ""
  const rf_filter *filter;
  bool chooses_schedules;
  // If not 0, its runs cannot be made exact, and this many tell how often a scenario fails.
  uint32_t repeats;
  double shrink_s;  // the usual time for shrinking
  // Its quick runs may differ from real ones. Whoever finds that they do clears this.
  bool takes_shortcuts;
};

// The builds of one subject.
typedef struct {
  rf_executor *items[3];
  size_t count;
} rf_builds;

static inline void rf_execute(rf_executor *executor, const rf_case *given, rf_order order,
                              rf_evidence *evidence) {
  executor->calls->run(executor, given, &order, evidence);
}

static inline void rf_builds_close(rf_builds *builds) {
  for (size_t i = 0; i < builds->count; i++) builds->items[i]->calls->close(builds->items[i]);
  builds->count = 0;
}

// One of so many equal parts of a number of runs.
static inline uint64_t rf_share_of(uint64_t runs, uint64_t ways, uint64_t index) {
  return runs == RF_NO_RUN_LIMIT ? runs : runs / ways + (index < runs % ways);
}

#endif
