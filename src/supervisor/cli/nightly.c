// riffle nightly
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "supervisor/cli/command.h"
#include "supervisor/files.h"
#include "supervisor/nightly/known.h"
#include "supervisor/nightly/night.h"
#include "supervisor/process/child.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/publish.h"
#include "supervisor/suites/selection.h"

static rf_night_settings settings = {.shard = 1, .shards = 1, .carried = "out/corpus"};
static rf_words only, also;
static const char *known_path;
static bool checks_only;

// With --target, the known findings of the rest are not looked for. A suite may have any name.
static void narrow_known(const rf_plan_file *plan, json_t *known) {
  for (size_t i = 0; i < plan->count; i++) {
    if (rf_entry_is(&plan->entries[i], "test")) return;
  }
  for (size_t i = json_array_size(known); i-- > 0;) {
    const char *target = rf_field_text(json_array_get(known, i), "target");
    if (rf_plan_find(plan, target) == NULL) json_array_remove(known, i);
  }
}

static bool choose_entries(rf_plan_file *plan, json_t *known) {
  if (only.count > 0 && !rf_plan_narrow(plan, &only)) return false;
  rf_plan_add_known(plan, known);
  for (size_t i = 0; i < also.count; i++) {
    if (!rf_plan_add(plan, also.items[i])) return false;
  }
  if (only.count > 0) narrow_known(plan, known);
  for (size_t i = 0; i < plan->count; i++) {
    if (!plan->entries[i].is_canary) return true;
  }
  rf_complain("%s has nothing to search: add a line such as `run -- ./program`", plan->path);
  return false;
}

static bool choose_budget(const rf_plan_file *plan, rf_budget budget) {
  if (budget.time_s == 0 || budget.runs == 0) {
    rf_complain("with %s 0, nothing would run", budget.runs == 0 ? "--runs" : "--time");
    return false;
  }
  if (budget.time_s < 0) budget.time_s = budget.runs == RF_NO_RUN_LIMIT ? plan->time_s : 0;
  settings.budget = budget;
  if (budget.time_s > 0 || budget.runs != RF_NO_RUN_LIMIT || checks_only) return true;
  rf_complain("the night has no length: give --time 2h, or add `time 2h` to %s", plan->path);
  return false;
}

// Now, and not when the night is over and there is something to save.
static bool prepare_folder(const char *option, const char *folder) {
  if (rf_make_folders(folder) && access(folder, W_OK) == 0) return true;
  rf_complain("%s takes a folder to write to, and \"%s\" is none: %s", option, folder,
              strerror(errno));
  return false;
}

static rf_exit run_night(bool json) {
  if (!prepare_folder("--out", settings.folder)) return RF_EXIT_USAGE;
  if (rf_count_corpora(settings.plan) > 0 && !prepare_folder("--corpus", settings.carried)) {
    return RF_EXIT_USAGE;
  }
  rf_exit exit = rf_run_night(&settings) ? RF_EXIT_CLEAN : RF_EXIT_UNJUDGED;
  const rf_publishing report = {.out = settings.folder, .is_partial = true, .json = json};
  return rf_worse_exit(exit, rf_publish_report((char *[]){(char *)settings.folder, NULL}, &report));
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->operand_count > 1) return rf_complain("nightly takes one plan");
  static char usual[32];
  snprintf(usual, sizeof usual, "out/nightly/shard-%u", settings.shard);
  if (settings.folder == NULL) settings.folder = usual;
  if (!checks_only && !rf_set_aside_earlier_night(settings.folder)) return RF_EXIT_UNJUDGED;
  settings.is_narrowed = only.count > 0;
  const char *path = arguments->operand_count > 0 ? arguments->operands[0] : "riffle.plan";
  if (arguments->operand_count == 0 && access(path, F_OK) != 0) {
    return rf_complain("there is no riffle.plan here: `riffle nightly --help` shows one");
  }
  static rf_plan_file plan;
  plan = (rf_plan_file){path, .ignores_known = known_path != NULL};
  if (!rf_read_plan(&plan)) return RF_EXIT_USAGE;
  if (known_path == NULL) known_path = plan.known;
  settings.plan = &plan;
  settings.known = known_path != NULL ? rf_read_known(known_path) : json_array();
  if (settings.known == NULL || !choose_entries(&plan, settings.known) ||
      !choose_budget(&plan, arguments->options.budget) || !rf_check_plan(&plan)) {
    return RF_EXIT_USAGE;
  }
  if (!checks_only) return run_night(arguments->options.output.json);
  rf_say("%s has no mistake\n", path);
  return RF_EXIT_CLEAN;
}

static bool set_shard(const char *value) {
  rf_selection parsed = {0};
  if (rf_parse_shard(value, &parsed)) {
    settings.shard = parsed.shard;
    settings.shards = parsed.shards;
    return true;
  }
  rf_complain("--shard takes I/N, with I from 1 to N and N up to %d, not \"%s\"",
              RF_MAX_NIGHT_SHARDS, value);
  return false;
}

static bool set_out(const char *value) {
  bool is_valid = rf_set_option(&rf_out_option, value);
  settings.folder = rf_asked.output.folder;
  return is_valid;
}

static bool add_only(const char *value) {
  rf_add_word(&only, value);
  return true;
}

static bool add_also(const char *value) {
  rf_add_word(&also, value);
  return true;
}

static const rf_option own[] = {
    {"time", "DURATION", "for this shard: 10m, 2h (default: the plan's)",
     .duration_s = &rf_asked.budget.time_s},
    {"runs", "N", "for each search, in place of the plan's time",
     .large_count = &rf_asked.budget.runs},
    {"shard", "I/N", "one of N jobs, counted from 1", .set = set_shard},
    {"jobs", "N", "workers at once (default: one for each core)", .count = &settings.jobs, .min = 1,
     .max = RF_MAX_JOBS},
    {"out", "DIR", "the result folder (default: out/nightly/shard-I)", .set = set_out},
    {"target", "TARGET", "run only this entry or target; may be repeated", .set = add_only},
    {"also", "TARGET", "run this target as well; may be repeated", .set = add_also},
    {"corpus", "DIR", "inputs carried from night to night (default: out/corpus)",
     .text = &settings.carried},
    {"known", "FILE", "findings that leave it green (default: the plan's)", .text = &known_path},
    {"dry-run", NULL, "check the plan, and search nothing", .on = &checks_only},
};

const rf_command rf_nightly_command = {
    .name = "nightly",
    .operands = "[PLAN]",
    .summary = "run one shard of a nightly job from a plan",
    .details =
        "Shows that planted bugs are found, replays the committed cases, shares the time among\n"
        "the lines of the plan, and writes a report. PLAN is riffle.plan by default:\n"
        "\n"
        "  time 1h\n"
        "  test build\n"
        "  run --faults all -- build/tool input.csv\n"
        "  client --retries 3 -- ./download.py\n"
        "  target build/riffle/*\n"
        "\n"
        "`riffle report out/nightly` merges the shards. See docs/nightly.md.",
    .options = (const rf_option *const[]){&own[0], &own[1], &own[2], &rf_seed_option, &own[3],
                                          &own[4], &own[5], &own[6], &own[7], &own[8], &own[9],
                                          &rf_json_option, NULL},
    .run = run};
