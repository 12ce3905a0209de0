// riffle report
#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/cli/command.h"
#include "supervisor/files.h"
#include "supervisor/nightly/inputs.h"
#include "supervisor/report/publish.h"
#include "supervisor/search/journal.h"

static rf_publishing settings = {.out = "out/report"};
static const char *carried;

static bool set_out(const char *value) {
  bool valid = rf_set_option(&rf_out_option, value);
  settings.out = rf_asked.output.folder;
  return valid;
}

// A folder with no results of its own stands for those in it that have some.
static void add_operand(rf_words *list, const char *operand) {
  RF_SCOPED char *folder = rf_format("%s", operand);
  while (rf_ends_with(folder, "/") && folder[1] != '\0') folder[strlen(folder) - 1] = '\0';
  size_t before = list->count;
  RF_SCOPED_BY(rf_free_list) char **names =
      rf_folder_has(folder, RF_JOURNAL_NAME) ? NULL : rf_list_folder(folder);
  for (char **name = names; name != NULL && *name != NULL; name++) {
    RF_SCOPED char *inner = rf_format("%s/%s", folder, *name);
    if (rf_folder_has(inner, RF_JOURNAL_NAME)) rf_add_word(list, inner);
  }
  if (list->count == before) rf_add_word(list, folder);
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->operand_count == 0) return rf_complain("report needs a folder of results");
  rf_words folders = {0};
  for (size_t i = 0; i < arguments->operand_count; i++) {
    add_operand(&folders, arguments->operands[i]);
  }
  settings.json = arguments->options.output.json;
  rf_exit exit = rf_publish_report(folders.items, &settings);
  for (size_t i = 0; i < folders.count && carried != NULL; i++) {
    if (rf_gather_inputs(folders.items[i], carried)) continue;
    rf_complain("cannot copy inputs to %s: %s", carried, strerror(errno));
    exit = rf_worse_exit(exit, RF_EXIT_UNJUDGED);
    break;
  }
  rf_free_list(&folders.items);
  return exit;
}

static const rf_option out_option = {"out", "DIR", "where the report goes (default: out/report)",
                                     .set = set_out};
static const rf_option partial_option = {"partial", NULL,
                                         "judge these shards alone, and do not ask for the rest",
                                         .on = &settings.is_partial};
static const rf_option previous_option = {
    "previous", "FILE", "the night before's report.json (default: the one in --out)",
    .text = &settings.previous};
static const rf_option corpus_option = {
    "corpus", "DIR", "add the shards' inputs to this carried corpus", .text = &carried};

const rf_command rf_report_command = {
    .name = "report",
    .operands = "DIR...",
    .summary = "merge result folders into one report",
    .details =
        "Reads the --out folders of nightly or of any search, or a folder of such folders. Writes\n"
        "report.html, summary.md, junit.xml and report.json. A new finding makes it red (exit 1),\n"
        "and a missing, empty or cut-off shard incomplete (exit 3).",
    .options = (const rf_option *const[]){&out_option, &partial_option, &previous_option,
                                          &corpus_option, &rf_json_option, NULL},
    .run = run};
