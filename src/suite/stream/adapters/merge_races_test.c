// The interleavings of Apache Arrow's GH-51495 and its review, on our merge, for an inner and for
// an outer error. The merge has no test hook: the scheduler holds a thread where Arrow's hook did.
#include <criterion/criterion.h>

#include "lib/stream/future.h"
#include "lib/stream/manual_source_test.h"
#include "worker/harness/testing.h"

TestSuite(merge_races, .timeout = 120);

// These programs have so few steps that this many schedules try a pull at each one.
enum { SCHEDULES = 1500 };

static manual_source outer;
static manual_source inner;
static manual_source *failing;
static rf_generator *stream;

static manual_source *other(void) {
  return failing == &inner ? &outer : &inner;
}

// Leaves both sources with a request pending, and nobody waiting.
static void open_merge(void) {
  static int drops;
  stream = manual_open(&outer);
  rf_assert(!rf_merge(&stream, 2));
  rf_future *first = rf_generator_pull(stream);
  manual_answer(&outer, rf_result_generator(manual_open(&inner)));
  manual_answer(&inner, counted_value(&drops));
  rf_assert(gives_value(first, &drops));
}

// Leaves only the failing source's request. An ended inner source makes room for one outer pull,
// which is pending already.
static void open_merge_with_one_request(void) {
  open_merge();
  manual_answer(other(), rf_result_end());
}

static void *fail(void *source) {
  manual_answer(source, injected_error());
  return NULL;
}

static void *end(void *source) {
  manual_answer(source, rf_result_end());
  return NULL;
}

static void finish(pthread_t thread) {
  pthread_join(thread, NULL);
  rf_generator_close_and_wait(stream);
}

static void pull_while_the_error_arrives(void) {
  open_merge_with_one_request();
  pthread_t thread = rf_spawn(fail, failing, "source");
  rf_assert(gives_error(rf_generator_pull(stream), INJECTED));
  finish(thread);
}

// Pulls again while `thread` completes `earlier`, and looks at that as soon as the end has come.
static void expect_no_overtaking(rf_future *earlier, pthread_t thread) {
  rf_assert(gives_end(rf_generator_pull(stream)));
  rf_assert(rf_future_peek(earlier));
  finish(thread);
}

static void pull_while_the_error_goes_to_a_waiter(void) {
  open_merge_with_one_request();
  rf_future *waiter = rf_generator_pull(stream);
  expect_no_overtaking(waiter, rf_spawn(fail, failing, "source"));
  rf_assert(gives_error(waiter, INJECTED));
}

static void pull_while_the_end_goes_to_a_waiter(void) {
  open_merge_with_one_request();
  rf_future *waiter = rf_generator_pull(stream);
  expect_no_overtaking(waiter, rf_spawn(end, failing, "source"));
  rf_assert(gives_end(waiter));
}

static void pull_once_broken_with_work_outstanding(void) {
  open_merge();
  rf_future *waiter = rf_generator_pull(stream);
  fail(failing);
  rf_future *later = rf_generator_pull(stream);
  rf_assert(!rf_future_peek(waiter) && !rf_future_peek(later));
  end(other());
  rf_assert(gives_error(waiter, INJECTED));
  rf_assert(gives_end(later));
  rf_generator_close_and_wait(stream);
}

static void *pull_and_see_the_end_last(void *earlier) {
  rf_assert(gives_end(rf_generator_pull(stream)));
  rf_assert(rf_future_peek(earlier));
  return NULL;
}

// The second review's method: hold the earlier future's lock, so that its completion stalls.
static void pull_while_completion_stalls(rf_future *earlier, void *(*last_answer)(void *),
                                         manual_source *source) {
  rf_lock(&earlier->lock);
  pthread_t answerer = rf_spawn(last_answer, source, "source");
  rf_wait_quiet();
  pthread_t puller = rf_spawn(pull_and_see_the_end_last, earlier, "puller");
  rf_wait_quiet();
  rf_unlock(&earlier->lock);
  pthread_join(puller, NULL);
  finish(answerer);
  rf_assert(gives_error(earlier, INJECTED));
}

static void pull_while_a_waiters_error_stalls(void) {
  open_merge_with_one_request();
  pull_while_completion_stalls(rf_generator_pull(stream), fail, failing);
}

static void pull_while_a_claimed_error_stalls(void) {
  open_merge();
  fail(failing);
  pull_while_completion_stalls(rf_generator_pull(stream), end, other());
}

static void pull_again_at_once(void *calls, rf_future *future) {
  (void)future;
  rf_future *next = rf_generator_pull(stream);
  rf_assert(rf_future_peek(next));
  rf_assert(gives_end(next));
  ++*(int *)calls;
}

static void pull_from_the_last_callback(void) {
  int calls = 0;
  rf_listener listener = {.notify = pull_again_at_once, .argument = &calls};
  open_merge_with_one_request();
  rf_future *last = rf_generator_pull(stream);
  rf_future_listen(last, &listener);
  fail(failing);
  rf_assert(calls == 1);
  rf_assert(gives_error(last, INJECTED));
  rf_generator_close_and_wait(stream);
}

static void expect_clean(void (*test)(void), uint32_t schedules) {
  manual_source *paths[] = {&inner, &outer};
  for (size_t i = 0; i < 2; i++) {
    failing = paths[i];
    const rf_record *record = rf_testing_search(test, schedules);
    cr_assert_eq(record->finding_count, 0, "%s source: %s", i ? "outer" : "inner",
                 record->findings[0].message);
  }
}

Test(merge_races, an_error_is_not_lost_to_a_concurrent_pull) {
  expect_clean(pull_while_the_error_arrives, SCHEDULES);
}

Test(merge_races, a_waiters_error_is_not_overtaken_by_a_concurrent_pull) {
  expect_clean(pull_while_the_error_goes_to_a_waiter, SCHEDULES);
}

Test(merge_races, a_waiters_error_is_not_overtaken_by_a_pull_after_the_break) {
  expect_clean(pull_once_broken_with_work_outstanding, 1);
}

Test(merge_races, a_waiters_error_is_not_overtaken_during_completion) {
  expect_clean(pull_while_a_waiters_error_stalls, 20);
}

Test(merge_races, a_claimed_error_is_not_overtaken_during_completion) {
  expect_clean(pull_while_a_claimed_error_stalls, 20);
}

Test(merge_races, an_end_is_not_overtaken_by_a_later_end) {
  expect_clean(pull_while_the_end_goes_to_a_waiter, SCHEDULES);
}

Test(merge_races, a_pull_from_the_last_futures_callback_completes_at_once) {
  expect_clean(pull_from_the_last_callback, 1);
}
