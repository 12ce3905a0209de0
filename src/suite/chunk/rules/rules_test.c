// Plays a downloader by hand at the watch's boundary. Each rule fires once, and has a near miss.
#include <criterion/criterion.h>
#include <string.h>

#include "base/util.h"
#include "suite/chunk/rules/model.h"
#include "suite/chunk/rules/watch.h"
#include "worker/harness/harness.h"
#include "worker/harness/heap.h"

// These stand in for the harness.
static const char *first_rule;
static uint32_t idle_jumps, live_threads, leaving_threads;
static bool allocation_failed;
static uint64_t heap_bytes;

void rf_fail(const char *rule, const char *format, ...) {
  (void)format;
  if (!first_rule) first_rule = rule;
}
void rf_event(const char *format, ...) {
  (void)format;
}
void rf_event_about(const char *kind, uint32_t index, const char *format, ...) {
  (void)kind, (void)index, (void)format;
}
void rf_observe_begin(void) {}
void rf_observe_end(void) {}
uint32_t rf_idle_jumps(void) {
  return idle_jumps;
}
uint32_t rf_live_threads(void) {
  return live_threads + leaving_threads;
}
bool rf_wait_quiet(void) {
  leaving_threads = 0;
  return true;
}
bool rf_allocation_failed(void) {
  return allocation_failed;
}
bool rf_thread_creation_failed(void) {
  return false;
}
uint64_t rf_heap_bytes(void) {
  return heap_bytes;
}
size_t rf_heap_remove(const void *block) {
  (void)block;
  return 0;
}
void rf_give_up(const char *format, ...) {
  (void)format;
  abort();
}

#define expect_clean() cr_assert_null(first_rule, "%s fired", first_rule)
#define expect_broken(rule) cr_assert_str_eq(first_rule ? first_rule : "nothing", rule)

static const rf_truth truth = {
    .chunk_count = 4,
    .bytes = {(const uint8_t *)"abc", (const uint8_t *)"defg", (const uint8_t *)"h"},
    .sizes_bytes = {3, 4, 1, 0}};
static rf_watch watch;
static void *connection;

// What the next request gets.
static rf_reply next_reply;
static size_t missing_bytes;
static void (*during_request)(void);

static void *inner_connect(void *context) {
  (void)context;
  return &next_reply;
}

static void inner_disconnect(void *context, void *handle) {
  (void)context, (void)handle;
}

static void inner_request(void *context, void *handle, const rf_request *r, rf_reply *reply) {
  (void)context, (void)handle;
  *reply = next_reply;
  if (during_request) during_request();
  if (reply->error.cause != RF_CAUSE_NONE) return;
  if (r->kind == RF_REQUEST_CHUNK) {
    r->bytes(r->receiver, truth.bytes[r->chunk], truth.sizes_bytes[r->chunk] - missing_bytes);
  } else {
    r->link(r->receiver, &(rf_link){.chunk = r->chunk, .size_bytes = truth.sizes_bytes[r->chunk]});
  }
}

static void *connect_one(void) {
  return watch.transport.connect(&watch);
}

static void disconnect(void) {
  watch.transport.disconnect(&watch, connection);
}

static void start(void) {
  rf_transport inner = {
      .connect = inner_connect, .disconnect = inner_disconnect, .request = inner_request};
  rf_download_options options = {.threads = 2,
                                 .attempts = 2,
                                 .max_chunks = 2,
                                 .max_bytes = 7,
                                 .max_connections = 2,
                                 .max_retry_after_ms = UINT32_MAX};
  uint32_t traits = RF_DOWNLOAD_BOUNDS_BYTES | RF_DOWNLOAD_HONOURS_RETRY_AFTER;
  rf_watch_init(&watch, &inner, &options, traits, &truth);
  connection = connect_one();
}

TestSuite(rules, .init = start, .timeout = 30);

static bool take_bytes(void *receiver, const void *bytes, size_t size_bytes) {
  (void)receiver, (void)bytes, (void)size_bytes;
  return true;
}

static bool take_link(void *receiver, const rf_link *link) {
  (void)receiver, (void)link;
  return true;
}

static void ask(rf_request_kind kind, uint32_t chunk, int status) {
  rf_request request = {.kind = kind, .chunk = chunk, .bytes = take_bytes, .link = take_link};
  rf_reply reply = {0};
  next_reply.error.cause = status ? RF_CAUSE_STATUS : RF_CAUSE_NONE;
  next_reply.error.status = status;
  watch.transport.request(&watch, connection, &request, &reply);
}

static void fetch(uint32_t chunk, int status) {
  ask(RF_REQUEST_CHUNK, chunk, status);
}

static void use_up(uint32_t chunk) {
  fetch(chunk, 503);
  fetch(chunk, 503);
}

static void read_gives(rf_read read, const char *text, rf_cause cause, int status) {
  rf_watch_read_begins(&watch);
  rf_watch_read_ends(&watch, read, &(rf_chunk_data){(void *)text, strlen(text), 0},
                     &(rf_download_error){.cause = cause, .status = status});
}

static void read_data(const char *text) {
  read_gives(RF_READ_CHUNK, text, RF_CAUSE_NONE, 0);
}

static void read_just(rf_read read) {
  read_gives(read, "", RF_CAUSE_NONE, 0);
}

static void read_error(int status) {
  read_gives(RF_READ_ERROR, "", RF_CAUSE_STATUS, status);
}

static void change(rf_chunk_state from, rf_chunk_state to) {
  watch.options.on_change(&watch, 0, from, to);
}

static void close_now(void) {
  rf_watch_close_ends(&watch, rf_watch_close_begins(&watch));
}

Test(rules, a_failure_after_release_is_an_illegal_transition) {
  change(RF_CHUNK_PENDING, RF_CHUNK_DOWNLOAD_FAILED);
  change(RF_CHUNK_DOWNLOAD_FAILED, RF_CHUNK_RELEASED);
  expect_clean();
  change(RF_CHUNK_RELEASED, RF_CHUNK_DOWNLOAD_FAILED);
  expect_broken("illegal-transition");
}

Test(rules, a_gap_in_a_history_is_an_illegal_transition) {
  change(RF_CHUNK_URL_FETCHED, RF_CHUNK_DOWNLOAD_IN_PROGRESS);
  expect_broken("illegal-transition");
}

Test(rules, an_attempt_that_the_history_lacks_is_an_illegal_transition) {
  watch.reports_attempts = true;
  change(RF_CHUNK_PENDING, RF_CHUNK_URL_FETCHED);
  change(RF_CHUNK_URL_FETCHED, RF_CHUNK_DOWNLOAD_IN_PROGRESS);
  fetch(0, 503);
  expect_clean();
  fetch(0, 0);
  expect_broken("illegal-transition");
}

Test(rules, close_may_interrupt_a_read) {
  rf_watch_close_begins(&watch);
  read_gives(RF_READ_ERROR, "", RF_CAUSE_INTERRUPTED, 0);
  expect_clean();
}

Test(rules, a_lost_race_with_close_must_not_surface) {
  rf_watch_close_begins(&watch);
  read_just(RF_READ_ERROR);
  expect_broken("illegal-transition");
}

static void judge_failure_and_release(rf_move answer, uint32_t began, uint32_t ended) {
  const rf_chunk_call calls[] = {
      {.verb = RF_VERB_RELEASE, .began = 3, .ended = 6},
      {RF_VERB_MOVE, RF_CHUNK_DOWNLOAD_FAILED, .answer = answer, .began = began, .ended = ended}};
  rf_chunk_model_check((rf_chunk_model){RF_CHUNK_URL_FETCHED, 0}, calls, 2, RF_CHUNK_RELEASED);
}

Test(rules, a_move_that_overlaps_release_may_win_or_lose_but_is_not_illegal) {
  judge_failure_and_release(RF_MOVE_DONE, 4, 5);
  judge_failure_and_release(RF_MOVE_LOST_RACE, 4, 5);
  expect_clean();
  judge_failure_and_release(RF_MOVE_ILLEGAL, 4, 5);
  expect_broken("illegal-transition");
}

Test(rules, a_move_that_follows_release_cannot_win) {
  judge_failure_and_release(RF_MOVE_DONE, 1, 2);
  expect_clean();
  judge_failure_and_release(RF_MOVE_DONE, 7, 8);
  expect_broken("illegal-transition");
}

Test(rules, pieces_may_be_any_size_and_an_empty_chunk_may_be_skipped) {
  read_data("a");
  read_data("bcdefgh");
  read_just(RF_READ_END);
  expect_clean();
}

Test(rules, an_end_one_byte_early_is_truncation_but_a_close_is_not) {
  read_data("abcdefg");
  rf_watch_close_begins(&watch);
  read_just(RF_READ_CLOSED);
  expect_clean();
  read_just(RF_READ_END);
  expect_broken("data-truncated");
}

Test(rules, a_chunk_out_of_order_is_wrong_data) {
  read_data("abc");
  read_data("h");
  expect_broken("data-wrong");
}

Test(rules, a_byte_past_the_last_is_wrong_data) {
  read_data("abcdefghi");
  expect_broken("data-wrong");
}

Test(rules, an_end_after_the_error_loses_it) {
  use_up(0);
  read_error(503);
  read_just(RF_READ_FAILED);
  expect_clean();
  read_just(RF_READ_END);
  expect_broken("error-lost");
}

Test(rules, a_failed_stream_with_no_error_has_lost_it) {
  use_up(0);
  read_just(RF_READ_FAILED);
  expect_broken("error-lost");
}

Test(rules, an_empty_chunk_that_never_came_is_a_lost_error) {
  read_data("abcdefgh");
  use_up(3);
  read_just(RF_READ_END);
  expect_broken("error-lost");
}

Test(rules, an_error_that_comes_only_after_the_end_is_lost) {
  read_data("abcdefgh");
  read_just(RF_READ_END);
  read_just(RF_READ_END);
  expect_clean();
  read_error(503);
  expect_broken("error-lost");
}

Test(rules, saying_closed_before_any_close_is_a_needless_failure) {
  read_just(RF_READ_CLOSED);
  expect_broken("needless-failure");
}

Test(rules, more_empty_reads_than_chunks_are_wrong_data) {
  for (uint32_t i = 0; i < truth.chunk_count; i++) read_data("");
  expect_clean();
  read_data("");
  expect_broken("data-wrong");
}

Test(rules, a_second_error_is_repeated) {
  use_up(0);
  read_error(503);
  expect_clean();
  read_error(503);
  expect_broken("error-repeated");
}

Test(rules, an_error_with_another_cause_is_invented) {
  use_up(0);
  read_error(500);
  expect_broken("error-invented");
}

Test(rules, failing_with_an_attempt_left_is_needless) {
  fetch(0, 503);
  fetch(1, 503);
  read_error(503);
  expect_broken("needless-failure");
}

Test(rules, a_later_chunks_error_may_come_first_unless_the_subject_fails_in_order) {
  use_up(1);
  read_error(503);
  expect_clean();
  watch.delivery =
      (rf_delivery){.truth = &truth, .attempts = &watch.attempts, .fails_in_order = true};
  read_error(503);
  expect_broken("needless-failure");
}

Test(rules, an_error_in_order_follows_the_chunks_before_it) {
  watch.delivery.fails_in_order = true;
  use_up(1);
  read_data("abc");
  read_error(503);
  expect_clean();
}

Test(rules, an_error_in_order_may_not_take_a_later_chunks_cause) {
  watch.delivery.fails_in_order = true;
  fetch(0, 404);
  use_up(1);
  read_error(503);
  expect_broken("error-invented");
}

Test(rules, a_result_that_is_gone_need_not_be_retried) {
  ask(RF_REQUEST_LINKS, 1, 404);
  read_error(404);
  expect_clean();
}

Test(rules, a_failed_allocation_may_be_fatal) {
  allocation_failed = true;
  read_gives(RF_READ_ERROR, "", RF_CAUSE_RESOURCES, 0);
  expect_clean();
}

Test(rules, a_short_body_counts_as_an_attempt) {
  missing_bytes = 1;
  fetch(0, 0);
  fetch(0, 0);
  read_gives(RF_READ_ERROR, "", RF_CAUSE_CORRUPT, 0);
  expect_clean();
}

Test(rules, each_renewed_link_that_expires_counts_as_an_attempt) {
  for (int i = 0; i < 2; i++) {
    ask(RF_REQUEST_LINKS, 0, 0);
    fetch(0, 403);
  }
  read_error(403);
  expect_clean();
}

Test(rules, attempts_spent_on_a_link_known_to_be_expired_are_needless) {
  ask(RF_REQUEST_LINKS, 0, 0);
  fetch(0, 403);
  fetch(0, 403);
  read_error(403);
  expect_broken("needless-failure");
}

Test(rules, one_attempt_past_the_budget_is_unbounded) {
  use_up(0);
  expect_clean();
  fetch(0, 0);
  expect_broken("retry-unbounded");
}

Test(rules, a_page_has_a_new_budget_after_each_success) {
  ask(RF_REQUEST_LINKS, 0, 503);
  ask(RF_REQUEST_LINKS, 0, 0);
  ask(RF_REQUEST_LINKS, 0, 503);
  ask(RF_REQUEST_LINKS, 0, 503);
  expect_clean();
  ask(RF_REQUEST_LINKS, 0, 0);
  expect_broken("retry-unbounded");
}

Test(rules, retry_after_holds_back_its_own_chunk_only) {
  next_reply.retry_after_ms = 3600 * 1000;
  fetch(0, 503);
  fetch(1, 503);
  expect_clean();
  fetch(0, 0);
  expect_broken("backoff-wrong");
}

enum { A_DAY_MS = 24 * 60 * 60 * 1000 };

// Chunk 0 is throttled at 1 s, and asked for again.
static void retry_after_waiting(rf_attempts *attempts, uint32_t asked_ms, uint64_t waited_ms) {
  rf_reply reply = {.error = {.cause = RF_CAUSE_STATUS, .status = 503}, .retry_after_ms = asked_ms};
  rf_attempts_end(attempts, RF_REQUEST_CHUNK, 0, &reply, false, 1000000);
  rf_attempts_begin(attempts, RF_REQUEST_CHUNK, 0, 1000000 + waited_ms * 1000);
}

Test(rules, a_retry_may_be_late_but_may_not_obey_a_retry_after_of_a_day) {
  rf_attempts attempts = {.budget = 5, .retry_after_cap_ms = 5000};
  retry_after_waiting(&attempts, A_DAY_MS, 5000);
  retry_after_waiting(&attempts, A_DAY_MS, A_DAY_MS - 1);
  retry_after_waiting(&attempts, 1000, A_DAY_MS);
  expect_clean();
  retry_after_waiting(&attempts, A_DAY_MS, A_DAY_MS);
  expect_broken("backoff-wrong");
}

Test(rules, a_retry_needs_a_pause_only_if_the_subject_backs_off) {
  rf_attempts attempts = {.budget = 5};
  retry_after_waiting(&attempts, 0, 0);
  attempts.min_backoff_us = 15000;
  retry_after_waiting(&attempts, 0, 15);
  expect_clean();
  retry_after_waiting(&attempts, 0, 14);
  expect_broken("backoff-wrong");
}

static void give_link(rf_attempts *attempts, uint32_t lifetime_ms) {
  rf_attempts_link_given(attempts, 0);
  rf_attempts_link_taken(attempts, &(rf_link){.lifetime_ms = lifetime_ms}, 500000);
}

Test(rules, a_link_must_be_renewed_once_it_is_known_to_be_within_the_margin) {
  rf_attempts attempts = {.budget = 5, .link_margin_ms = 100};
  give_link(&attempts, 550);
  rf_attempts_begin(&attempts, RF_REQUEST_CHUNK, 0, 990000);
  expect_clean();
  retry_after_waiting(&attempts, 0, 1);
  expect_broken("link-stale");
}

Test(rules, a_renewed_link_may_be_used_whatever_it_says) {
  rf_attempts attempts = {.budget = 5, .link_margin_ms = 100};
  give_link(&attempts, 0);
  give_link(&attempts, 0);
  rf_attempts_begin(&attempts, RF_REQUEST_CHUNK, 0, 990000);
  expect_clean();
}

Test(rules, a_third_chunk_exceeds_a_bound_of_two) {
  watch.bounds.max_bytes = UINT64_MAX;
  fetch(0, 0);
  fetch(1, 0);
  expect_clean();
  fetch(2, 0);
  expect_broken("bound-exceeded");
}

Test(rules, a_read_under_way_may_have_made_room) {
  fetch(0, 0);
  fetch(1, 0);
  rf_watch_read_begins(&watch);
  fetch(2, 0);
  expect_clean();
}

Test(rules, only_a_chunk_on_its_own_may_pass_the_bound_on_bytes) {
  watch.bounds.max_bytes = 2;
  fetch(0, 0);
  expect_clean();
  fetch(1, 0);
  expect_broken("bound-exceeded");
}

Test(rules, only_the_next_chunk_to_read_may_pass_the_bound_on_bytes_by_unpacking) {
  const rf_truth packed = {.chunk_count = 2, .sizes_bytes = {9, 9}, .packed_bytes = {2, 2}};
  rf_chunk_bounds bounds = {.truth = &packed, .max_chunks = 2, .max_bytes = 4};
  rf_chunk_bounds_hold(&bounds, 0, 0);
  rf_chunk_bounds_hold(&bounds, 1, 0);
  rf_chunk_bounds_unpack(&bounds, 0, 0);
  expect_clean();
  rf_chunk_bounds_unpack(&bounds, 1, 0);
  expect_broken("bound-exceeded");
}

Test(rules, a_third_connection_exceeds_a_bound_of_two) {
  connect_one();
  disconnect();
  connect_one();
  expect_clean();
  connect_one();
  expect_broken("bound-exceeded");
}

Test(rules, a_callback_may_come_during_close_but_not_after) {
  uint32_t ticket = rf_watch_close_begins(&watch);
  change(RF_CHUNK_PENDING, RF_CHUNK_CANCELLED);
  disconnect();
  rf_watch_close_ends(&watch, ticket);
  expect_clean();
  change(RF_CHUNK_CANCELLED, RF_CHUNK_RELEASED);
  expect_broken("work-after-close");
}

Test(rules, a_read_that_races_close_may_give_a_chunk_but_a_later_one_may_not) {
  rf_watch_read_begins(&watch);
  disconnect();
  close_now();
  rf_watch_read_ends(&watch, RF_READ_CHUNK, &(rf_chunk_data){"abc", 3, 0}, &(rf_download_error){0});
  expect_clean();
  read_data("defg");
  expect_broken("work-after-close");
}

Test(rules, an_open_connection_is_work_after_close) {
  close_now();
  expect_broken("work-after-close");
}

Test(rules, a_held_buffer_is_work_after_close) {
  change(RF_CHUNK_PENDING, RF_CHUNK_URL_FETCHED);
  change(RF_CHUNK_URL_FETCHED, RF_CHUNK_DOWNLOAD_IN_PROGRESS);
  disconnect();
  close_now();
  expect_broken("work-after-close");
}

Test(rules, a_worker_may_be_on_its_way_out_after_close_but_not_stay) {
  leaving_threads = 1;
  rf_watch_expect_no_workers(&watch);
  expect_clean();
  live_threads = 1;
  rf_watch_expect_no_workers(&watch);
  expect_broken("work-after-close");
}

Test(rules, close_stalls_only_if_the_clock_has_to_jump_during_it) {
  disconnect();
  idle_jumps++;
  close_now();
  expect_clean();
  uint32_t ticket = rf_watch_close_begins(&watch);
  idle_jumps++;
  rf_watch_close_ends(&watch, ticket);
  expect_broken("close-stalls");
}

Test(rules, closing_a_connection_during_a_request_is_an_eviction_in_use) {
  during_request = disconnect;
  fetch(0, 0);
  expect_broken("evicted-in-use");
}

Test(rules, an_idle_connection_may_be_evicted_but_not_then_used) {
  fetch(0, 0);
  disconnect();
  expect_clean();
  fetch(1, 0);
  expect_broken("evicted-in-use");
}

Test(rules, a_connection_may_be_used_again_after_a_status_but_not_after_a_reset) {
  fetch(0, 503);
  fetch(1, 0);
  expect_clean();
  rf_sockets_begin_request(&watch.sockets, 1);
  rf_sockets_end_request(&watch.sockets, 1, false);
  fetch(0, 0);
  expect_broken("assertion");
}

Test(rules, a_connection_that_stays_idle_must_be_evicted) {
  rf_sockets_mark_idle(&watch.sockets);
  fetch(0, 0);
  rf_sockets_expect_evicted(&watch.sockets);
  expect_clean();
  rf_sockets_mark_idle(&watch.sockets);
  rf_sockets_expect_evicted(&watch.sockets);
  expect_broken("assertion");
}

Test(rules, a_quiet_window_with_room_has_lost_a_slot) {
  fetch(0, 0);
  rf_watch_expect_full_window(&watch);
  expect_broken("slot-lost");
}

Test(rules, a_window_that_is_full_has_lost_no_slot) {
  fetch(0, 0);
  fetch(1, 0);
  rf_watch_expect_full_window(&watch);
  expect_clean();
}

Test(rules, a_window_may_have_room_during_a_backoff) {
  fetch(0, 503);
  rf_watch_expect_full_window(&watch);
  expect_clean();
}

static void fail_with_words(const char *message) {
  watch.delivery.quotes_cause = true;
  RF_SET_TEXT(next_reply.error.message, "slow down");
  fetch(0, 503);
  RF_SET_TEXT(next_reply.error.message, "the bucket is busy");
  fetch(0, 503);
  rf_download_error error = {RF_CAUSE_STATUS, 503, ""};
  RF_SET_TEXT(error.message, message);
  rf_watch_read_begins(&watch);
  rf_watch_read_ends(&watch, RF_READ_ERROR, NULL, &error);
}

Test(rules, an_error_may_say_more_than_the_last_reply_did) {
  fail_with_words("chunk 0: the bucket is busy, twice");
  expect_clean();
}

Test(rules, an_error_may_not_leave_out_what_the_last_reply_said) {
  fail_with_words("chunk 0: slow down");
  expect_broken("error-lost");
}

// The heap may come to this much besides bookkeeping, and no more.
static void expect_heap_limit(uint64_t limit_bytes) {
  watch.weighs_heap = true;
  heap_bytes = RF_BOOKKEEPING_BYTES + limit_bytes;
  rf_watch_step(&watch);
  expect_clean();
  heap_bytes++;
  rf_watch_step(&watch);
  expect_broken("bound-exceeded");
}

Test(rules, the_heap_keeps_to_the_bound) {
  expect_heap_limit(7);
}

Test(rules, the_heap_may_hold_a_first_chunk_that_is_over_the_bound) {
  watch.bounds.max_bytes = 2;
  expect_heap_limit(3);
}

Test(rules, the_heap_may_also_hold_what_a_read_has_taken) {
  watch.bounds.max_bytes = 2;
  rf_watch_read_begins(&watch);
  expect_heap_limit(3 + 4);
}

Test(rules, the_heap_may_hold_a_first_chunk_that_grows_and_the_packed_forms) {
  rf_truth packed = truth;
  for (uint32_t i = 0; i < packed.chunk_count; i++) packed.packed_bytes[i] = 1;
  watch.bounds.truth = &packed;
  expect_heap_limit(7 + 3 + 4);
  watch.bounds.truth = &truth;
}
