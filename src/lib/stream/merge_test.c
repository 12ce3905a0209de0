#include <criterion/criterion.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#include "lib/stream/manual_source_test.h"

TestSuite(merge, .timeout = 60);

static manual_source outer;
static manual_source inner[2];
static int drops[2];

// Opens both inner sources, which takes a first pull.
static rf_future *open_two(rf_error *(*flatten)(rf_generator **, size_t), rf_generator **stream) {
  *stream = manual_open(&outer);
  cr_assert_null(flatten(stream, 2));
  cr_expect_eq(outer.pull_count, 0);
  rf_future *first = rf_generator_pull(*stream);
  manual_answer(&outer, rf_result_generator(manual_open(&inner[0])));
  manual_answer(&outer, rf_result_generator(manual_open(&inner[1])));
  cr_expect_eq(outer.pull_count, 2);
  return first;
}

Test(merge, a_limit_of_zero_is_an_error_that_leaves_the_source_alone) {
  rf_generator *stream = manual_open(&outer);
  cr_expect(is_error(rf_merge(&stream, 0), EINVAL));
  cr_expect(is_error(rf_sequenced_merge(&stream, 0), EINVAL));
  cr_expect(stream == &outer.generator && !outer.closed);
}

Test(merge, a_value_that_is_no_generator_is_an_error) {
  rf_generator *stream = manual_open(&outer);
  cr_assert_null(rf_concat(&stream));
  rf_future *first = rf_generator_pull(stream);
  manual_answer(&outer, counted_value(&drops[0]));
  cr_expect(gives_error(first, EINVAL));
  rf_generator_close_and_wait(stream);
  cr_expect_eq(drops[0], 1);
}

Test(merge, the_error_waits_for_outstanding_work_and_late_values_are_dropped) {
  rf_generator *stream = NULL;
  rf_future *first = open_two(rf_merge, &stream);
  manual_answer(&inner[0], injected_error());
  cr_expect_null(rf_future_peek(first));
  cr_expect(outer.closed && inner[0].closed && inner[1].closed);
  manual_answer(&inner[1], counted_value(&drops[1]));
  cr_expect_eq(drops[1], 1);
  cr_expect(gives_error(first, INJECTED));
  cr_expect(gives_end(rf_generator_pull(stream)));
  rf_generator_close_and_wait(stream);
}

Test(merge, close_fails_the_oldest_pull_and_completes_once_work_has_stopped) {
  int closes = 0;
  rf_generator *stream = NULL;
  rf_future *first = open_two(rf_merge, &stream);
  rf_future *second = rf_generator_pull(stream);
  rf_generator_close(stream, count_drop, &closes);
  manual_answer(&inner[0], rf_result_end());
  cr_expect_eq(closes, 0);
  manual_answer(&inner[1], rf_result_end());
  cr_expect_eq(closes, 1);
  cr_expect(gives_error(first, ECANCELED));
  cr_expect(gives_end(second));
}

Test(merge, a_sequenced_merge_holds_one_value_of_a_later_source) {
  rf_generator *stream = NULL;
  rf_future *first = open_two(rf_sequenced_merge, &stream);
  manual_answer(&inner[1], counted_value(&drops[1]));
  cr_expect_null(rf_future_peek(first));
  cr_expect_eq(inner[1].pull_count, 1);
  manual_answer(&inner[0], rf_result_end());
  cr_expect(gives_value(first, &drops[1]));
  manual_answer(&inner[1], rf_result_end());
  manual_answer(&outer, rf_result_end());
  cr_expect(gives_end(rf_generator_pull(stream)));
  rf_generator_close_and_wait(stream);
}

// Every other source is empty, and the rest have one value: its own index.
static rf_generator *many_ready_sources(size_t count) {
  rf_value *sources = calloc(count, sizeof *sources);
  rf_generator *stream = NULL;
  for (size_t i = 0; i < count; i++) {
    cr_assert_null(rf_generate(&(rf_value){.data = (void *)i}, i % 2, &stream));
    sources[i] = rf_result_generator(stream).value;
  }
  cr_assert_null(rf_generate(sources, count, &stream));
  free(sources);
  return stream;
}

Test(merge, ten_thousand_ready_sources_are_collected_in_order) {
  rf_generator *stream = many_ready_sources(10000);
  rf_future *all = NULL;
  cr_assert_null(rf_sequenced_merge(&stream, SIZE_MAX));
  cr_assert_null(rf_collect(stream, &all));
  const rf_values *values = rf_future_wait(all)->value.data;
  cr_assert_eq(values->count, 5000);
  size_t in_order = 0;
  for (size_t i = 0; i < values->count; i++)
    in_order += values->items[i].data == (void *)(2 * i + 1);
  cr_expect_eq(in_order, 5000);
  rf_future_release(all);
}

Test(merge, close_frees_the_sources_that_were_never_opened) {
  rf_generator *stream = many_ready_sources(10);
  cr_assert_null(rf_merge(&stream, 2));
  cr_expect(gives_value(rf_generator_pull(stream), (void *)1));
  rf_generator_close_and_wait(stream);
}
