// riffle list
#include <string.h>

#include "supervisor/cli/command.h"
#include "supervisor/outcome.h"

static bool bugs, rules;

static void print_rules(bool json) {
  for (const rf_rule *rule = rf_rules; rule->name != NULL; rule++) {
    // The table's text needs no escaping.
    printf(json ? "{\"rule\":\"%s\",\"meaning\":\"%s\"}\n" : "%-24s  %s\n", rule->name,
           rule->meaning);
  }
}

static void print_json(const rf_target *target) {
  json_t *object = json_pack("{s:o,s:o,s:b,s:b,s:b,s:o}", "target", rf_json_text(target->name),
                             "summary", rf_json_text(target->summary), "fuzz", target->can_fuzz,
                             "stress", target->can_stress, "named_only", target->named_only,
                             "folder", rf_json_text(target->folder));
  if (bugs) {
    rf_json_set(&object, "planted_in", rf_json_text(target->planted_in));
    rf_json_set(&object, "rule", rf_json_text(target->rule));
  }
  rf_json_print(object, RF_JSON_DIGITS);
}

static bool is_listed(const rf_target *target) {
  return bugs == (target->planted_in[0] != '\0');
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->operand_count > 0) {
    return rf_complain("list takes no operand, such as \"%s\"", arguments->operands[0]);
  }
  if (rules) {
    print_rules(arguments->options.output.json);
    return RF_EXIT_CLEAN;
  }
  int width = 0;
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    if (is_listed(*each) && (int)strlen((*each)->name) > width) width = (int)strlen((*each)->name);
  }
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    const rf_target *target = *each;
    if (!is_listed(target)) continue;
    if (arguments->options.output.json) {
      print_json(target);
    } else if (bugs) {
      printf("%-*s  %-24s  %s\n", width, target->name, target->rule, target->summary);
    } else {
      printf("%-*s  %s\n", width, target->name, target->summary);
    }
  }
  return RF_EXIT_CLEAN;
}

static const rf_option bugs_option = {"bugs", NULL, "the planted bugs, each with its rule",
                                      .on = &bugs};
static const rf_option rules_option = {"rules", NULL, "the rules, each with its meaning",
                                       .on = &rules};

const rf_command rf_list_command = {
    .name = "list",
    .operands = "",
    .summary = "the targets, the planted bugs or the rules",
    .details =
        "Prints one target a line, name first. Targets in the folders that RIFFLE_TARGETS\n"
        "lists, with ':' between them, are included.",
    .options = (const rf_option *const[]){&bugs_option, &rules_option, &rf_json_option, NULL},
    .run = run};
