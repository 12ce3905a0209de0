// Threads race to complete, listen to, stop listening to and wait for one future.
#include <errno.h>
#include <riffle/stream.h>
#include <string.h>

#include "worker/harness/harness.h"

enum { MAX_ACTORS = 5 };

typedef enum action { COMPLETE, LISTEN, TRY_LISTEN, UNLISTEN, WAIT, RELEASE, PEEK } action;

typedef struct actor {
  struct race *race;
  rf_future *future;  // Its own reference.
  uint32_t number;
  action action;
  rf_result_kind gives;
  bool wraps_error;
  rf_listener listener;
  // In observer sections only.
  uint32_t calls_due;
  uint32_t calls;
  bool holds_value;
  pthread_t thread;
  uint32_t began_listening;  // These three are on the race's clock, or 0.
  uint32_t listened;
  uint32_t called_by_completer;
} actor;

typedef struct race {
  actor actors[MAX_ACTORS];
  actor maker;  // Gives the value of a future that starts complete.
  uint32_t count;
  // In observer sections only.
  uint32_t clock;
  uint32_t wins;
  bool has_outcome;
  rf_result outcome;
  bool listened_late;
  bool unlistened;
  bool waited;
} race;

// Everyone who looks, and the one who won, must agree on the result.
static void see(actor *self, const rf_result *result) {
  race *shared = self->race;
  rf_result seen = result ? *result : rf_result_end();  // Read here, where TSan is watching.
  rf_observe_begin();
  if (!result) {
    rf_fail("future-abandoned", "Thread %u was told of a future that is pending.", self->number);
  } else if (!shared->has_outcome) {
    shared->has_outcome = true;
    shared->outcome = seen;
  } else if (seen.kind != shared->outcome.kind || seen.error != shared->outcome.error ||
             seen.value.data != shared->outcome.value.data) {
    rf_fail("future-completed-twice", "Thread %u saw a second result.", self->number);
  }
  rf_observe_end();
}

static void drop_value(void *data) {
  actor *giver = data;
  rf_observe_begin();
  if (!giver->holds_value) rf_fail("memory-error", "Value %u was freed twice.", giver->number);
  giver->holds_value = false;
  rf_observe_end();
}

static rf_result make_value(actor *self) {
  rf_observe_begin();
  self->holds_value = true;
  rf_observe_end();
  return rf_result_value(self, drop_value);
}

static bool ends_with(const char *text, const char *end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static rf_error *make_error(const actor *self) {
  rf_error *cause = rf_error_new(EIO, "injected");
  if (!self->wraps_error) return cause;
  rf_error *error = rf_error_wrap(cause, "thread %u", self->number);
  bool keeps_cause = rf_error_cause(error) == cause &&
                     rf_error_code(error) == rf_error_code(cause) &&
                     ends_with(rf_error_message(error), rf_error_message(cause));
  if (!keeps_cause && !(error == cause && rf_allocation_failed())) {
    rf_fail("error-invented", "The error \"%s\" has lost its cause.", rf_error_message(error));
  }
  return error;
}

static rf_result make_result(actor *self) {
  if (self->gives == RF_RESULT_END) return rf_result_end();
  return self->gives == RF_RESULT_ERROR ? rf_result_error(make_error(self)) : make_value(self);
}

static void complete(actor *self) {
  rf_result result = make_result(self);
  bool won = rf_future_complete(self->future, result);
  rf_event(won ? "completes the future" : "finds it complete");
  if (!won) return;
  see(self, &result);
  rf_observe_begin();
  if (++self->race->wins > 1) rf_fail("future-completed-twice", "Two threads both completed it.");
  rf_observe_end();
}

static void on_stale_link(void *argument, rf_future *future) {
  (void)argument, (void)future;
  rf_fail("memory-error", "The future followed a link left over from a listener's earlier use.");
}

static rf_listener stale = {.notify = on_stale_link};

static void on_completed(void *argument, rf_future *future) {
  actor *self = argument;
  self->listener.next = &stale;  // The memory is ours again.
  rf_event("listener %u runs", self->number);
  see(self, rf_future_peek(future));
  rf_observe_begin();
  self->calls++;
  if (!pthread_equal(self->thread, pthread_self())) self->called_by_completer = ++self->race->clock;
  rf_observe_end();
}

static void listen(actor *self) {
  rf_observe_begin();
  self->thread = pthread_self();
  self->began_listening = ++self->race->clock;
  rf_observe_end();
  self->listener = (rf_listener){.notify = on_completed, .argument = self, .next = &stale};
  bool is_due = true;
  rf_event("listens");
  if (self->action == TRY_LISTEN) {
    is_due = rf_future_try_listen(self->future, &self->listener);
    if (!is_due) see(self, rf_future_peek(self->future));
  } else {
    rf_future_listen(self->future, &self->listener);
  }
  bool removed = self->action == UNLISTEN && rf_future_unlisten(self->future, &self->listener);
  rf_observe_begin();
  if (self->action == UNLISTEN && !removed && !rf_future_peek(self->future)) {
    rf_fail("assertion", "Thread %u could not stop listening to a pending future.", self->number);
  }
  self->listened = ++self->race->clock;
  self->calls_due = is_due && !removed;
  self->race->listened_late |= !is_due;
  self->race->unlistened |= removed;
  rf_observe_end();
}

static void wait(actor *self) {
  rf_observe_begin();
  self->race->waited |= !rf_future_peek(self->future);
  rf_observe_end();
  rf_event("waits");
  rf_future_wait(self->future);
  see(self, rf_future_peek(self->future));
}

static void *act(void *argument) {
  actor *self = argument;
  if (self->action == COMPLETE) {
    complete(self);
  } else if (self->action == WAIT) {
    wait(self);
  } else if (self->action == PEEK) {
    const rf_result *result = rf_future_peek(self->future);
    if (result) see(self, result);
  } else if (self->action != RELEASE) {
    listen(self);
  }
  rf_future_release(self->future);
  return NULL;
}

// The first actor always completes, so that every wait ends.
static uint32_t draw_actors(race *shared) {
  uint32_t completers = 0;
  shared->count = 1 + rf_draw(MAX_ACTORS - 1, "extra-threads");
  for (uint32_t i = 0; i < shared->count; i++) {
    actor *next = &shared->actors[i];
    *next = (actor){.race = shared, .number = i + 1};
    if (i > 0) next->action = (action)rf_draw(PEEK, "thread.%u.action", i + 1);
    if (next->action != COMPLETE) continue;
    next->gives = (rf_result_kind)rf_draw(RF_RESULT_ERROR, "thread.%u.gives", i + 1);
    if (next->gives == RF_RESULT_ERROR) {
      next->wraps_error = rf_draw(1, "thread.%u.wraps-error", i + 1);
    }
    completers++;
  }
  return completers;
}

static void audit_value(const actor *giver) {
  if (giver->holds_value) rf_fail("leak", "Value %u was never freed.", giver->number);
}

static void audit_order(const race *shared, const actor *older) {
  for (const actor *newer = shared->actors; newer < shared->actors + shared->count; newer++) {
    if (newer->called_by_completer == 0 || newer->began_listening < older->listened) continue;
    if (newer->called_by_completer < older->called_by_completer) {
      rf_fail("assertion", "Listener %u ran before the older %u.", newer->number, older->number);
    }
  }
}

static void audit(const race *shared) {
  if (shared->wins == 0) rf_fail("future-abandoned", "No thread completed the future.");
  audit_value(&shared->maker);
  for (const actor *one = shared->actors; one < shared->actors + shared->count; one++) {
    audit_value(one);
    audit_order(shared, one);
    if (one->calls == one->calls_due) continue;
    rf_fail(one->calls < one->calls_due ? "future-abandoned" : "future-completed-twice",
            "Listener %u ran %u times, not %u.", one->number, one->calls, one->calls_due);
  }
}

// A future that is complete from its birth leaves every completer the loser.
static rf_future *new_future(race *shared, bool ready) {
  rf_future *future = NULL;
  rf_result result = rf_result_value(&shared->maker, drop_value);
  while (!future) {
    audit_value(&shared->maker);
    future = ready ? rf_future_ready(make_value(&shared->maker)) : rf_future_new();
  }
  if (!ready) return future;
  shared->wins = 1;
  shared->has_outcome = true;
  shared->outcome = result;
  return future;
}

void rf_test(void) {
  race shared = {0};
  pthread_t threads[MAX_ACTORS];
  uint32_t completers = draw_actors(&shared);
  uint32_t count = shared.count;
  bool ready = rf_draw_rare(8, 1, "starts-complete");
  rf_fail_allocation(rf_draw_rare(8, 3, "allocation.fails-at"));
  rf_future *future = new_future(&shared, ready);
  for (uint32_t i = 0; i < count; i++) {
    shared.actors[i].future = rf_future_acquire(future);
    threads[i] = rf_spawn(act, &shared.actors[i], "thread-%u", i + 1);
  }
  rf_future_release(future);
  for (uint32_t i = 0; i < count; i++) pthread_join(threads[i], NULL);

  audit(&shared);
  rf_reach("racing-completions", completers > 1);
  rf_reach("complete-from-the-start", ready);
  rf_reach("listen-after-completion", shared.listened_late);
  rf_reach("listener-removed", shared.unlistened);
  rf_reach("blocking-wait", shared.waited);
  rf_reach("failed-allocation", rf_allocation_failed());
}
