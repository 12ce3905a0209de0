// A producer that keeps the interface, and then with one flaw at a time.
#include <criterion/criterion.h>
#include <errno.h>
#include <riffle/check_arrow.h>
#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "suite/arrow/abi.h"
#include "worker/harness/testing.h"

TestSuite(arrow_handler, .timeout = 120);

static enum flaw {
  NONE,
  FAILS_IN_EXTRACTION,  // No flaw: its source's error comes out of a task.
  FORGETS_PRODUCER,
  SKIPS_SCHEMA,
  REPEATS_SCHEMA,
  IGNORES_DEMAND,
  READS_AHEAD,
  SKIPS_A_VALUE,
  ENDS_INSIDE_REQUEST,
  FAILS_BESIDE_A_TASK,
  HIDES_ERROR,
  DROPS_CAUSE,
  FAILS_AFTER_END,
  REPEATS_ERROR,
  ENDS_AFTER_ERROR,
  SENDS_AFTER_END,
  OMITS_END,
  FAILS_AT_CANCEL,
  FAILS_AT_REFUSAL,
  RELEASES_TWICE,
  NEVER_RELEASES,
} flaw;

typedef struct producer {
  rf_abi_producer abi;
  rf_abi_handler *handler;
  rf_source *source;
  rf_mutex lock;
  pthread_cond_t changed;
  int64_t demand;
  bool is_cancelled;
  bool was_refused;
} producer;

static producer *running;

static void request(rf_abi_producer *abi, int64_t count) {
  producer *self = abi->private_data;
  if (flaw == ENDS_INSIDE_REQUEST) self->handler->on_next_task(self->handler, NULL, NULL);
  rf_lock(&self->lock);
  self->demand += count;
  pthread_cond_signal(&self->changed);
  rf_unlock(&self->lock);
}

static void cancel(rf_abi_producer *abi) {
  producer *self = abi->private_data;
  rf_lock(&self->lock);
  self->is_cancelled = true;
  pthread_cond_signal(&self->changed);
  rf_unlock(&self->lock);
}

// False once it is cancelled.
static bool await_demand(producer *self) {
  rf_lock(&self->lock);
  while (self->demand == 0 && !self->is_cancelled) rf_wait(&self->changed, &self->lock);
  if (flaw != IGNORES_DEMAND) self->demand--;
  bool goes_on = !self->is_cancelled;
  rf_unlock(&self->lock);
  return goes_on;
}

static int extract(rf_abi_task *task, rf_abi_device_array *out) {
  rf_item *item = task->private_data;
  int error = item->kind == RF_ITEM_ERROR ? EIO : 0;
  out->array.length = item->id;
  free(item);
  if (error) cancel(&running->abi);
  return error;
}

static void send_task(producer *self, rf_item item) {
  rf_item *copy = malloc(sizeof *copy);
  *copy = item;
  self->was_refused = self->handler->on_next_task(self->handler, &(rf_abi_task){extract, copy}, 0);
}

static void send_error(producer *self, int id) {
  char message[32];
  (void)snprintf(message, sizeof message, "part #a: #%d", flaw == DROPS_CAUSE ? 0 : id);
  self->handler->on_error(self->handler, EIO, message, NULL);
}

static void send_end(producer *self) {
  self->handler->on_next_task(self->handler, NULL, NULL);
}

static void *fail_aside(void *self) {
  send_error(self, 0);
  return NULL;
}

static void send_value(producer *self, rf_item item) {
  if (flaw != FAILS_BESIDE_A_TASK) {
    send_task(self, item);
    return;
  }
  pthread_t other;
  pthread_create(&other, NULL, fail_aside, self);
  send_task(self, item);
  pthread_join(other, NULL);
}

// The task wakes this thread as a cancel does.
static void fail_in_extraction(producer *self, rf_item error) {
  send_task(self, error);
  while (!self->was_refused && await_demand(self)) continue;
  if (!self->was_refused) send_error(self, error.id);
}

static void send_terminal(producer *self, rf_item item) {
  if (item.kind == RF_ITEM_END || flaw == HIDES_ERROR) {
    if (flaw != OMITS_END) send_end(self);
    if (flaw == SENDS_AFTER_END) send_task(self, item);
  } else if (flaw == FAILS_IN_EXTRACTION) {
    fail_in_extraction(self, item);
  } else {
    if (flaw == FAILS_AFTER_END) send_end(self);
    send_error(self, item.id);
    if (flaw == REPEATS_ERROR) send_error(self, item.id);
    if (flaw == ENDS_AFTER_ERROR) send_end(self);
  }
}

static void send_all(producer *self) {
  while (!self->was_refused) {
    if (flaw != READS_AHEAD && !await_demand(self)) break;
    rf_item item = rf_source_read(self->source);
    if (flaw == READS_AHEAD && !await_demand(self)) break;
    if (flaw == SKIPS_A_VALUE && item.id == 2) item = rf_source_read(self->source);
    if (item.kind != RF_ITEM_VALUE) {
      send_terminal(self, item);
      return;
    }
    send_value(self, item);
  }
  if (flaw == (self->was_refused ? FAILS_AT_REFUSAL : FAILS_AT_CANCEL)) send_error(self, 0);
}

// It is freed straight after release, so that ASan sees a handler that calls it too late.
static void *start(rf_source *source, rf_abi_handler *handler) {
  producer *self = running = malloc(sizeof *self);
  *self = (producer){.abi = {.request = request, .cancel = cancel, .private_data = self},
                     .handler = handler,
                     .source = source,
                     .lock = RF_MUTEX_INIT,
                     .changed = PTHREAD_COND_INITIALIZER};
  rf_abi_schema schema = {0};
  if (flaw != FORGETS_PRODUCER) handler->producer = &self->abi;
  if (flaw == REPEATS_SCHEMA) handler->on_schema(handler, &schema);
  if (flaw != SKIPS_SCHEMA) self->was_refused = handler->on_schema(handler, &schema);
  if (flaw == SKIPS_SCHEMA || flaw == FORGETS_PRODUCER) self->demand = INT32_MAX;
  send_all(self);
  if (flaw != NEVER_RELEASES) handler->release(handler);
  if (flaw == RELEASES_TWICE) handler->release(handler);
  if (flaw == FAILS_IN_EXTRACTION || flaw == NEVER_RELEASES) return self;
  free(self);
  return NULL;
}

static rf_arrow_producer subject = {
    .size = sizeof subject, .traits = RF_TRAIT_FAILS_IN_ORDER, .start = start, .finish = free};

static void check(void) {
  rf_check_arrow_producer(&subject);
}

static void expect_clean(void) {
  const rf_record *record = rf_testing_search(check, 2000);
  cr_expect_eq(record->finding_count, 0, "%s", record->findings[0].message);
}

Test(arrow_handler, a_correct_producer_passes) {
  expect_clean();
}

Test(arrow_handler, an_error_may_come_out_of_a_task) {
  flaw = FAILS_IN_EXTRACTION;
  expect_clean();
}

// Each search ends at its first finding, which may be another outcome of the same flaw.
static void expect_found(enum flaw planted, const char *rule, const char *words) {
  flaw = planted;
  const rf_record *record = rf_testing_search(check, 2000);
  const rf_finding *finding = rf_record_find(record, rule);
  cr_expect(finding && strstr(finding->message, words), "flaw %d, not %s: %s", planted, words,
            record->finding_count > 0 ? record->findings[0].message : "no finding");
}

Test(arrow_handler, callbacks_out_of_turn_are_found) {
  const char *rule = "callback-misordered";
  expect_found(FORGETS_PRODUCER, rule, "before it had set `producer`");
  expect_found(SKIPS_SCHEMA, rule, "before on_schema");
  expect_found(REPEATS_SCHEMA, rule, "on_schema twice");
  expect_found(ENDS_INSIDE_REQUEST, rule, "from inside request");
  expect_found(ENDS_AFTER_ERROR, rule, "after on_error");
  expect_found(OMITS_END, rule, "release before the end or an error");
}

Test(arrow_handler, callbacks_from_two_threads_at_once_are_found) {
  expect_found(FAILS_BESIDE_A_TASK, "callback-misordered", "while another thread was in");
}

Test(arrow_handler, wrong_values_are_found) {
  expect_found(IGNORES_DEMAND, "bound-exceeded", "");
  expect_found(READS_AHEAD, "bound-exceeded", "buffered");
  expect_found(SKIPS_A_VALUE, "value-lost", "");
  expect_found(SENDS_AFTER_END, "value-after-terminal", "after the end");
}

Test(arrow_handler, a_task_that_nobody_requested_is_found) {
  subject.max_buffered = RF_UNBOUNDED;
  expect_found(IGNORES_DEMAND, "bound-exceeded", "more often than was requested");
}

Test(arrow_handler, wrong_errors_are_found) {
  expect_found(HIDES_ERROR, "error-lost", "a truncated result");
  expect_found(FAILS_AFTER_END, "error-lost", "");
  expect_found(DROPS_CAUSE, "error-invented", "");
  expect_found(REPEATS_ERROR, "error-repeated", "twice");
}

Test(arrow_handler, a_wrong_stop_is_found) {
  expect_found(FAILS_AT_CANCEL, "error-invented", "after a cancel");
  expect_found(FAILS_AT_REFUSAL, "work-after-close", "had returned an error");
  expect_found(RELEASES_TWICE, "work-after-close", "release after release");
}

Test(arrow_handler, a_handler_that_is_never_released_is_a_deadlock) {
  __lsan_disable();  // The run is abandoned.
  expect_found(NEVER_RELEASES, "deadlock", "");
}

Test(arrow_handler, a_table_without_its_size_is_refused, .exit_code = 3) {
  subject.size = 0;
  rf_testing_once(check);
}

Test(arrow_handler, a_trait_of_the_consumers_side_is_refused, .exit_code = 3) {
  subject.traits = RF_TRAIT_PULLS_IN_FLIGHT;
  rf_testing_once(check);
}
