#include "supervisor/cli/search.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/cli/filter.h"
#include "supervisor/files.h"
#include "supervisor/program/program.h"
#include "supervisor/search/journal.h"
#include "supervisor/search/search.h"

enum { DEFAULT_TARGET_S = 10 };

typedef struct {
  const rf_target **items;
  size_t count;
} target_list;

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

static rf_exit search_each(const target_list *list, rf_job_kind kind, rf_options options) {
  if (options.time_s < 0 && options.runs == RF_NO_RUN_LIMIT) {
    options.time_s = (double)(DEFAULT_TARGET_S * list->count);
  }
  const char *command = kind == RF_JOB_STRESS ? "stress" : kind == RF_JOB_FUZZ ? "fuzz" : "run";
  rf_say("%s, seed %" PRIu64 "\n", command, options.seed);
  options.journal = rf_journal_open(command, &options);
  rf_result *results = rf_allocate(list->count, sizeof *results);
  rf_exit exit = RF_EXIT_CLEAN;
  double end_s = rf_now_s() + options.time_s;
  for (size_t i = 0; i < list->count; i++) {
    // However late it is, every target gets a run.
    if (options.time_s > 0)
      options.time_s = fmax((end_s - rf_now_s()) / (double)(list->count - i), 1e-3);
    rf_search(list->items[i], kind, &options, &results[i]);
    if (list->items[i]->program != NULL && results[i].finding_count > 0) {
      rf_note_constant_failure(list->items[i], results[i].findings[0].rule);
    }
    rf_json_set(&results[i].more, "seed", json_integer((json_int_t)options.seed));
    rf_journal_add(options.journal, list->items[i], &results[i]);
    if (options.json) rf_result_print_json(&results[i]);
    exit = rf_worse_exit(exit, rf_result_exit(&results[i]));
  }
  if (!rf_journal_close(options.journal)) exit = rf_worse_exit(exit, RF_EXIT_UNJUDGED);
  rf_results_print_table(results, list->count);
  for (size_t i = 0; i < list->count; i++) rf_result_free(&results[i]);
  free(results);
  return exit;
}

bool rf_prepare_out(const rf_options *options) {
  if (rf_make_folders(options->out) && access(options->out, W_OK) == 0) return true;
  rf_complain("cannot write to the folder %s: %s", options->out, strerror(errno));
  return false;
}

rf_exit rf_search_targets(rf_arguments *arguments, rf_job_kind kind) {
  target_list list = {0};
  rf_exit exit = RF_EXIT_USAGE;
  if (!choose(arguments, kind, &list)) {
    // It has said why.
  } else if (list.count == 0) {
    rf_complain("could not judge: no target is built");
    exit = RF_EXIT_UNJUDGED;
  } else if (rf_prepare_out(&arguments->options)) {
    rf_catch_interrupts();
    exit = search_each(&list, kind, arguments->options);
  }
  free(list.items);
  return exit;
}
