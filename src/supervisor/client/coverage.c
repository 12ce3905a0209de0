#include "supervisor/client/coverage.h"

#include <inttypes.h>
#include <string.h>

#include "base/util.h"
#include "supervisor/console.h"

static const char *const judged_rules[] = {
    "data-truncated", "data-wrong", "error-lost",        "needless-failure", "retry-unbounded",
    "hang",           "crash",      "credential-leaked", "work-after-close", "assertion"};
static const char *const inner_rules[] = {"illegal-transition", "error-repeated", "error-invented",
                                          "bound-exceeded",     "close-stalls",   "evicted-in-use"};

// Every visit names the same reaches in the same order, so each has its place.
typedef struct {
  rf_result *result;
  uint32_t next;
} tally;

static void count(tally *t, const char *name, bool reached) {
  rf_reach_count *reach = &t->result->reaches[t->next++];
  RF_SET_TEXT(reach->name, name);
  reach->runs += reached;
  t->result->reach_count = t->next;
}

static void count_faults(tally *t, const rf_visit *visit) {
  bool kinds[RF_FAULT_KINDS] = {0};
  bool routes[RF_ROUTE_UNKNOWN + 1] = {0};
  bool waits[RF_RETRY_AFTER_A_DAY + 1] = {0};
  for (size_t i = 0; i < visit->exchange_count; i++) {
    const rf_exchange *exchange = &visit->exchanges[i];
    kinds[exchange->fault.kind] = waits[exchange->fault.retry_after] = true;
    routes[exchange->route] |= exchange->fault.kind != RF_FAULT_NONE;
  }
  for (rf_fault_kind kind = RF_FAULT_NONE + 1; kind < RF_FAULT_KINDS; kind++) {
    count(t, rf_fault_name(kind), kinds[kind]);
  }
  count(t, "failing statement", routes[RF_ROUTE_STATEMENT]);
  count(t, "failing page of links", routes[RF_ROUTE_PAGE]);
  count(t, "Retry-After in seconds", waits[RF_RETRY_AFTER_SECONDS]);
  count(t, "Retry-After as a date", waits[RF_RETRY_AFTER_DATE]);
  count(t, "Retry-After of nonsense", waits[RF_RETRY_AFTER_NONSENSE]);
  count(t, "Retry-After of a day", waits[RF_RETRY_AFTER_A_DAY]);
}

static void count_shapes(tally *t, const rf_scene *scene) {
  const rf_plan *plan = &scene->plan;
  bool empty[3] = {0};
  bool lives[RF_LINK_SHORT + 1] = {0};
  bool frames = false;
  for (uint32_t i = 0; i < plan->chunk_count; i++) {
    empty[i == 0 ? 0 : i + 1 < plan->chunk_count ? 1 : 2] |= plan->chunks[i].size_bytes == 0;
    lives[plan->chunks[i].link_life] = true;
    frames |= plan->chunks[i].frames > 1;
  }
  count(t, "no chunks", plan->chunk_count == 0);
  count(t, "empty first chunk", empty[0]);
  count(t, "empty middle chunk", empty[1]);
  count(t, "empty last chunk", empty[2]);
  count(t, "LZ4", plan->lz4);
  count(t, "several LZ4 frames", frames);
  count(t, "several links a page", plan->links_per_page > 1);
  count(t, "links with headers", scene->link_headers);
  count(t, "link expired on arrival", lives[RF_LINK_EXPIRED]);
  count(t, "link soon to expire", lives[RF_LINK_SHORT]);
  count(t, "slow first chunk", plan->slow_first_chunk);
}

void rf_coverage_add(rf_result *result, const rf_visit *visit, const rf_client_settings *settings) {
  tally t = {.result = result};
  count_faults(&t, visit);
  count_shapes(&t, &visit->scene);
  if (!settings->decoded_sizes) {
    count(&t, "wire sizes in links", visit->scene.sizes == RF_SIZES_WIRE_IN_LINKS);
    count(&t, "wire sizes throughout", visit->scene.sizes == RF_SIZES_WIRE);
  }
  if (settings->close_early) count(&t, "early close", visit->closed_s > 0);
}

const char *rf_why_not_judged(const char *rule, const rf_client_settings *settings) {
  if (rf_rules_share_name(rule, "work-after-close") && !settings->close_early) {
    return "needs --close-early";
  }
  if (rf_rules_share_name(rule, "assertion") && settings->fail_on[0] == '\0') {
    return "needs --fail-on";
  }
  for (size_t i = 0; i < RF_COUNT(judged_rules); i++) {
    if (strcmp(rule, judged_rules[i]) == 0) return NULL;
  }
  return "cannot be judged from outside";
}

static void show_reach(const rf_result *result) {
  enum { MAX_NAMED = 6 };
  uint32_t missed = 0;
  for (uint32_t i = 0; i < result->reach_count; i++) missed += result->reaches[i].runs == 0;
  rf_say("  met %u of %u faults and shapes", result->reach_count - missed, result->reach_count);
  const char *separator = "; never: ";
  for (uint32_t i = 0; i < result->reach_count && missed <= MAX_NAMED; i++) {
    if (result->reaches[i].runs > 0) continue;
    rf_say("%s%s", separator, result->reaches[i].name);
    separator = ", ";
  }
  rf_say("\n");
}

static json_t *show_limits(const rf_client_settings *settings) {
  json_t *rules = json_array();
  rf_say("  cannot be judged from outside:");
  for (size_t i = 0; i < RF_COUNT(inner_rules); i++) {
    rf_say("%s %s", i > 0 ? "," : "", inner_rules[i]);
    json_array_append_new(rules, json_string(inner_rules[i]));
  }
  rf_say("\n");
  for (size_t i = 0; i < RF_COUNT(judged_rules); i++) {
    const char *why = rf_why_not_judged(judged_rules[i], settings);
    if (why == NULL) continue;
    rf_say("  not judged: %s, which %s\n", judged_rules[i], why);
    json_array_append_new(rules, json_string(judged_rules[i]));
  }
  return rules;
}

void rf_coverage_summarise(rf_result *result, const rf_client_settings *settings) {
  rf_exit exit = rf_result_exit(result);
  rf_say(RF_CLIENT_TARGET ": %" PRIu64 " run%s in %.1f s: %s%s%s", result->runs,
         rf_plural(result->runs), result->seconds,
         rf_paint(exit == RF_EXIT_CLEAN   ? RF_GREEN
                  : exit == RF_EXIT_FOUND ? RF_RED
                                          : RF_YELLOW),
         exit == RF_EXIT_CLEAN   ? "ok"
         : exit == RF_EXIT_FOUND ? "FAIL"
                                 : "not judged",
         rf_paint(RF_PLAIN));
  for (uint32_t i = 0; i < result->finding_count; i++) {
    const rf_reported *finding = &result->findings[i];
    rf_say("%s %s", i > 0 ? "," : "", finding->rule);
    if (finding->hits > 1) rf_say(" (%" PRIu64 " times)", finding->hits);
  }
  if (result->passed_over > 0) {
    rf_say("; passed over %" PRIu64 " of other rules", result->passed_over);
  }
  rf_say("%s\n", result->interrupted ? "; interrupted" : "");
  if (result->runs == 0) return;
  show_reach(result);
  rf_json_set(&result->more, "not_judged", show_limits(settings));
}
