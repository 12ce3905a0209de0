// riffle report
#include "supervisor/report/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/cli/command.h"
#include "supervisor/files.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/wording.h"
#include "supervisor/search/journal.h"

static const char *out = "out/report";
static bool partial;

static bool set_out(const char *value) {
  bool valid = rf_set_option(&rf_out_option, value);
  out = rf_asked.output.folder;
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
    if (rf_folder_has(inner, RF_JOURNAL_NAME)) rf_words_add(list, rf_format("%s", inner));
  }
  if (list->count == before) rf_words_add(list, rf_format("%s", folder));
}

static void write_json(const json_t *report, FILE *file) {
  json_dumpf(report, file, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
  fputc('\n', file);
}

// If it fails, it leaves no file: an earlier night's green must not stand in for this one.
static bool save(const json_t *report, const char *name, void (*write)(const json_t *, FILE *)) {
  RF_SCOPED char *path = rf_format("%s/%s", out, name);
  FILE *file = rf_make_folders(out) ? fopen(path, "we") : NULL;
  bool saved = file != NULL;
  if (saved) {
    write(report, file);
    saved = !ferror(file);
    saved = fclose(file) == 0 && saved;
  }
  if (!saved) {
    rf_complain("cannot write %s: %s", path, strerror(errno));
    unlink(path);
  }
  return saved;
}

static bool save_all(const json_t *report) {
  bool saved = save(report, "report.json", write_json);
  saved = save(report, "junit.xml", rf_write_junit) && saved;
  saved = save(report, "summary.md", rf_write_markdown) && saved;
  return save(report, "report.html", rf_write_report_page) && saved;
}

static void show_finding(const json_t *group) {
  bool known = rf_field_flag(group, "known");
  RF_SCOPED char *title = rf_finding_title(group);
  rf_say("%s%s%s %s\n  %s\n", rf_paint(known ? RF_YELLOW : RF_RED), known ? "KNOWN" : "FAIL",
         rf_paint(RF_PLAIN), title, rf_field_text(group, "message"));
  if (!rf_field_is(group, "replay", "")) rf_say("  replay: %s\n", rf_field_text(group, "replay"));
}

static rf_exit show(const json_t *report) {
  static const rf_colour colours[] = {
      [RF_EXIT_CLEAN] = RF_GREEN, [RF_EXIT_FOUND] = RF_RED, [RF_EXIT_UNJUDGED] = RF_YELLOW};
  rf_exit exit = rf_field_is(report, "verdict", "green") ? RF_EXIT_CLEAN
                 : rf_field_is(report, "verdict", "red") ? RF_EXIT_FOUND
                                                         : RF_EXIT_UNJUDGED;
  RF_EACH(group, report, "findings") show_finding(group);
  RF_EACH(note, report, "notes") rf_say("note: %s\n", json_string_value(note));
  RF_EACH(problem, report, "problems") rf_say("incomplete: %s\n", json_string_value(problem));
  rf_say("%s%s%s: %s\n", rf_paint(colours[exit]), rf_field_text(report, "verdict"),
         rf_paint(RF_PLAIN), rf_field_text(report, "summary"));
  return exit;
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->operand_count == 0) return rf_complain("report needs a folder of results");
  rf_words folders = {0};
  for (size_t i = 0; i < arguments->operand_count; i++) {
    add_operand(&folders, arguments->operands[i]);
  }
  json_auto_t *report = rf_merge_results(folders.items, partial);
  rf_exit exit = show(report);
  if (save_all(report)) {
    rf_say("see %s/report.html, with summary.md, junit.xml and report.json beside it\n", out);
  } else {
    exit = rf_worse_exit(exit, RF_EXIT_UNJUDGED);
  }
  if (arguments->options.output.json) rf_json_print(json_incref(report), RF_JSON_DIGITS);
  rf_free_list(&folders.items);
  return exit;
}

static const rf_option out_option = {"out", "DIR", "where the report goes (default: out/report)",
                                     .set = set_out};
static const rf_option partial_option = {
    "partial", NULL, "judge these shards alone, and do not ask for the rest", .on = &partial};

const rf_command rf_report_command = {
    .name = "report",
    .operands = "DIR...",
    .summary = "merge result folders into one report",
    .details =
        "Reads the --out folders of ci/nightly, fuzz, stress, explore, run or client, or a folder\n"
        "of such folders. Writes report.html, summary.md, junit.xml and report.json. A new "
        "finding\n"
        "makes it red (exit 1), and a missing, empty or cut-off shard incomplete (exit 3).",
    .options = (const rf_option *const[]){&out_option, &partial_option, &rf_json_option, NULL},
    .run = run};
