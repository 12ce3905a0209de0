#include "suite/stream/scenario/chain.h"

#include <stdio.h>
#include <string.h>

#include "suite/stream/scenario/latch.h"
#include "suite/stream/scenario/source.h"

// The size of the table in the first release. Later ones only add to it.
#define FIRST_SUBJECT_SIZE (offsetof(rf_subject, destroy) + sizeof(void (*)(void)))

static rf_chain *current;

rf_operator *rf_operator_of(int id) {
  uint32_t index = (uint32_t)id / RF_ID_STRIDE;
  return &current->operators[index < current->count ? index : 0];
}

static const char *find_flaw(const rf_subject *subject) {
  bool has_futures = subject->pull && subject->listen && subject->peek && subject->release;
  bool has_some = subject->pull || subject->listen || subject->peek || subject->release;
  if (!subject->open) return "has no `open`";
  if (subject->request ? has_some : !has_futures) {
    return "needs either `request`, or all of `pull`, `listen`, `peek` and `release`";
  }
  if (subject->traits >= 2 * RF_TRAIT_WAITS_IN_ANSWERS) return "has an unknown trait";
  if ((subject->traits & RF_TRAIT_FAILS_IN_ORDER) && (subject->traits & RF_TRAIT_FLATTENS)) {
    return "cannot have both RF_TRAIT_FAILS_IN_ORDER and RF_TRAIT_FLATTENS";
  }
  if ((subject->traits & RF_TRAIT_CLOSES_SOURCES) && !subject->close) {
    return "has RF_TRAIT_CLOSES_SOURCES but no `close`";
  }
  if ((subject->traits & RF_TRAIT_CLOSES_FROM_CALLBACKS) && !subject->close) {
    return "has RF_TRAIT_CLOSES_FROM_CALLBACKS but no `close`";
  }
  return NULL;
}

static rf_subject read_subject(const rf_subject *given) {
  rf_subject subject = {0};
  if (given->size < FIRST_SUBJECT_SIZE)
    rf_give_up("Set the subject's `size` to sizeof(rf_subject).");
  if (given->size > sizeof subject) rf_give_up("The subject was built for a newer riffle.");
  memcpy(&subject, given, given->size);
  if (!subject.name) subject.name = "the stream";
  const char *flaw = find_flaw(&subject);
  if (flaw) rf_give_up("The subject \"%s\" %s.", subject.name, flaw);
  return subject;
}

static void prepare_operator(rf_chain *chain, uint32_t index) {
  rf_operator *self = &chain->operators[index];
  const rf_stream_plan *plan = &chain->plan;
  self->chain = chain;
  self->subject = &chain->subjects[index];
  self->ledger = (rf_ledger){
      .upstream = index > 0 ? &chain->operators[index - 1].ledger : NULL,
      .traits = self->subject->traits,
      .max_open = RF_UNBOUNDED,  // Until `open` has said.
      .max_buffered = RF_UNBOUNDED,
      .peek = self->subject->peek,
      .value_count = plan->value_count,
      .id_base = (int)index * RF_ID_STRIDE,
      .values = rf_run_arena_take(&chain->arena, plan->value_count * sizeof(rf_value_record))};
  if (chain->count == 1) return;
  (void)snprintf(self->name, sizeof self->name, "%s (stage %u)", self->subject->name, index + 1);
  self->ledger.name = self->name;
}

static bool open_operator(rf_chain *chain, uint32_t index) {
  rf_operator *self = &chain->operators[index];
  uint32_t limit = chain->plan.limits[index];
  rf_setup setup = {rf_source_for(self), limit, chain->plan.threads, limit, limit};
  self->stream = self->subject->open(&setup);
  if (!self->stream && !rf_allocation_failed() && !rf_thread_creation_failed()) {
    rf_give_up("The subject \"%s\" did not open, though no fault struck.", self->subject->name);
  }
  rf_observe_begin();
  self->ledger.max_open = setup.max_open;
  self->ledger.max_buffered = setup.max_buffered;
  rf_observe_end();
  return self->stream != NULL;
}

// An operator that closes its source has closed the ones before it.
static void close_operator(rf_operator *self) {
  rf_observe_begin();
  bool is_closing = self->ledger.closing;
  rf_observe_end();
  if (is_closing || !self->subject->close) return;
  rf_item_latch latch = RF_ITEM_LATCH_INIT;
  rf_operator_close(self, rf_item_latch_open_empty, &latch);
  rf_item_latch_await(&latch);
}

static void destroy_operator(rf_operator *self) {
  rf_ledger_audit_futures(&self->ledger);
  for (const rf_pull_record *pull = self->ledger.newest; pull; pull = pull->older) {
    if (pull->future) self->subject->release(pull->future);
  }
  if (self->subject->destroy) self->subject->destroy(self->stream);
  rf_ledger_audit_values(&self->ledger);
}

static void on_quiet(void *argument) {
  rf_chain *chain = argument;
  rf_ledger_quiet(&chain->operators[0].ledger);
}

// With a thread caught inside a subject, or a close that never completes, it is a plain deadlock.
static void explain_stuck(void *argument) {
  rf_chain *chain = argument;
  for (uint32_t i = 0; i < chain->count; i++) {
    const rf_ledger *ledger = &chain->operators[i].ledger;
    if (ledger->calls > 0 || (ledger->closing && !ledger->closed)) return;
  }
  for (uint32_t i = 0; i < chain->count; i++) rf_ledger_stuck(&chain->operators[i].ledger);
}

static void start_workers(rf_chain *chain) {
  chain->workers.count = chain->plan.threads;
  chain->workers.newest_first = chain->plan.newest_first;
  chain->workers.on_quiet = chain->plan.holds ? on_quiet : NULL;
  chain->workers.argument = chain;
  rf_workers_start(&chain->workers);
}

static void run(rf_chain *chain) {
  uint32_t opened = 0;
  start_workers(chain);
  rf_fail_allocation(chain->plan.failing_allocation);
  rf_fail_thread_creation(chain->plan.failing_thread);
  while (opened < chain->count && open_operator(chain, opened)) opened++;
  if (opened == chain->count) rf_consume(chain);
  for (uint32_t i = opened; i > 0; i--) close_operator(&chain->operators[i - 1]);
  rf_workers_await(&chain->workers, RF_WORK_RUNS_OUT);
  for (uint32_t i = 0; i < opened; i++) destroy_operator(&chain->operators[i]);
  rf_workers_stop(&chain->workers);
}

void rf_check_chain(const rf_subject *subjects, uint32_t count) {
  rf_chain chain = {.count = count};
  for (uint32_t i = 0; i < count; i++) chain.subjects[i] = read_subject(&subjects[i]);
  rf_draw_stream_plan(&chain.plan, chain.subjects, count);
  for (uint32_t i = 0; i < count; i++) prepare_operator(&chain, i);
  current = &chain;
  rf_name_thread("consumer");
  rf_on_stuck(explain_stuck, &chain);
  rf_expect_bounded_run();
  run(&chain);
  rf_on_stuck(NULL, NULL);
  current = NULL;
  rf_count_reached(&chain);
  rf_fail_allocation(0);
  rf_fail_thread_creation(0);
  rf_run_arena_free(&chain.arena);
}

void rf_check_stream(const rf_subject *subject) {
  rf_check_chain(subject, 1);
}
