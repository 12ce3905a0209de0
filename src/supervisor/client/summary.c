#include "supervisor/client/summary.h"

#include "base/memory.h"
#include "supervisor/client/client.h"
#include "supervisor/search/show.h"

static json_t *member_of(json_t **object, const char *key, json_t *(*make)(void)) {
  if (json_object_get(*object, key) == NULL) rf_json_set(object, key, make());
  return json_object_get(*object, key);
}

static void add_once(json_t *list, const char *text) {
  enum { MAX_LISTED = 40 };
  for (size_t i = 0; i < json_array_size(list); i++) {
    if (strcmp(json_string_value(json_array_get(list, i)), text) == 0) return;
  }
  if (json_array_size(list) < MAX_LISTED) json_array_append_new(list, rf_json_text(text));
}

static char *name_fault(const rf_exchange *exchange) {
  static const char *const routes[RF_ENDPOINT_UNKNOWN + 1] = {
      [RF_ENDPOINT_STATEMENT] = "statement", [RF_ENDPOINT_PAGE] = "links",
      [RF_ENDPOINT_CHUNK] = "chunk",         [RF_ENDPOINT_SESSION] = "session",
      [RF_ENDPOINT_POLL] = "poll",           [RF_ENDPOINT_CLOSING] = "close"};
  rf_fault fault = exchange->fault;
  char *name = rf_format("%s: %s", routes[exchange->route], rf_fault_name(fault.kind));
  if (fault.kind == RF_FAULT_THROTTLED) rf_append(&name, " with %d", fault.status);
  if (fault.retry_after != RF_RETRY_AFTER_ABSENT) rf_append(&name, " and Retry-After");
  return name;
}

// NULL if it has too many draws to point at one.
static char *name_shape(const rf_scene_draws *draws) {
  enum { FEW = 3 };
  if (draws->count > FEW) return NULL;
  char *name = rf_format("no failed request");
  for (uint32_t i = 0; i < draws->count; i++) {
    rf_append(&name, "%s %s=%u", i == 0 ? ", with" : "", draws->items[i].name,
              draws->items[i].value);
  }
  return name;
}

// NULL if the scenario has several, or the run met more than one kind, so that none can be blamed.
static char *name_lone_fault(const rf_client_run *run) {
  if (rf_scene_fault_count(&run->scene) > 1) return NULL;
  RF_SCOPED char *lone = NULL;
  bool has_mistake = false;
  for (size_t i = 0; i < run->exchange_count; i++) {
    const rf_exchange *exchange = &run->exchanges[i];
    has_mistake |= exchange->mistake != NULL && exchange->route != RF_ENDPOINT_UNKNOWN;
    if (exchange->fault.kind == RF_FAULT_NONE) continue;
    RF_SCOPED char *name = name_fault(exchange);
    if (lone == NULL) lone = rf_format("%s", name);
    if (strcmp(lone, name) != 0) return NULL;
  }
  if (lone == NULL) return name_shape(&run->scene.draws);
  return has_mistake ? NULL : rf_format("%s", lone);
}

void rf_summary_add(rf_outcome *outcome, const rf_client_run *run) {
  for (size_t i = 0; i < run->exchange_count; i++) {
    if (run->exchanges[i].route != RF_ENDPOINT_UNKNOWN) continue;
    add_once(member_of(&outcome->more, "unknown_requests", json_array), run->exchanges[i].name);
  }
  RF_SCOPED char *lone = name_lone_fault(run);
  for (uint32_t i = 0; i < run->finding_count && lone != NULL; i++) {
    json_t *by_rule = member_of(&outcome->more, "lone_faults", json_object);
    add_once(member_of(&by_rule, run->findings[i].rule, json_array), lone);
  }
}

static void show_list(const char *rule, const char *title, const json_t *list) {
  RF_SCOPED char *text = rf_format("%s%s", rule, title);
  for (size_t i = 0; i < json_array_size(list); i++) {
    rf_append(&text, "%s %s", i > 0 ? ";" : "", json_string_value(json_array_get(list, i)));
  }
  rf_say_wrapped(text);
}

// One case stands for each rule, though it may have several causes.
static void show_lists(const rf_outcome *outcome) {
  const char *rule = NULL;
  const json_t *list = NULL;
  json_object_foreach(json_object_get(outcome->more, "lone_faults"), rule, list) {
    if (json_array_size(list) > 1) show_list(rule, " came after each of these alone.", list);
  }
  list = json_object_get(outcome->more, "unknown_requests");
  if (list != NULL) show_list("", "refused as unknown:", list);
}

// NULL if some run could break the rule.
static const char *why_not_judged(const char *rule, const rf_client_settings *settings) {
  if (rf_rules_share_name(rule, "work-after-close") && !settings->close_early) {
    return "needs --close-early";
  }
  if (rf_rules_share_name(rule, "assertion") && settings->fail_on[0] == '\0') {
    return "needs --fail-on";
  }
  if (rf_rules_share_name(rule, "credential-leaked") && strcmp(settings->protocol, "s3") == 0) {
    return "cannot apply where storage is meant to get the credential";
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

void rf_summary_show(rf_outcome *outcome, const rf_client_settings *settings) {
  show_reach(outcome);
  show_lists(outcome);
  rf_json_set(&outcome->more, "not_judged", show_limits(settings));
}
