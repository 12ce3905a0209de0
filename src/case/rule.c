#include "case/rule.h"

#include <string.h>

#include "base/util.h"

size_t rf_rule_name_length(const char *rule) {
  return strcspn(rule, "/");
}

const char *rf_rule_form(const char *rule) {
  const char *slash = strchr(rule, '/');
  return slash != NULL ? slash + 1 : "";
}

bool rf_rules_share_name(const char *one, const char *other) {
  size_t length = rf_rule_name_length(one);
  return length == rf_rule_name_length(other) && strncmp(one, other, length) == 0;
}

bool rf_rule_covers(const char *pattern, const char *rule) {
  return strchr(pattern, '/') != NULL ? strcmp(pattern, rule) == 0
                                      : rf_rules_share_name(pattern, rule);
}

bool rf_rule_is_well_formed(const char *rule) {
  static const char word[] = "abcdefghijklmnopqrstuvwxyz0123456789-";
  size_t length = strspn(rule, word);
  if (length == 0 || strlen(rule) >= RF_RULE_SIZE) return false;
  if (rule[length] != '/') return rule[length] == '\0';
  const char *form = rule + length + 1;
  return form[0] != '\0' && form[strspn(form, word)] == '\0';
}

bool rf_rule_is_built_in(const char *rule) {
  static const char *const names[] = {"terminal-overtakes",
                                      "error-lost",
                                      "error-repeated",
                                      "error-invented",
                                      "value-lost",
                                      "value-repeated",
                                      "value-misordered",
                                      "value-after-terminal",
                                      "future-abandoned",
                                      "future-completed-twice",
                                      "terminal-too-early",
                                      "work-after-close",
                                      "pull-overlaps",
                                      "bound-exceeded",
                                      "slot-lost",
                                      "stack-grows",
                                      "illegal-transition",
                                      "data-truncated",
                                      "data-wrong",
                                      "needless-failure",
                                      "retry-unbounded",
                                      "close-stalls",
                                      "evicted-in-use",
                                      "credential-leaked",
                                      "deadlock",
                                      "livelock",
                                      "lock-misuse",
                                      "data-race",
                                      "memory-error",
                                      "leak",
                                      "undefined-behavior",
                                      "assertion",
                                      "crash",
                                      "exit-status",
                                      "hang"};
  for (size_t i = 0; i < RF_COUNT(names); i++) {
    if (strcmp(names[i], rule) == 0) return true;
  }
  return strcmp(rule, "terminal-overtakes/error") == 0;
}

bool rf_rule_list_add(rf_rule_list *list, const char *rule) {
  if (list->count == RF_MAX_FILTER_RULES) return false;
  rf_copy_text(list->rules[list->count++], RF_RULE_SIZE, rule);
  return true;
}

static bool list_covers(const rf_rule_list *list, const char *rule) {
  for (uint32_t i = 0; i < list->count; i++) {
    if (rf_rule_covers(list->rules[i], rule)) return true;
  }
  return false;
}

bool rf_filter_wants(const rf_filter *filter, const char *rule) {
  return (filter->only.count == 0 || list_covers(&filter->only, rule)) &&
         !list_covers(&filter->ignore, rule);
}
