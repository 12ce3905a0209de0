#include <criterion/criterion.h>
#include <errno.h>
#include <string.h>

#include "lib/stream/manual_source_test.h"

TestSuite(error, .timeout = 60);
TestSuite(future, .timeout = 60);
TestSuite(pool, .timeout = 60);

Test(error, wrapping_keeps_the_cause_and_its_code) {
  rf_error *error = rf_error_wrap(rf_error_new(EIO, "read %d", 7), "fragment %s", "a");
  cr_expect_str_eq(rf_error_message(error), "fragment a: read 7");
  cr_expect_str_eq(rf_error_message(rf_error_cause(error)), "read 7");
  cr_expect_null(rf_error_cause(rf_error_cause(error)));
  cr_expect(is_error(rf_error_acquire(error), EIO));
  rf_error_release(error);
}

Test(error, a_long_message_is_kept_whole) {
  rf_error *error = rf_error_new(EIO, "%5000d", 1);
  cr_expect_eq(strlen(rf_error_message(error)), 5000);
  rf_error_release(error);
}

Test(future, a_second_result_is_refused_and_dropped) {
  int first = 0;
  int second = 0;
  rf_future *future = rf_future_new();
  cr_expect_null(rf_future_peek(future));
  cr_expect(rf_future_complete(future, counted_value(&first)));
  cr_expect_not(rf_future_complete(future, counted_value(&second)));
  cr_expect(first == 0 && second == 1);
  rf_future_release(future);
  cr_expect_eq(first, 1);
}

Test(future, a_taken_value_is_the_takers) {
  int drops = 0;
  rf_result result = consume(rf_future_ready(counted_value(&drops)));
  cr_expect_eq(drops, 0);
  rf_result_drop(result);
  cr_expect_eq(drops, 1);
}

static char heard[8];

static void hear(void *letter, rf_future *future) {
  (void)future;
  heard[strlen(heard)] = *(char *)letter;
}

Test(future, listeners_run_oldest_first_unless_removed) {
  rf_listener listeners[] = {{hear, "a", NULL}, {hear, "b", NULL}, {hear, "c", NULL}};
  rf_future *future = rf_future_new();
  rf_future_listen(future, &listeners[0]);
  rf_future_listen(future, &listeners[1]);
  cr_expect(rf_future_unlisten(future, &listeners[1]));
  cr_expect_not(rf_future_unlisten(future, &listeners[1]));
  cr_expect(rf_future_try_listen(future, &listeners[2]));
  rf_future_complete(future, rf_result_end());
  cr_expect_str_eq(heard, "ac");
  cr_expect_not(rf_future_unlisten(future, &listeners[0]));
  cr_expect_not(rf_future_try_listen(future, &listeners[1]));
  rf_future_listen(future, &listeners[1]);
  cr_expect_str_eq(heard, "acb");
  rf_future_release(future);
}

Test(pool, no_threads_is_an_error) {
  rf_pool *pool = NULL;
  cr_expect(is_error(rf_pool_new(0, &pool), EINVAL));
  cr_expect(is_error(rf_pool_new(SIZE_MAX, &pool), ENOMEM));
  cr_expect_null(pool);
}

typedef struct countdown {
  rf_pool *pool;
  rf_task task;
  int left;
} countdown;

static void count_down(void *argument) {
  countdown *self = argument;
  if (--self->left > 0) rf_pool_submit(self->pool, &self->task);
}

Test(pool, destroy_runs_the_tasks_that_tasks_submit) {
  countdown count = {.task = {.run = count_down, .argument = &count}, .left = 100};
  cr_assert_null(rf_pool_new(2, &count.pool));
  rf_pool_submit(count.pool, &count.task);
  rf_pool_destroy(count.pool);
  cr_expect_eq(count.left, 0);
}
