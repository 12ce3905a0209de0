// The statement, its chunks and their links, whatever the protocol that tells of them.
#include <inttypes.h>
#include <sys/param.h>

#include "server/state.h"

enum { LONG_LINK_MS = 15 * 60 * 1000, EXPIRED_SINCE_MS = 60 * 1000 };

static rf_statement_state state_after(const rf_plan *plan, uint32_t polls) {
  if (polls < plan->polls) return RF_STATEMENT_RUNS;
  return plan->statement_fails ? RF_STATEMENT_FAILED : RF_STATEMENT_DONE;
}

static uint32_t count_polls(rf_server *server) {
  rf_lock(&server->lock);
  uint32_t polls = server->polls;
  rf_unlock(&server->lock);
  return polls;
}

rf_statement_state rf_server_statement_state(rf_server *server) {
  return state_after(&server->plan, count_polls(server));
}

static bool arrives_whole(const rf_call *call) {
  return call->exchange.mistake == NULL && !rf_exchange_was_failed(&call->exchange);
}

rf_statement_state rf_call_execute(rf_call *call) {
  rf_statement_state state = rf_server_statement_state(call->server);
  call->exchange.has_effect = rf_protocol_has(call->server->options.protocol, RF_HAS_SESSIONS);
  call->exchange.gives_result = state == RF_STATEMENT_DONE;
  rf_call_decide(call, RF_ENDPOINT_STATEMENT, 0);
  return state;
}

// Each poll that the statement takes has its own count of attempts.
rf_statement_state rf_call_poll(rf_call *call) {
  rf_server *server = call->server;
  uint32_t index = MIN(count_polls(server), MAX(server->plan.polls, 1) - 1);
  rf_statement_state state = state_after(&server->plan, index + 1);
  call->exchange.gives_result = state == RF_STATEMENT_DONE;
  rf_call_decide(call, RF_ENDPOINT_POLL, index);
  rf_lock(&server->lock);
  if (arrives_whole(call)) server->polls = MAX(server->polls, index + 1);
  rf_unlock(&server->lock);
  return state;
}

void rf_call_ask_for_links(rf_call *call, uint32_t first) {
  rf_statement_state state = rf_server_statement_state(call->server);
  if (state == RF_STATEMENT_RUNS) rf_call_refuse(call, 400, "the statement is still running");
  if (state == RF_STATEMENT_FAILED) rf_call_refuse(call, 400, "the statement has failed");
  rf_call_decide(call, RF_ENDPOINT_PAGE, first);
}

rf_planned_chunk rf_server_planned(const rf_server *server, uint32_t index) {
  if (index < server->plan.chunk_count) return server->plan.chunks[index];
  return (rf_planned_chunk){.frames = server->plan.lz4 ? 1 : 0};
}

uint32_t rf_server_page_end(const rf_server *server, uint32_t first) {
  return MIN(first + server->plan.links_per_page, server->content->chunk_count);
}

static rf_body make_body(const rf_server *server, uint32_t index, rf_form form,
                         rf_fault_kind fault) {
  const rf_content *content = server->content;
  uint32_t frames = rf_server_planned(server, index).frames;
  if (!rf_protocol_has(server->options.protocol, RF_HAS_ROWS)) {
    return rf_body_of(&content->chunks[index], form.packing == RF_IN_LZ4 ? frames : 0, fault);
  }
  const rf_rows rows = {rf_content_rows_before(content, index), content->chunks[index].row_count,
                        MAX(frames, 1) + 1};
  return rf_rows_body(rows, form, fault);
}

rf_form rf_server_form(rf_server *server) {
  rf_lock(&server->lock);
  rf_form form = server->form;
  rf_unlock(&server->lock);
  return form;
}

rf_body rf_server_body(rf_server *server, uint32_t index, rf_fault_kind fault) {
  return make_body(server, index, rf_server_form(server), fault);
}

static bool measure(const rf_server *server, uint32_t index, rf_form form,
                    _Atomic uint64_t *size_bytes) {
  rf_body body = make_body(server, index, form, RF_FAULT_NONE);
  bool is_made = body.bytes != NULL;
  *size_bytes = body.size_bytes;
  rf_body_free(body);
  return is_made;
}

bool rf_server_agree(rf_server *server, rf_form form) {
  rf_lock(&server->lock);
  server->form = form;
  rf_unlock(&server->lock);
  const rf_form unpacked = {form.arrow_metadata, RF_UNPACKED};
  for (uint32_t i = 0; i < server->content->chunk_count; i++) {
    rf_served_chunk *served = &server->chunks[i];
    if (!measure(server, i, unpacked, &served->decoded_bytes) ||
        !measure(server, i, form, &served->wire_bytes)) {
      return false;
    }
  }
  return true;
}

uint64_t rf_server_declared_bytes(const rf_server *server, uint32_t index) {
  const rf_served_chunk *served = &server->chunks[index];
  return server->options.sizes == RF_SIZES_WIRE ? served->wire_bytes : served->decoded_bytes;
}

static int64_t life_ms(const rf_server *server, rf_link_life life) {
  if (life == RF_LINK_SHORT) return server->options.short_link_ms;
  return life == RF_LINK_EXPIRED ? -EXPIRED_SINCE_MS : LONG_LINK_MS;
}

// A link in a reply that will not arrive whole does not count as the first.
rf_issued_link rf_call_issue_link(const rf_call *call, uint32_t index) {
  rf_server *server = call->server;
  rf_served_chunk *served = &server->chunks[index];
  rf_lock(&server->lock);
  rf_link_life life =
      served->link_given ? RF_LINK_LONG : rf_server_planned(server, index).link_life;
  served->link_given |= arrives_whole(call);
  uint32_t number = ++served->links;
  rf_unlock(&server->lock);
  rf_issued_link link = {.expires_ms = rf_wall_clock_ms() + life_ms(server, life)};
  snprintf(link.url, sizeof link.url, "%s%u?link=%u&expires=%" PRId64 "&signature=%s",
           server->storage.url, index, number, link.expires_ms, server->signature);
  return link;
}
