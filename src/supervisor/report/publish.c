#include "supervisor/report/publish.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/outcome.h"
#include "supervisor/report/changes.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/wording.h"

static void write_json(const json_t *report, FILE *file) {
  json_dumpf(report, file, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
  fputc('\n', file);
}

// If it fails, it leaves no file: an earlier night's green must not stand in for this one.
static bool save(const json_t *report, const char *out, const char *name,
                 void (*write)(const json_t *, FILE *)) {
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

static const struct {
  const char *name;
  void (*write)(const json_t *, FILE *);
} views[] = {{"junit.xml", rf_write_junit},
             {"summary.md", rf_write_markdown},
             {"report.html", rf_write_report_page}};

static bool save_all(const json_t *report, const char *out) {
  bool saved = save(report, out, "report.json", write_json);
  for (size_t i = 0; i < RF_COUNT(views); i++) {
    saved = save(report, out, views[i].name, views[i].write) && saved;
  }
  return saved;
}

void rf_withdraw_report(const char *out) {
  for (size_t i = 0; i < RF_COUNT(views); i++) {
    RF_SCOPED char *path = rf_format("%s/%s", out, views[i].name);
    unlink(path);
  }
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
  json_auto_t *changes = rf_describe_changes(report);
  RF_EACH(line, changes, "lines") rf_say("since the night before: %s\n", json_string_value(line));
  RF_EACH(note, report, "notes") rf_say("note: %s\n", json_string_value(note));
  RF_EACH(problem, report, "problems") rf_say("incomplete: %s\n", json_string_value(problem));
  rf_say("%s%s%s: %s\n", rf_paint(colours[exit]), rf_field_text(report, "verdict"),
         rf_paint(RF_PLAIN), rf_field_text(report, "summary"));
  return exit;
}

// The first night has none, so a file that is not there is no mistake.
static void compare(json_t *report, const rf_publishing *settings) {
  bool is_named = settings->previous != NULL;
  const char *place = is_named ? settings->previous : settings->out;
  RF_SCOPED char *path = rf_format("%s%s", place, rf_is_folder(place) ? "/report.json" : "");
  json_auto_t *previous = json_load_file(path, 0, NULL);
  rf_fields_clean(previous);
  if (rf_compare_nights(report, previous, is_named) || !is_named) return;
  rf_field_remark(
      report, "notes", "nothing is compared with the night before: %s %s", path,
      access(path, F_OK) == 0 ? "is no report.json of an earlier night" : "is not there");
  rf_fields_clean(json_object_get(report, "notes"));
}

rf_exit rf_publish_report(char *const *folders, const rf_publishing *settings) {
  json_auto_t *report = rf_merge_results(folders, settings->is_partial);
  compare(report, settings);
  rf_exit exit = show(report);
  if (save_all(report, settings->out)) {
    rf_say("see %s/report.html, with summary.md, junit.xml and report.json beside it\n",
           settings->out);
  } else {
    exit = rf_worse_exit(exit, RF_EXIT_UNJUDGED);
  }
  if (settings->json) rf_json_print(json_incref(report), RF_JSON_DIGITS);
  return exit;
}
