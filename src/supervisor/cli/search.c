#include "supervisor/cli/search.h"

#include "base/memory.h"
#include "supervisor/cli/filter.h"
#include "supervisor/search/search.h"

enum { DEFAULT_TARGET_S = 10 };

typedef struct {
  const rf_target **items;
  size_t count;
} target_list;

static void free_targets(target_list *list) {
  free(list->items);
}

static bool supports(const rf_target *target, rf_job_kind kind) {
  return kind == RF_JOB_STRESS ? target->can_stress : target->can_fuzz;
}

// A parser's target has no thread build by default, and is no use to `--only data-race`.
static bool is_default(const rf_target *target, rf_job_kind kind, const rf_options *options) {
  return !target->named_only && supports(target, kind) &&
         (options->sanitizers != 0 ||
          rf_sanitizers_that_show(&options->filter, target->sanitizers) != 0);
}

static void add(target_list *list, const rf_target *target) {
  for (size_t i = 0; i < list->count; i++) {
    if (list->items[i] == target) return;
  }
  list->items = rf_grow(list->items, list->count, sizeof(rf_target *));
  list->items[list->count++] = target;
}

static bool choose(const rf_arguments *arguments, rf_job_kind kind, target_list *list) {
  if (arguments->program != NULL) {
    add(list, arguments->options.target);
    return rf_check_search(&arguments->options, arguments->options.target);
  }
  for (size_t i = 0; i < arguments->operand_count; i++) {
    const rf_target *target = rf_target_require(arguments->operands[i]);
    if (target == NULL) return false;
    if (!supports(target, kind)) {
      rf_complain("%s is a target for `riffle %s` only", target->name,
                  kind == RF_JOB_STRESS ? "fuzz" : "stress");
      return false;
    }
    add(list, target);
  }
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    if (arguments->operand_count == 0 && is_default(*each, kind, &arguments->options))
      add(list, *each);
  }
  for (size_t i = 0; i < list->count; i++) {
    if (!rf_check_search(&arguments->options, list->items[i])) return false;
  }
  return true;
}

static rf_exit search_each(const target_list *list, rf_job_kind kind, rf_options *options) {
  rf_budget *budget = &options->budget;
  if (budget->time_s < 0 && budget->runs == RF_NO_RUN_LIMIT) {
    budget->time_s = (double)(DEFAULT_TARGET_S * list->count);
  }
  options->workers.kind = kind;
  RF_SCOPED rf_builds *subjects = rf_allocate(list->count, sizeof *subjects);
  for (size_t i = 0; i < list->count; i++) {
    const rf_target *target = list->items[i];
    subjects[i] = rf_open_builds(target, rf_sanitizers_for(options, target), options);
  }
  const char *command = kind == RF_JOB_STRESS ? "stress" : kind == RF_JOB_FUZZ ? "fuzz" : "run";
  rf_exit exit = rf_search_all(command, subjects, list->count, *budget, options->output);
  for (size_t i = 0; i < list->count; i++) rf_builds_close(&subjects[i]);
  return exit;
}

rf_exit rf_search_targets(rf_arguments *arguments, rf_job_kind kind) {
  RF_SCOPED_BY(free_targets) target_list list = {0};
  if (!choose(arguments, kind, &list)) return RF_EXIT_USAGE;
  if (list.count > 0) return search_each(&list, kind, &arguments->options);
  rf_complain("could not judge: no target is built");
  return RF_EXIT_UNJUDGED;
}
