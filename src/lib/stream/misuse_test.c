// Each way to break the library's contract gives an error or a named abort, and never the end.
#include <criterion/criterion.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/stream/manual_source_test.h"

TestSuite(misuse, .timeout = 60);

static manual_source source;
static rf_generator *stream;

static rf_future *open_and_pull(void) {
  stream = manual_open(&source);
  rf_readahead(&stream, 1);
  return rf_generator_pull(stream);
}

static bool fails_the_stream(rf_result answer, int code) {
  rf_generator *flat = manual_open(&source);
  rf_future *all;
  cr_assert_null(rf_concat(&flat));
  cr_assert_null(rf_collect(flat, &all));
  manual_answer(&source, answer);
  return gives_error(all, code);
}

Test(misuse, a_failure_with_no_error_is_still_a_failure) {
  cr_expect(fails_the_stream(rf_result_error(NULL), EINVAL));
  cr_expect(fails_the_stream((rf_result){.kind = RF_RESULT_ERROR}, EINVAL));
  cr_expect(fails_the_stream(rf_result_error(rf_error_wrap(NULL, "reading")), EINVAL));
  cr_expect(fails_the_stream(rf_result_generator(NULL), EINVAL));
  cr_expect(gives_error(rf_future_ready((rf_result){.kind = RF_RESULT_ERROR}), EINVAL));
}

Test(misuse, a_result_whose_kind_was_left_out_is_not_the_end) {
  int drops = 0;
  cr_expect(fails_the_stream((rf_result){.error = injected_error().error}, INJECTED));
  cr_expect(fails_the_stream((rf_result){.value = counted_value(&drops).value}, EINVAL));
  cr_expect_eq(drops, 1);
}

static rf_future *share(void *future, rf_value value) {
  (void)value;
  return rf_future_acquire(future);
}

Test(misuse, a_future_given_out_twice_does_not_cut_the_stream_short) {
  rf_future *shared = rf_future_ready(rf_result_value("x", NULL)), *all;
  cr_assert_null(rf_generate((rf_value[]){{.data = "a"}, {.data = "b"}}, 2, &stream));
  cr_assert_null(rf_map(&stream, share, shared));
  cr_assert_null(rf_collect(stream, &all));
  cr_expect(gives_error(all, EINVAL));
  rf_future_release(shared);
}

Test(misuse, a_missing_stream_is_refused) {
  rf_future *signal = rf_future_new(), *all;
  rf_pool *pool;
  cr_assert_null(rf_pool_new(1, &pool));
  rf_error *errors[] = {rf_merge(&stream, 1),         rf_readahead(&stream, 1),
                        rf_map(&stream, share, NULL), rf_transfer(&stream, pool),
                        rf_cancel(&stream, signal),   rf_collect(NULL, &all),
                        rf_generate(NULL, 1, &stream)};
  for (size_t i = 0; i < sizeof errors / sizeof(rf_error *); i++) {
    cr_expect(is_error(errors[i], EINVAL), "call %zu", i);
  }
  rf_pool_destroy(pool);
  rf_future_release(signal);
}

static void close_and_wait(void *argument, rf_future *future) {
  (void)argument, (void)future;
  rf_generator_close_and_wait(stream);
}

Test(misuse, a_listener_ahead_of_cancel_may_close_the_stream_and_wait) {
  rf_future *signal = rf_future_new();
  rf_listener earlier = {.notify = close_and_wait};
  rf_future_listen(signal, &earlier);
  stream = manual_open(&source);
  cr_assert_null(rf_cancel(&stream, signal));
  rf_future_complete(signal, rf_result_end());
  cr_expect(source.closed);
  rf_future_release(signal);
}

static void expect_abort(void (*mistake)(void), const char *words) {
  int ends[2], status;
  char said[512] = "";
  cr_assert_eq(pipe(ends), 0);
  pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    mistake();
    _exit(0);
  }
  close(ends[1]);
  cr_assert_eq(waitpid(child, &status, 0), child);
  cr_expect(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT, "%s", words);
  cr_expect(read(ends[0], said, sizeof said - 1) > 0 && strstr(said, words), "%s", said);
  close(ends[0]);
}

static void complete_a_pull(void) {
  rf_future_complete(open_and_pull(), rf_result_end());
}

static void complete_a_collection(void) {
  rf_future *all;
  rf_collect(manual_open(&source), &all);
  rf_future_complete(all, rf_result_end());
}

Test(misuse, completing_the_librarys_future_aborts_at_that_call) {
  expect_abort(complete_a_pull, "only its stream may complete");
  expect_abort(complete_a_collection, "only its stream may complete");
}

static void wait_in_a_callback(void) {
  rf_listener listener = {.notify = close_and_wait};
  rf_future_listen(open_and_pull(), &listener);
  manual_answer(&source, rf_result_value("a", NULL));
}

static void close_twice(void) {
  open_and_pull();
  rf_generator_close(stream, NULL, NULL);
  rf_generator_close(stream, NULL, NULL);
}

Test(misuse, a_close_that_could_never_complete_aborts) {
  expect_abort(wait_in_a_callback, "own callback");
  expect_abort(close_twice, "closed twice");
}

static void ignore(void *argument, rf_future *future) {
  (void)argument, (void)future;
}

static void listen_again(void) {
  rf_future *future = rf_future_new();
  rf_listener first = {.notify = ignore}, second = first;
  rf_future_listen(future, &first);
  rf_future_listen(future, &second);
  rf_future_listen(future, &first);
  rf_future_complete(future, rf_result_end());
}

static void listen_twice(void) {
  rf_future *future = rf_future_new();
  rf_listener listener = {.notify = ignore};
  rf_future_listen(future, &listener);
  rf_future_listen(future, &listener);
}

static void wait_for(void *future) {
  rf_future_wait(future);
}

static void submit_again(void) {
  rf_pool *pool;
  rf_future *gate = rf_future_new();
  rf_task blocker = {.run = wait_for, .argument = gate}, first = blocker, second = blocker;
  rf_pool_new(1, &pool);
  rf_task *tasks[] = {&blocker, &first, &second, &first};
  for (size_t i = 0; i < 4; i++) rf_pool_submit(pool, tasks[i]);
  rf_future_complete(gate, rf_result_end());
  rf_pool_destroy(pool);
}

Test(misuse, reusing_a_queued_listener_or_task_aborts_in_place_of_losing_others) {
  expect_abort(listen_again, "listener was added again");
  expect_abort(listen_twice, "listener was added twice");
  expect_abort(submit_again, "task was submitted again");
}

static void destroy(void *pool) {
  rf_pool_destroy(pool);
}

static void destroy_from_a_task(void) {
  rf_pool *pool;
  rf_pool_new(1, &pool);
  rf_task task = {.run = destroy, .argument = pool};
  rf_pool_submit(pool, &task);
  pause();
}

Test(misuse, a_task_that_destroys_its_own_pool_aborts) {
  expect_abort(destroy_from_a_task, "own tasks");
}
