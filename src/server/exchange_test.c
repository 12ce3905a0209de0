// What becomes of each request, decided with no socket in sight.
#include <criterion/criterion.h>

#include "server/state.h"

TestSuite(exchange, .timeout = 60);

static const rf_content three_chunks = {.chunk_count = 3};
static rf_served_chunk served[4];
static rf_server server = {
    .content = &three_chunks, .chunks = served, .plan.chunk_count = 3, .lock = RF_MUTEX_INIT};

static const rf_fault_series throttled_then_reset = {
    .hits = 2,
    .first = {.kind = RF_FAULT_THROTTLED, .status = 503},
    .later = {.kind = RF_FAULT_RESET_BEFORE_HEADERS}};

static rf_exchange decide(rf_call call, const rf_fault_series *series) {
  call.server = &server;
  if (call.method == NULL) call.method = "GET";
  server.plan.chunks[2].page = *series;
  rf_call_decide(&call, RF_ENDPOINT_PAGE, 2);
  return call.exchange;
}

Test(exchange, faults_strike_attempts_in_turn_and_then_stop) {
  const int statuses[] = {503, 0, 200, 200};
  for (uint32_t i = 0; i < 4; i++) {
    rf_exchange exchange = decide((rf_call){0}, &throttled_then_reset);
    cr_expect(exchange.attempt == i + 1 && exchange.status == statuses[i], "attempt %u", i + 1);
  }
}

Test(exchange, a_refused_request_or_a_dead_link_uses_up_no_fault) {
  rf_call mistaken = {0}, expired = {.exchange.fault = {.kind = RF_FAULT_EXPIRED, .status = 403}};
  rf_call_refuse(&mistaken, 401, "the first mistake");
  rf_call_refuse(&mistaken, 404, "the second");
  cr_expect_eq(decide(mistaken, &throttled_then_reset).status, 401);
  cr_expect_eq(decide(expired, &throttled_then_reset).status, 403);
  rf_exchange third = decide((rf_call){0}, &throttled_then_reset);
  cr_expect(third.attempt == 3 && third.status == 503);
}

Test(exchange, only_a_reused_connection_goes_stale) {
  const rf_fault stale = {.kind = RF_FAULT_STALE_CONNECTION};
  const rf_fault_series series = {RF_FOR_EVER, stale, stale};
  cr_expect_eq(decide((rf_call){0}, &series).status, 200);
  cr_expect_eq(decide((rf_call){.reused = true}, &series).status, 0);
}

Test(exchange, a_path_names_a_chunk_only_by_a_number_that_exists) {
  const char *const wrong[] = {"/c/", "/c/3", "/c/-1", "/c/1x", "/c/ 1", "/d/1", "/c/4294967297"};
  uint32_t index = 0;
  for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
    const rf_call call = {.server = &server, .path = wrong[i]};
    cr_expect_not(rf_call_names_chunk(&call, "/c/", &index), "%s", wrong[i]);
  }
  const rf_call call = {.server = &server, .path = "/c/2"};
  cr_expect(rf_call_names_chunk(&call, "/c/", &index) && index == 2);
}

Test(exchange, a_fault_in_the_body_still_strikes_an_answer_that_has_none) {
  const rf_fault_series series = {1, {.kind = RF_FAULT_SHORT_BODY}};
  cr_expect_eq(decide((rf_call){.method = "HEAD"}, &series).status, 0);
}

Test(exchange, a_log_line_names_the_request_and_its_fate) {
  rf_exchange exchange = decide((rf_call){0}, &throttled_then_reset);
  char line[200];
  rf_exchange_describe(&exchange, line, sizeof line);
  cr_expect_str_eq(line, "links from 2, attempt 1: 503, throttled");
}
