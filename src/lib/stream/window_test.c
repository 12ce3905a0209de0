#include <criterion/criterion.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>

#include "lib/stream/manual_source_test.h"

TestSuite(window, .timeout = 60);

static manual_source source;
static manual_source mapped;
static int drops[3];

Test(window, bad_arguments_are_errors_that_leave_the_source_alone) {
  rf_generator *stream = manual_open(&source);
  cr_expect(is_error(rf_readahead(&stream, 0), EINVAL));
  cr_expect(is_error(rf_map(&stream, NULL, NULL), EINVAL));
  cr_expect(is_error(rf_transfer(&stream, NULL), EINVAL));
  cr_expect(is_error(rf_cancel(&stream, NULL), EINVAL));
  cr_expect(stream == &source.generator && !source.closed);
}

Test(window, readahead_gives_the_values_before_an_error_and_drops_those_after) {
  rf_generator *stream = manual_open(&source);
  cr_assert_null(rf_readahead(&stream, 2));
  rf_future *first = rf_generator_pull(stream);
  cr_assert_eq(source.pull_count, 3);
  manual_answer_at(&source, 2, counted_value(&drops[2]));
  manual_answer_at(&source, 1, injected_error());
  cr_expect_null(rf_future_peek(first));
  manual_answer_at(&source, 0, counted_value(&drops[0]));
  cr_expect(gives_value(first, &drops[0]));
  cr_expect(gives_error(rf_generator_pull(stream), INJECTED));
  cr_expect(drops[2] == 1 && source.pull_count == 3);
  rf_generator_close_and_wait(stream);
}

static rf_future *map_by_hand(void *context, rf_value value) {
  value.drop(value.data);
  return rf_generator_pull(context);
}

Test(window, map_overlaps_its_calls_but_finishes_in_pull_order) {
  rf_generator *stream = manual_open(&source);
  cr_assert_null(rf_map(&stream, map_by_hand, manual_open(&mapped)));
  rf_future *first = rf_generator_pull(stream);
  rf_future *second = rf_generator_pull(stream);
  manual_answer(&source, counted_value(&drops[0]));
  manual_answer(&source, counted_value(&drops[1]));
  manual_answer_at(&mapped, 1, rf_result_end());
  cr_expect_null(rf_future_peek(second));
  manual_answer_at(&mapped, 0, counted_value(&drops[2]));
  cr_expect(gives_value(first, &drops[2]));
  cr_expect(gives_end(second));
  rf_generator_close_and_wait(stream);
}

static void note_thread(void *thread, rf_future *future) {
  (void)future;
  *(pthread_t *)thread = pthread_self();
}

Test(window, transfer_runs_callbacks_on_the_pool) {
  rf_pool *pool = NULL;
  pthread_t thread = pthread_self();
  rf_listener listener = {.notify = note_thread, .argument = &thread};
  rf_generator *stream = manual_open(&source);
  cr_assert_null(rf_pool_new(1, &pool));
  cr_assert_null(rf_transfer(&stream, pool));
  rf_future *first = rf_generator_pull(stream);
  rf_future_listen(first, &listener);
  while (source.pull_count == 0) sched_yield();
  manual_answer(&source, injected_error());
  cr_expect(gives_error(rf_future_acquire(first), INJECTED));
  rf_generator_close_and_wait(stream);
  cr_expect_not(pthread_equal(thread, pthread_self()));
  rf_future_release(first);
  rf_pool_destroy(pool);
}

Test(window, cancel_closes_the_source_and_fails_with_the_signals_error) {
  rf_future *signal = rf_future_new();
  rf_generator *stream = manual_open(&source);
  cr_assert_null(rf_cancel(&stream, signal));
  rf_future *first = rf_generator_pull(stream);
  rf_future_complete(signal, injected_error());
  cr_expect(source.closed);
  manual_answer(&source, rf_result_end());
  cr_expect(gives_error(first, INJECTED));
  rf_generator_close_and_wait(stream);
  rf_future_release(signal);
}

Test(window, a_signal_that_has_come_already_cancels_before_any_pull) {
  rf_future *signal = rf_future_ready(rf_result_end());
  rf_generator *stream = manual_open(&source);
  cr_assert_null(rf_cancel(&stream, signal));
  rf_future_release(signal);
  cr_expect(gives_error(rf_generator_pull(stream), ECANCELED));
  cr_expect_eq(source.pull_count, 0);
  rf_generator_close_and_wait(stream);
}

Test(window, collect_gives_the_error_and_no_part_of_the_values) {
  rf_future *all = NULL;
  cr_assert_null(rf_collect(manual_open(&source), &all));
  manual_answer(&source, counted_value(&drops[0]));
  manual_answer(&source, injected_error());
  cr_expect(gives_error(all, INJECTED));
  cr_expect(drops[0] == 1 && source.closed);
}
