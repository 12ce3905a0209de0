#include "drive/show.h"

#include <string.h>

#include "case/memory.h"
#include "drive/diagnose.h"
#include "drive/spawn.h"
#include "explain/page.h"

enum { TEXT_WIDTH = 98, MAX_REPORT_LINES = 60 };

void rf_say_wrapped(const char *text) {
  while (*text != '\0') {
    size_t length = strcspn(text, "\n");
    if (length > TEXT_WIDTH) {
      const char *space = memrchr(text, ' ', TEXT_WIDTH + 1);
      length = space != NULL ? (size_t)(space - text) : strcspn(text, " \n");
    }
    rf_say("  %.*s\n", (int)length, text);
    text += length + strspn(text + length, " \n");
  }
}

// The sanitizer's report up to its summary, for the caller to free; or NULL.
static char *cut_report(const char *output) {
  const char *start = rf_find_report(output);
  if (start == NULL) return NULL;
  const char *end = start;
  for (int lines = 0; *end != '\0' && lines < MAX_REPORT_LINES; lines++) {
    bool is_last = strncmp(end, "SUMMARY: ", 9) == 0;
    end += strcspn(end, "\n");
    end += *end == '\n';
    if (is_last) break;
  }
  return rf_format("%.*s", (int)(end - start), start);
}

static void say_report(const char *report) {
  rf_say("\n");
  while (*report != '\0') {
    int length = (int)strcspn(report, "\n");
    rf_say("%s%.*s\n", length > 0 ? "  " : "", length, report);
    report += length + (report[length] == '\n');
  }
}

static void say_failure(const rf_page_failure *failure, const char *replay) {
  rf_say("%sFAIL%s %s: %s (%s)\n", rf_paint(RF_RED), rf_paint(RF_PLAIN), failure->target,
         failure->rule, failure->origin);
  rf_say_wrapped(failure->message);
  if (failure->note != NULL) rf_say_wrapped(failure->note);
  if (failure->timeline != NULL && failure->timeline->row_count > 0) {
    rf_say("\n");
    rf_timeline_print(failure->timeline, rf_paint(RF_PLAIN)[0] != '\0', rf_text());
  }
  if (failure->report != NULL) say_report(failure->report);
  if (replay != NULL) rf_say("\n  replay: %s\n", replay);
  rf_say("\n");
}

static void add_to_json(const rf_timeline *timeline, rf_reported *reported) {
  char *text = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&text, &size);
  if (memory == NULL) return;
  rf_timeline_print(timeline, false, memory);
  if (fclose(memory) == 0 && size > 0) rf_json_set(&reported->more, "timeline", rf_json_text(text));
  free(text);
  if (timeline->place[0] != '\0') {
    rf_json_set(&reported->more, "place", rf_json_text(timeline->place));
  }
}

// A run goes on after a broken rule, and a sanitizer may then end it over something else.
static bool ended_the_worker(const rf_record *record, const rf_finding *finding) {
  return record->state == RF_RECORD_ENDED &&
         finding == &record->findings[record->finding_count - 1] &&
         finding->mark.step == record->log.steps;
}

// What a whole program printed, and then any sanitizer's report.
static void add_output(const char *output, char **report) {
  if (output == NULL) return;
  bool has_own_report = *report != NULL && strstr(*report, "Sanitizer") != NULL;
  size_t length = has_own_report ? (size_t)(rf_find_report(output) - output) : strlen(output);
  // Sanitizers rule a line above a report.
  if (has_own_report && length >= 2 && output[length - 2] == '=') length--;
  while (has_own_report && length > 0 && output[length - 1] == '=') length--;
  char *before = rf_format("%.*s", (int)length, output);
  char *tail = rf_output_tail(before);
  free(before);
  if (tail == NULL) return;
  char *both = rf_format("%s%s", tail, has_own_report ? *report : "");
  free(tail);
  free(*report);
  *report = both;
}

void rf_show(const rf_showing *showing, const rf_options *options, rf_reported *reported) {
  const rf_shared *shared = showing->child != NULL ? showing->child->shared : NULL;
  char *report = shared != NULL ? cut_report(showing->child->output) : NULL;
  if (report != NULL) rf_json_set(&reported->more, "report", rf_json_text(report));
  rf_timeline *timeline = NULL;
  if (shared != NULL && !options->no_shrink) {
    bool is_its_report = ended_the_worker(&shared->record, showing->finding);
    timeline = rf_timeline_make(&shared->record, &shared->identity, showing->finding,
                                is_its_report ? report : NULL, rf_symbolizer());
    add_to_json(timeline, reported);
  }
  if (shared != NULL && shared->program.is_program) add_output(showing->child->output, &report);
  const rf_page_failure failure = {.target = showing->target,
                                   .rule = reported->rule,
                                   .origin = showing->origin,
                                   .note = showing->note,
                                   .message = reported->message,
                                   .report = report,
                                   .timeline = timeline};
  say_failure(&failure, reported->replay);
  if (options->page != NULL) rf_page_add(options->page, &failure);
  rf_timeline_free(timeline);
  free(report);
}

void rf_show_finding(const char *target, const rf_reported *reported, const char *origin,
                     const char *output) {
  char *report = cut_report(output);
  const rf_page_failure failure = {.target = target,
                                   .rule = reported->rule,
                                   .origin = origin,
                                   .message = reported->message,
                                   .report = report};
  say_failure(&failure, reported->replay);
  free(report);
}
