// The consumer. Its threads and its callbacks all pull by the same plan, and never in a way that
// the subject's traits rule out.
#include "suite/stream/scenario/chain.h"
#include "suite/stream/scenario/latch.h"

// Nested and concurrent pulls are capped, so that the consumer itself never recurses.
enum { MAX_PULLING = 3, PACED_PULLS = 12, SPARE_PULLS = 16 };

typedef struct consumer {
  rf_chain *chain;
  rf_operator *last;
  const rf_consumer_plan *plan;
  uint32_t max_pulling;
  rf_item_latch closed;  // For a close from a callback.

  rf_mutex lock;
  pthread_cond_t changed;
  struct {
    uint32_t issued;
    uint32_t completed;
    uint32_t pulling;  // Threads inside a pull.
    uint32_t pulls_after_terminal;
    uint32_t sleepers;
    uint32_t paused_before;  // The pull for which it last paused.
    bool saw_terminal;
    bool is_blocking;
    bool has_blocked;
    bool has_cancelled;
    bool is_cancelling;
    bool has_closed;
  } locked;
} consumer;

static bool is_closing_locked(const consumer *self) RF_REQUIRES(self->lock) {
  return self->locked.issued + 1 == self->plan->close_pull;
}

static bool wants_more_locked(const consumer *self) RF_REQUIRES(self->lock) {
  if (is_closing_locked(self)) return false;
  if (self->locked.issued >= self->chain->plan.value_count + SPARE_PULLS) return false;
  return !self->locked.saw_terminal ||
         self->locked.pulls_after_terminal < self->plan->pulls_after_terminal;
}

static bool may_pull_locked(const consumer *self) RF_REQUIRES(self->lock) {
  return wants_more_locked(self) && !self->locked.is_blocking &&
         self->locked.pulling < self->max_pulling &&
         self->locked.issued - self->locked.completed < self->plan->in_flight;
}

static bool may_close_locked(const consumer *self) RF_REQUIRES(self->lock) {
  if (wants_more_locked(self) || self->locked.pulling > 0) return false;
  return is_closing_locked(self) || self->locked.completed == self->locked.issued;
}

// While a callback is still to come, a close that is planned for one is left to it.
static bool is_done_locked(const consumer *self) RF_REQUIRES(self->lock) {
  bool awaits_callback =
      self->plan->closes_in_callback && self->locked.completed < self->locked.issued;
  return self->locked.has_closed || (may_close_locked(self) && !awaits_callback);
}

static void wake_locked(consumer *self) RF_REQUIRES(self->lock) {
  if (self->locked.sleepers > 0) pthread_cond_broadcast(&self->changed);
}

static void note_pull_locked(consumer *self) RF_REQUIRES(self->lock) {
  bool is_alone = self->locked.issued == self->locked.completed;
  if (!is_alone) rf_note_reached(self->chain, RF_PULLS_IN_FLIGHT);
  if (self->plan->in_flight == 1 && self->locked.issued > 0) {
    rf_note_reached(self->chain, RF_WAIT_ON_EACH);
  }
  if (self->locked.pulling > 0) rf_note_reached(self->chain, RF_CONCURRENT_PULLS);
  if (self->locked.saw_terminal) {
    self->locked.pulls_after_terminal++;
    rf_note_reached(self->chain, RF_PULL_AFTER_TERMINAL);
  }
}

static void on_answer(void *argument, rf_item item);

static void pull_locked(consumer *self) RF_REQUIRES(self->lock) {
  note_pull_locked(self);
  self->locked.issued++;
  self->locked.pulling++;
  rf_unlock(&self->lock);
  rf_operator_pull(self->last, on_answer, self);
  rf_lock(&self->lock);
  self->locked.pulling--;
  wake_locked(self);
}

// The one place where a consumer may block in a callback: when nothing but the end can follow, and
// no answer needs the worker that it would hold up.
static bool may_block_locked(const consumer *self, rf_item terminal) RF_REQUIRES(self->lock) {
  bool may_continue = self->last->subject->traits & RF_TRAIT_CONTINUES_AFTER_ERROR;
  if (may_continue && terminal.kind == RF_ITEM_ERROR) return false;
  return self->plan->blocks_in_callback && !self->locked.has_blocked && self->locked.pulling == 0 &&
         !is_closing_locked(self) && rf_ledger_is_idle(&self->last->ledger);
}

static void pull_and_block_locked(consumer *self) RF_REQUIRES(self->lock) {
  rf_item_latch latch = RF_ITEM_LATCH_INIT;
  rf_note_reached(self->chain, RF_BLOCKING_PULL_IN_CALLBACK);
  self->locked.is_blocking = self->locked.has_blocked = true;
  self->locked.pulling++;
  rf_unlock(&self->lock);
  rf_event("the callback pulls, and waits");
  rf_operator_pull(self->last, rf_item_latch_open, &latch);
  rf_item_latch_await(&latch);
  rf_lock(&self->lock);
  self->locked.pulling--;
  self->locked.is_blocking = false;
}

// Only a pull may race with cancel.
static bool is_close_due_locked(const consumer *self) RF_REQUIRES(self->lock) {
  return self->plan->closes_in_callback && !self->locked.has_closed &&
         !self->locked.is_cancelling && may_close_locked(self);
}

static void close_locked(consumer *self) RF_REQUIRES(self->lock) {
  self->locked.has_closed = true;
  rf_unlock(&self->lock);
  rf_note_reached(self->chain, RF_CLOSE_IN_CALLBACK);
  rf_operator_close(self->last, rf_item_latch_open_empty, &self->closed);
  rf_lock(&self->lock);
}

static void on_answer(void *argument, rf_item item) {
  consumer *self = argument;
  bool is_terminal = rf_is_terminal(item);
  rf_lock(&self->lock);
  self->locked.completed++;
  self->locked.saw_terminal |= is_terminal;
  if (is_terminal && may_block_locked(self, item)) pull_and_block_locked(self);
  while (self->plan->pulls_in_callback && may_pull_locked(self)) {
    rf_note_reached(self->chain, RF_PULL_IN_CALLBACK);
    pull_locked(self);
  }
  if (is_close_due_locked(self)) close_locked(self);
  wake_locked(self);
  rf_unlock(&self->lock);
}

static bool is_cancel_due_locked(const consumer *self) RF_REQUIRES(self->lock) {
  uint32_t at = self->plan->cancel_pull;
  return at > 0 && !self->locked.has_cancelled && !self->locked.has_closed &&
         self->locked.issued + 1 >= at;
}

static void cancel_locked(consumer *self) RF_REQUIRES(self->lock) {
  rf_chain *chain = self->chain;
  self->locked.has_cancelled = self->locked.is_cancelling = true;
  rf_unlock(&self->lock);
  rf_note_reached(chain, RF_CANCEL);
  for (uint32_t i = 0; i < chain->count; i++) {
    if (chain->subjects[i].cancel) rf_operator_cancel(&chain->operators[i]);
  }
  rf_lock(&self->lock);
  self->locked.is_cancelling = false;
}

static bool is_pause_due_locked(const consumer *self) RF_REQUIRES(self->lock) {
  uint32_t issued = self->locked.issued;
  return self->plan->pace != RF_EAGER && issued > self->locked.paused_before &&
         issued < PACED_PULLS;
}

static void pause_locked(consumer *self) RF_REQUIRES(self->lock) {
  static const rf_moment moments[] = {[RF_RACES_TERMINALS] = RF_TERMINAL_STARTS,
                                      [RF_RACES_FAILURES] = RF_FAILURE_STARTS,
                                      [RF_RACES_ANSWERS] = RF_WORK_STARTS};
  rf_pace pace = self->plan->pace;
  self->locked.paused_before = self->locked.issued;
  rf_unlock(&self->lock);
  rf_note_reached(self->chain, pace == RF_SLOW ? RF_SLOW_CONSUMER : RF_RACING_CONSUMER);
  if (pace == RF_SLOW) {
    rf_wait_quiet();
  } else {
    rf_workers_await(&self->chain->workers, moments[pace]);
  }
  rf_lock(&self->lock);
}

static void sleep_locked(consumer *self) RF_REQUIRES(self->lock) {
  self->locked.sleepers++;
  rf_wait(&self->changed, &self->lock);
  self->locked.sleepers--;
}

// Takes the next step of the plan, or returns false when none is left.
static bool step_locked(consumer *self) RF_REQUIRES(self->lock) {
  if (is_cancel_due_locked(self)) {
    cancel_locked(self);
  } else if (is_done_locked(self)) {
    return false;
  } else if (!may_pull_locked(self)) {
    sleep_locked(self);
  } else if (is_pause_due_locked(self)) {
    pause_locked(self);
  } else {
    pull_locked(self);
  }
  return true;
}

static void *run_consumer(void *argument) {
  consumer *self = argument;
  rf_lock(&self->lock);
  while (step_locked(self)) continue;
  if (is_closing_locked(self) && !self->locked.saw_terminal) {
    rf_note_reached(self->chain, RF_CLOSE_EARLY);
  }
  rf_unlock(&self->lock);
  return NULL;
}

static bool has_closed(consumer *self) {
  rf_lock(&self->lock);
  bool closed = self->locked.has_closed;
  rf_unlock(&self->lock);
  return closed;
}

// The consumer lies in the arena, since its callbacks may run until the very end.
void rf_consume(rf_chain *chain) {
  consumer *self = rf_run_arena_take(&chain->arena, sizeof *self);
  self->chain = chain;
  self->last = &chain->operators[chain->count - 1];
  self->plan = &chain->plan.consumer;
  self->max_pulling = self->last->subject->traits & RF_TRAIT_CONCURRENT_PULLS ? MAX_PULLING : 1;
  rf_mark_scaffolding(self, sizeof *self);
  rf_mutex_init(&self->lock);
  pthread_cond_init(&self->changed, NULL);
  self->closed = (rf_item_latch)RF_ITEM_LATCH_INIT;
  if (self->plan->has_second_thread) {
    pthread_t second = rf_spawn(run_consumer, self, "consumer-2");
    run_consumer(self);
    pthread_join(second, NULL);
  } else {
    run_consumer(self);
  }
  if (self->plan->closes_in_callback && has_closed(self)) rf_item_latch_await(&self->closed);
}
