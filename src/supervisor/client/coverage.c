#include "supervisor/client/coverage.h"

#include <inttypes.h>
#include <string.h>

#include "base/util.h"
#include "supervisor/client/client.h"

// Every run names the same reaches in the same order, so each has its place.
typedef struct {
  rf_outcome *outcome;
  uint32_t next;
} tally;

static void count(tally *t, const char *name, bool reached) {
  rf_reach_count *reach = &t->outcome->reaches[t->next++];
  RF_SET_TEXT(reach->name, name);
  reach->runs += reached;
  t->outcome->reach_count = t->next;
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
    count(t, rf_fault_name(kind), kinds[kind]);
  }
  count(t, "failing statement", routes[RF_ENDPOINT_STATEMENT]);
  count(t, "failing page of links", routes[RF_ENDPOINT_PAGE]);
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

void rf_coverage_add(rf_outcome *outcome, const rf_client_run *run,
                     const rf_client_settings *settings) {
  tally t = {.outcome = outcome};
  count_faults(&t, run);
  count_shapes(&t, &run->scene);
  if (!settings->decoded_sizes) {
    count(&t, "wire sizes in links", run->scene.sizes == RF_SIZES_WIRE_IN_LINKS);
    count(&t, "wire sizes throughout", run->scene.sizes == RF_SIZES_WIRE);
  }
  if (settings->close_early) count(&t, "early close", run->closed_s > 0);
}

// NULL if some run could break the rule.
static const char *why_not_judged(const char *rule, const rf_client_settings *settings) {
  if (rf_rules_share_name(rule, "work-after-close") && !settings->close_early) {
    return "needs --close-early";
  }
  if (rf_rules_share_name(rule, "assertion") && settings->fail_on[0] == '\0') {
    return "needs --fail-on";
  }
  return rf_rule_is(rule, RF_SEEN_OUTSIDE) ? NULL : "cannot be judged from outside";
}

rf_exit rf_check_client_filter(const rf_filter *filter, const rf_client_settings *settings) {
  for (uint32_t i = 0; i < filter->only.count; i++) {
    const char *why = why_not_judged(filter->only.rules[i], settings);
    if (why == NULL) continue;
    return rf_complain("--only %s would find nothing: it %s", filter->only.rules[i], why);
  }
  return RF_EXIT_CLEAN;
}

static void show_reach(const rf_outcome *outcome) {
  enum { MAX_NAMED = 6 };
  uint32_t missed = 0;
  for (uint32_t i = 0; i < outcome->reach_count; i++) missed += outcome->reaches[i].runs == 0;
  rf_say(RF_CLIENT_TARGET ": met %u of %u faults and shapes", outcome->reach_count - missed,
         outcome->reach_count);
  const char *separator = "; never: ";
  for (uint32_t i = 0; i < outcome->reach_count && missed <= MAX_NAMED; i++) {
    if (outcome->reaches[i].runs > 0) continue;
    rf_say("%s%s", separator, outcome->reaches[i].name);
    separator = ", ";
  }
  rf_say("\n");
}

static json_t *show_limits(const rf_client_settings *settings) {
  json_t *rules = json_array();
  rf_say("  cannot be judged from outside:");
  for (const rf_rule *rule = rf_rules; rule->name != NULL; rule++) {
    if ((rule->traits & RF_SEEN_INSIDE) == 0) continue;
    rf_say("%s %s", json_array_size(rules) > 0 ? "," : "", rule->name);
    json_array_append_new(rules, json_string(rule->name));
  }
  rf_say("\n");
  for (const rf_rule *rule = rf_rules; rule->name != NULL; rule++) {
    const char *why = why_not_judged(rule->name, settings);
    if (why == NULL || (rule->traits & RF_SEEN_OUTSIDE) == 0) continue;
    rf_say("  not judged: %s, which %s\n", rule->name, why);
    json_array_append_new(rules, json_string(rule->name));
  }
  return rules;
}

void rf_coverage_summarise(rf_outcome *outcome, const rf_client_settings *settings) {
  show_reach(outcome);
  rf_json_set(&outcome->more, "not_judged", show_limits(settings));
}
