// The record of what crossed one stream operator's boundary, from which the rules are judged.
//
// Each call is its own observer section, so it orders nothing and is no scheduling point. The
// verdicts hold on free-running threads too, because callers tell of a thing at the safe side of
// it: a pull begins before the subject is entered, and an answer is noted before it is given.
#ifndef RIFFLE_SUITE_STREAM_RULES_LEDGER_H
#define RIFFLE_SUITE_STREAM_RULES_LEDGER_H

#include <pthread.h>
#include <riffle/subject.h>

static inline bool rf_is_terminal(rf_item item) {
  return item.kind == RF_ITEM_END || item.kind == RF_ITEM_ERROR;
}

// One pull by the consumer. The caller gives it zeroed, and keeps it for the whole run.
typedef struct rf_pull_record {
  struct rf_pull_record *older;
  struct rf_pull_record *newer;
  struct rf_pull_record *older_pending;
  uint32_t number;    // From 1.
  uint32_t began;     // On the ledger's clock.
  uint32_t returned;  // RF_NOT_YET until then.
  void *future;
  bool finished;
  rf_item item;
  uint32_t callbacks;
  const struct rf_pull_record *overtaken_by;
} rf_pull_record;

#define RF_NOT_YET UINT32_MAX

struct rf_value_record;

// One source of the operator. The caller zeroes it and fills in the first four members.
typedef struct rf_inlet {
  const char *name;  // NULL for "source `number`".
  uint32_t number;
  bool is_inner;
  bool allows_overlap;

  uint32_t position;                 // Of an inner source, in the outer one.
  struct rf_value_record *furthest;  // Of its delivered values.
  uint32_t pulls;
  uint32_t pending;
  uint32_t entered;
  bool ended;
  bool closing;
  struct {
    pthread_t thread;
    uintptr_t deepest;
    uint32_t descents;
  } stack;
} rf_inlet;

typedef struct rf_value_record {
  bool received;
  bool dropped;
  const rf_pull_record *delivered_by;
  rf_inlet *input;
  uint32_t position;
  struct rf_value_record *before;  // The delivered value that was due last before it.
} rf_value_record;

enum { RF_MAX_FAILURES = 32, RF_NAME_SIZE = 48 };

typedef struct rf_ledger {
  // The caller zeroes the ledger and fills in these.
  const char *name;                  // NULL unless the operator is one of a chain.
  const struct rf_ledger *upstream;  // Once that has broken a rule, this one is not to blame.
  uint32_t traits;
  uint32_t max_open;
  uint32_t max_buffered;
  bool (*peek)(void *future, rf_item *item);
  uint32_t value_count;  // Values that exist, with the ids from `id_base` + 1.
  int id_base;
  rf_value_record *values;  // Zeroed, `value_count` of them.

  uint32_t clock;
  bool broke_a_rule;
  bool stack_grew;
  bool muted;

  // The consumer's side.
  uint32_t pulls;
  uint32_t calls;      // Pulls, answers and callbacks whose thread has yet to come back.
  uint32_t callbacks;  // The callbacks among those.
  uint32_t delivered;
  rf_pull_record *newest;
  rf_pull_record *newest_pending;
  const rf_pull_record *first_end;    // By when its pull returned.
  const rf_pull_record *first_error;  // By when its pull began.
  const rf_pull_record *first_final;  // After which no value may come. By when its pull returned.
  rf_value_record *furthest;          // Delivered value, if the sources' order is kept.
  bool ending_judged;
  bool cancelled;
  bool cancelled_in_time;  // So early that it cannot have raced the end.
  bool closing;
  bool closed;
  bool pulled_during_drain;

  // The sources' side.
  uint32_t requests;
  uint32_t root_requests;  // Those to the source that is not an inner one.
  uint32_t maps;
  uint32_t received;
  uint32_t sources_taken;
  uint32_t open;
  uint32_t most_open;
  uint32_t closes;  // Completed, the root source's included.
  bool root_ended;
  uint32_t failure_count;
  struct {
    int code;
    uint32_t position;  // In its source.
  } failures[RF_MAX_FAILURES];
  char first_failed[RF_NAME_SIZE];
} rf_ledger;

// The consumer's side. `future` is NULL for a subject without futures.
void rf_ledger_pull_begins(rf_ledger *ledger, rf_pull_record *pull);
void rf_ledger_pull_returns(rf_ledger *ledger, rf_pull_record *pull, void *future);
// False if the callback has run before, and the consumer should not hear of it again.
bool rf_ledger_callback_begins(rf_ledger *ledger, rf_pull_record *pull, rf_item item);
void rf_ledger_callback_returns(rf_ledger *ledger);
void rf_ledger_cancel_begins(rf_ledger *ledger);
void rf_ledger_cancel_returns(rf_ledger *ledger);
void rf_ledger_close_begins(rf_ledger *ledger);
void rf_ledger_close_completes(rf_ledger *ledger);
// Every future is finished, and every request answered.
bool rf_ledger_is_idle(rf_ledger *ledger);

// The sources' side. `frame` is the stack address of the call; the result is the pull's position.
uint32_t rf_ledger_source_entered(rf_ledger *ledger, rf_inlet *input, uintptr_t frame);
void rf_ledger_source_left(rf_inlet *input);
// `inner` belongs to an item of kind RF_ITEM_SOURCE.
void rf_ledger_source_answers(rf_ledger *ledger, rf_inlet *input, uint32_t position, rf_item item,
                              rf_inlet *inner);
void rf_ledger_map_called(rf_ledger *ledger);
void rf_ledger_map_answers(rf_ledger *ledger, int id, rf_item item);
void rf_ledger_answer_returns(rf_ledger *ledger);  // After either kind of answer.
void rf_ledger_source_closing(rf_ledger *ledger, rf_inlet *input);
void rf_ledger_source_closed(rf_ledger *ledger);
void rf_ledger_value_dropped(rf_ledger *ledger, int id);

// No thread can run, though the sources hold answers back.
void rf_ledger_quiet(rf_ledger *ledger);
// No thread will ever run, and none is inside the subject.
void rf_ledger_stuck(rf_ledger *ledger);
// The run is over: before the futures are released, and after the stream is destroyed.
void rf_ledger_audit_futures(rf_ledger *ledger);
void rf_ledger_audit_values(rf_ledger *ledger);

#endif
