// Choosing what becomes of a request, and saying so.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/state.h"

bool rf_call_names_chunk(rf_call *call, const char *path, const char *prefix) {
  if (strncmp(path, prefix, strlen(prefix)) != 0) return false;
  const char *digits = path + strlen(prefix);
  if (digits[0] == '\0' || digits[strspn(digits, "0123456789")] != '\0') return false;
  unsigned long long index = strtoull(digits, NULL, 10);
  if (index >= call->server->content->chunk_count) return false;
  call->exchange.index = (uint32_t)index;
  return true;
}

void rf_call_refuse(rf_call *call, int status, const char *mistake) {
  if (call->exchange.mistake != NULL) return;
  call->exchange.status = status;
  call->exchange.mistake = mistake;
}

static int status_of(rf_fault fault) {
  bool silent = fault.kind == RF_FAULT_REFUSED || fault.kind == RF_FAULT_RESET_BEFORE_HEADERS ||
                fault.kind == RF_FAULT_STALE_CONNECTION;
  return silent ? 0 : fault.status != 0 ? fault.status : 200;
}

void rf_call_decide(rf_call *call, rf_counter *counter, const rf_fault_series *series) {
  rf_server *server = call->server;
  rf_exchange *exchange = &call->exchange;
  rf_lock(&server->lock);
  exchange->attempt = ++counter->requests;
  if (exchange->mistake == NULL && exchange->fault.kind == RF_FAULT_NONE) {
    assert(series != NULL);
    rf_fault due = rf_fault_at(series, counter->accepted++);
    if (due.kind != RF_FAULT_STALE_CONNECTION || call->reused) exchange->fault = due;
  }
  if (exchange->mistake == NULL) exchange->status = status_of(exchange->fault);
  if (server->options.observe != NULL) server->options.observe(server->options.context, exchange);
  rf_unlock(&server->lock);
}

void rf_exchange_name(const rf_exchange *exchange, char *text, size_t size) {
  if (exchange->route == RF_ENDPOINT_STATEMENT || exchange->route == RF_ENDPOINT_UNKNOWN) {
    snprintf(text, size, "%s", exchange->route == RF_ENDPOINT_UNKNOWN ? "other" : "statement");
  } else {
    snprintf(text, size, "%s %u", exchange->route == RF_ENDPOINT_PAGE ? "links from" : "chunk",
             exchange->index);
  }
}

static const char *describe_outcome(const rf_exchange *exchange) {
  if (exchange->mistake != NULL) return exchange->mistake;
  // By the time a request names its chunk, it is too late to refuse the connection itself.
  if (exchange->fault.kind == RF_FAULT_REFUSED) return "connection closed at once";
  return exchange->fault.kind == RF_FAULT_NONE ? "ok" : rf_fault_name(exchange->fault.kind);
}

void rf_exchange_describe(const rf_exchange *exchange, char *text, size_t size) {
  static const char *const retry_afters[] = {
      [RF_RETRY_AFTER_ABSENT] = "",
      [RF_RETRY_AFTER_SECONDS] = ", Retry-After in seconds",
      [RF_RETRY_AFTER_DATE] = ", Retry-After as a date",
      [RF_RETRY_AFTER_NONSENSE] = ", Retry-After is nonsense",
      [RF_RETRY_AFTER_A_DAY] = ", Retry-After is a day"};
  char request[32];
  char status[16] = "no answer";
  rf_exchange_name(exchange, request, sizeof request);
  if (exchange->status != 0) snprintf(status, sizeof status, "%d", exchange->status);
  snprintf(text, size, "%s, attempt %u: %s, %s%s%s", request, exchange->attempt, status,
           describe_outcome(exchange), retry_afters[exchange->fault.retry_after],
           exchange->leaks_token ? " (it carried the API's credential)" : "");
}
