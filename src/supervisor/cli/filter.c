#include "supervisor/cli/filter.h"

#include "supervisor/cli/terms.h"
#include "supervisor/console.h"

static bool check_rules(const rf_rule_list *list, const rf_target *target) {
  for (uint32_t i = 0; i < list->count; i++) {
    if (rf_rule_is_built_in(list->rules[i])) continue;
    if (target == NULL || target->is_built_in || target->program != NULL) {
      rf_complain("unknown rule \"%s\": docs/rules.md lists them", list->rules[i]);
      return false;
    }
    rf_say("note: \"%s\" is no built-in rule, so it must be one of %s's own\n", list->rules[i],
           target->name);
  }
  return true;
}

bool rf_check_filter(const rf_filter *filter, const rf_target *target) {
  for (uint32_t i = 0; i < filter->only.count; i++) {
    if (rf_filter_wants(filter, filter->only.rules[i])) continue;
    rf_complain("%s is given to both --only and --ignore", filter->only.rules[i]);
    return false;
  }
  return check_rules(&filter->only, target) && check_rules(&filter->ignore, target);
}

bool rf_check_search(const rf_options *options, const rf_target *target) {
  if (!rf_check_filter(&options->filter, target)) return false;
  if (!rf_check_terms(&options->workers.terms, target)) return false;
  if (rf_sanitizers_that_show(&options->filter, rf_sanitizers_for(options, target)) != 0)
    return true;
  const char *rule = options->filter.only.rules[0];
  rf_complain("%s cannot show %s without the %s sanitizer", target->name, rule,
              rf_sanitizer_name(rf_first_sanitizer(rf_sanitizers_of_rule(rule))));
  return false;
}
