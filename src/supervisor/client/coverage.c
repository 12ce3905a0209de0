#include "supervisor/client/coverage.h"

#include "base/util.h"

// Every run names the same reaches in the same order, so each has its place.
typedef struct {
  rf_outcome *outcome;
  const rf_protocol *protocol;
  uint32_t next;
} tally;

static void count(tally *t, const char *name, bool reached) {
  rf_reach_count *reach = &t->outcome->reaches[t->next++];
  RF_SET_TEXT(reach->name, name);
  reach->runs += reached;
  t->outcome->reach_count = t->next;
}

static void count_if(tally *t, uint32_t trait, const char *name, bool reached) {
  if (rf_protocol_has(t->protocol, trait)) count(t, name, reached);
}

static bool can_strike(rf_fault_kind kind, const rf_protocol *protocol) {
  if (kind == RF_FAULT_EXPIRED) return rf_protocol_has(protocol, RF_HAS_LINKS);
  if (kind == RF_FAULT_CUT_AT_BATCH) return rf_protocol_has(protocol, RF_HAS_ROWS);
  return kind != RF_FAULT_CUT_AT_FRAME || protocol == rf_protocols;
}

static void count_faults(tally *t, const rf_client_run *run) {
  bool kinds[RF_FAULT_KINDS] = {0};
  bool routes[RF_ENDPOINT_UNKNOWN + 1] = {0};
  bool waits[RF_RETRY_AFTER_A_DAY + 1] = {0};
  for (size_t i = 0; i < run->exchange_count; i++) {
    const rf_exchange *exchange = &run->exchanges[i];
    kinds[exchange->fault.kind] = waits[exchange->fault.retry_after] = true;
    routes[exchange->route] |= exchange->fault.kind != RF_FAULT_NONE;
  }
  for (rf_fault_kind kind = RF_FAULT_NONE + 1; kind < RF_FAULT_KINDS; kind++) {
    if (can_strike(kind, t->protocol)) count(t, rf_fault_name(kind), kinds[kind]);
  }
  count(t, "failing statement", routes[RF_ENDPOINT_STATEMENT]);
  count_if(t, RF_HAS_LINKS, "failing page of links", routes[RF_ENDPOINT_PAGE]);
  count_if(t, RF_HAS_SESSIONS, "failing session", routes[RF_ENDPOINT_SESSION]);
  count_if(t, RF_HAS_SESSIONS, "failing poll", routes[RF_ENDPOINT_POLL]);
  count_if(t, RF_HAS_SESSIONS, "failing close", routes[RF_ENDPOINT_CLOSING]);
  count(t, "Retry-After in seconds", waits[RF_RETRY_AFTER_SECONDS]);
  count(t, "Retry-After as a date", waits[RF_RETRY_AFTER_DATE]);
  count(t, "Retry-After of nonsense", waits[RF_RETRY_AFTER_NONSENSE]);
  count(t, "Retry-After of a day", waits[RF_RETRY_AFTER_A_DAY]);
}

// A driver gets only the forms that it asks for.
static void count_forms(tally *t, const rf_client_run *run, const rf_client_settings *settings) {
  bool packed = false, arrow = false, json = false, frames = false;
  for (size_t i = 0; i < run->exchange_count; i++) {
    const rf_exchange *exchange = &run->exchanges[i];
    if (exchange->route != RF_ENDPOINT_CHUNK) continue;
    packed |= exchange->is_packed;
    frames |= exchange->is_packed && run->scene.plan.chunks[exchange->index].frames > 1;
    *(exchange->is_arrow ? &arrow : &json) = true;
  }
  count_if(t, RF_HAS_LZ4, "LZ4", packed);
  count_if(t, RF_HAS_LZ4, "several LZ4 frames", frames);
  count_if(t, RF_HAS_GZIP, "gzip", packed);
  count_if(t, RF_HAS_TWO_FORMATS, "Arrow", arrow);
  count_if(t, RF_HAS_TWO_FORMATS, "JSON", json);
  if (settings->decoded_sizes) return;
  rf_sizes sizes = packed ? run->scene.sizes : RF_SIZES_DECODED;
  count_if(t, RF_HAS_WIRE_SIZES, "wire sizes in links", sizes == RF_SIZES_WIRE_IN_LINKS);
  count_if(t, RF_HAS_WIRE_SIZES, "wire sizes throughout", sizes == RF_SIZES_WIRE);
}

static void count_shapes(tally *t, const rf_scene *scene) {
  const rf_plan *plan = &scene->plan;
  bool empty[3] = {0};
  bool lives[RF_LINK_SHORT + 1] = {0};
  for (uint32_t i = 0; i < plan->chunk_count; i++) {
    empty[i == 0 ? 0 : i + 1 < plan->chunk_count ? 1 : 2] |= plan->chunks[i].size_bytes == 0;
    lives[plan->chunks[i].link_life] = true;
  }
  count(t, "no chunks", plan->chunk_count == 0);
  count_if(t, RF_HAS_LINKS, "empty first chunk", empty[0]);
  count_if(t, RF_HAS_LINKS, "empty middle chunk", empty[1]);
  count_if(t, RF_HAS_LINKS, "empty last chunk", empty[2]);
  count_if(t, RF_HAS_PAGES, "several links a page", plan->links_per_page > 1);
  count_if(t, RF_HAS_LINKS, "links with headers", scene->link_headers);
  count_if(t, RF_HAS_LINKS, "link expired on arrival", lives[RF_LINK_EXPIRED]);
  count_if(t, RF_HAS_LINKS, "link soon to expire", lives[RF_LINK_SHORT]);
  count(t, "slow first chunk", plan->slow_first_chunk);
  count_if(t, RF_HAS_SESSIONS, "statement still running", plan->polls > 0);
  count_if(t, RF_HAS_SESSIONS, "statement that fails", plan->statement_fails);
}

void rf_coverage_add(rf_outcome *outcome, const rf_client_run *run,
                     const rf_client_settings *settings) {
  tally t = {.outcome = outcome, .protocol = run->scene.protocol};
  count_faults(&t, run);
  count_forms(&t, run, settings);
  count_shapes(&t, &run->scene);
  count(&t, "answer held back", run->release_count > 0);
  if (settings->close_early) count(&t, "early close", run->closed_s > 0);
  if (settings->fetch_again) count(&t, "fetch after an error", run->erred_s > 0);
}
