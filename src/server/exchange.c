// Choosing what becomes of a request, and saying so.
#include <assert.h>
#include <string.h>

#include "base/random.h"
#include "server/state.h"

void rf_call_refuse(rf_call *call, int status, const char *mistake) {
  if (call->exchange.mistake != NULL) return;
  call->exchange.status = status;
  call->exchange.mistake = mistake;
}

static bool is_silent(rf_fault_kind kind) {
  return kind == RF_FAULT_REFUSED || kind == RF_FAULT_RESET_BEFORE_HEADERS ||
         kind == RF_FAULT_STALE_CONNECTION;
}

static int status_of(const rf_call *call) {
  rf_fault fault = call->exchange.fault;
  if (is_silent(fault.kind)) return 0;
  return fault.status != 0 ? fault.status : call->usual_status != 0 ? call->usual_status : 200;
}

// A reset before the headers comes after the work is done. The other silences come before it.
bool rf_call_is_granted(const rf_call *call) {
  rf_fault fault = call->exchange.fault;
  return call->exchange.mistake == NULL && fault.status == 0 && fault.kind != RF_FAULT_REFUSED &&
         fault.kind != RF_FAULT_STALE_CONNECTION;
}

const char *rf_call_excuse(const rf_call *call) {
  const rf_exchange *exchange = &call->exchange;
  return exchange->mistake != NULL ? exchange->mistake : rf_fault_name(exchange->fault.kind);
}

// The request line is the client's text, on its way to a terminal and a case file.
static void name_by_request(rf_call *call) {
  char line[4 * RF_EXCHANGE_NAME_SIZE];
  const char *name = call->exchange.name;
  snprintf(line, sizeof line, "%.16s %s%s%.64s", call->method, call->path, name[0] ? " " : "",
           name);
  rf_server_redact(call->server, line);
  for (char *at = line; *at != '\0'; at++) {
    if (*at < ' ' || *at > '~') *at = '?';
  }
  RF_SET_TEXT(call->exchange.name, line);
}

static void give_name(rf_call *call) {
  static const char *const words[] = {[RF_ENDPOINT_STATEMENT] = "statement",
                                      [RF_ENDPOINT_PAGE] = "links from",
                                      [RF_ENDPOINT_CHUNK] = "chunk",
                                      [RF_ENDPOINT_SESSION] = "session",
                                      [RF_ENDPOINT_POLL] = "poll"};
  rf_exchange *exchange = &call->exchange;
  rf_endpoint route = exchange->route;
  if (route == RF_ENDPOINT_ASIDE || route == RF_ENDPOINT_UNKNOWN) {
    name_by_request(call);
  } else if (exchange->name[0] != '\0') {
    return;
  } else if (route == RF_ENDPOINT_CLOSING) {
    bool is_session = exchange->index == RF_CLOSES_SESSION;
    RF_SET_TEXT(exchange->name, is_session ? "close session" : "close statement");
  } else if (route == RF_ENDPOINT_STATEMENT || route == RF_ENDPOINT_SESSION) {
    RF_SET_TEXT(exchange->name, words[route]);
  } else {
    snprintf(exchange->name, sizeof exchange->name, "%s %u", words[route], exchange->index);
  }
}

static rf_fault fault_due(const rf_call *call, const rf_fault_series *series, uint32_t attempt) {
  rf_fault due = rf_fault_at(series, attempt);
  if (due.kind == RF_FAULT_STALE_CONNECTION && !call->reused) return (rf_fault){0};
  bool needs_body = due.kind != RF_FAULT_NONE && due.status == 0 && !is_silent(due.kind);
  if (rf_fault_is_damage(due.kind) && call->hides_damage) return (rf_fault){0};
  if (!needs_body || strcmp(call->method, "HEAD") != 0) return due;
  return (rf_fault){.kind = due.kind == RF_FAULT_TRICKLE ? RF_FAULT_NONE
                                                         : RF_FAULT_RESET_BEFORE_HEADERS};
}

// Requests that no plan knows are counted by name, for as long as no other takes their slot.
static rf_counter *counter_by_name(rf_server *server, const char *name) RF_REQUIRES(server->lock) {
  uint64_t hash = rf_scramble(rf_hash_text(1, name));
  rf_named_counter *slot = &server->by_name[hash % RF_COUNT(server->by_name)];
  if (slot->hash != hash) *slot = (rf_named_counter){.hash = hash};
  return &slot->counter;
}

static void decide(rf_call *call, rf_counter *counter, const rf_fault_series *series) {
  rf_server *server = call->server;
  rf_exchange *exchange = &call->exchange;
  give_name(call);
  rf_lock(&server->lock);
  if (counter == NULL) counter = counter_by_name(server, exchange->name);
  exchange->attempt = exchange->route == RF_ENDPOINT_ASIDE ? 1 : ++counter->requests;
  if (exchange->attempt > 1) exchange->timing = (rf_timing){0};
  if (exchange->mistake == NULL && exchange->fault.kind == RF_FAULT_NONE) {
    exchange->fault = fault_due(call, series, counter->accepted++);
  }
  if (exchange->mistake == NULL) exchange->status = status_of(call);
  if (server->options.observe != NULL) server->options.observe(server->options.context, exchange);
  rf_unlock(&server->lock);
}

static rf_fault_series series_for(const rf_plan *plan, rf_endpoint route, uint32_t index) {
  if (route == RF_ENDPOINT_STATEMENT) return plan->statement;
  if (route == RF_ENDPOINT_SESSION) return plan->session;
  if (route == RF_ENDPOINT_CLOSING) return plan->closing;
  bool is_last_poll = route == RF_ENDPOINT_POLL && index + 1 >= plan->polls;
  return is_last_poll ? plan->last_poll : (rf_fault_series){0};
}

void rf_call_decide(rf_call *call, rf_endpoint route, uint32_t index) {
  rf_server *server = call->server;
  rf_exchange *exchange = &call->exchange;
  exchange->route = route;
  exchange->index = index;
  if (route == RF_ENDPOINT_PAGE || route == RF_ENDPOINT_CHUNK) {
    bool is_page = route == RF_ENDPOINT_PAGE;
    rf_planned_chunk planned = rf_server_planned(server, index);
    rf_served_chunk *served = &server->chunks[index];
    exchange->timing = is_page ? planned.page_timing : planned.storage_timing;
    decide(call, is_page ? &served->page : &served->storage,
           is_page ? &planned.page : &planned.storage);
    return;
  }
  assert(index < RF_COUNT(server->counters[route]));
  rf_fault_series series = series_for(&server->plan, route, index);
  exchange->has_effect |= route == RF_ENDPOINT_SESSION || route == RF_ENDPOINT_CLOSING;
  decide(call, &server->counters[route][index], &series);
}

void rf_call_decide_unplanned(rf_call *call, rf_endpoint route) {
  call->exchange.route = route;
  decide(call, NULL, &(rf_fault_series){0});
}

// That the request is unknown matters more than what else is wrong with it.
void rf_call_decide_unknown(rf_call *call, int status, const char *mistake) {
  call->exchange.mistake = NULL;
  rf_call_refuse(call, status, mistake);
  rf_call_decide_unplanned(call, RF_ENDPOINT_UNKNOWN);
}

bool rf_exchange_was_failed(const rf_exchange *exchange) {
  return exchange->fault.kind != RF_FAULT_NONE && exchange->fault.kind != RF_FAULT_TRICKLE &&
         !exchange->link_ran_out;
}

static const char *describe_outcome(const rf_exchange *exchange) {
  if (exchange->mistake != NULL) return exchange->mistake;
  // By the time a request names its chunk, it is too late to refuse the connection itself.
  if (exchange->fault.kind == RF_FAULT_REFUSED) return "connection closed at once";
  return exchange->fault.kind == RF_FAULT_NONE ? "ok" : rf_fault_name(exchange->fault.kind);
}

static const char *describe_timing(rf_timing timing) {
  if (timing.turn == 0 && timing.delay_ms == 0) return "";
  return timing.in_body ? "; held back halfway" : "; held back";
}

void rf_exchange_describe(const rf_exchange *exchange, char *text, size_t size) {
  static const char *const retry_afters[] = {
      [RF_RETRY_AFTER_ABSENT] = "",
      [RF_RETRY_AFTER_SECONDS] = ", Retry-After in seconds",
      [RF_RETRY_AFTER_DATE] = ", Retry-After as a date",
      [RF_RETRY_AFTER_NONSENSE] = ", Retry-After is nonsense",
      [RF_RETRY_AFTER_A_DAY] = ", Retry-After is a day"};
  char status[16] = "no answer";
  if (exchange->status != 0) snprintf(status, sizeof status, "%d", exchange->status);
  snprintf(text, size, "%s, attempt %u: %s, %s%s%s%s", exchange->name, exchange->attempt, status,
           describe_outcome(exchange), retry_afters[exchange->fault.retry_after],
           exchange->leaks_token ? " (it carried the API's credential)" : "",
           describe_timing(exchange->timing));
}
