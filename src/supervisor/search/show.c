#include "supervisor/search/show.h"

#include <string.h>

#include "base/memory.h"
#include "supervisor/process/diagnose.h"
#include "supervisor/process/runner.h"
#include "supervisor/timeline/page.h"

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

static char *describe_delay(const rf_timeline *timeline, const rf_delay *delay) {
  char time[32];
  rf_format_time(delay->held_ns, time, sizeof time);
  return rf_format("A timer fired while %s was held up for %s, though it could have run.",
                   timeline->names[delay->thread], time);
}

// Adds to the showing's own note, for the caller to free.
static char *note_with_delay(const rf_showing *showing, const rf_timeline *timeline,
                             rf_reported *reported) {
  const char *note = showing->note;
  const rf_delay *delay = timeline != NULL ? &showing->finding->mark.delay : NULL;
  if (delay == NULL || delay->held_ns == 0) return note != NULL ? rf_format("%s", note) : NULL;
  rf_json_set(&reported->more, "delay",
              json_pack("{s:o,s:f}", "thread", rf_json_text(timeline->names[delay->thread]),
                        "seconds", (double)delay->held_ns / 1e9));
  char *sentence = describe_delay(timeline, delay);
  char *both = rf_format("%s%s%s", sentence, note != NULL ? "\n" : "", note != NULL ? note : "");
  free(sentence);
  return both;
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
  if (shared != NULL) {
    const rf_symbols symbols = rf_symbols_of(showing->child);
    timeline = rf_timeline_make(&symbols, &shared->record, showing->finding, &reported->place);
    if (!options->no_shrink) add_to_json(timeline, reported);
  }
  char *note = note_with_delay(showing, timeline, reported);
  if (shared != NULL && shared->program.is_program) add_output(showing->child->output, &report);
  const rf_page_failure failure = {.target = showing->target,
                                   .rule = reported->rule,
                                   .origin = showing->origin,
                                   .note = note,
                                   .message = reported->message,
                                   .report = report,
                                   .timeline = options->no_shrink ? NULL : timeline};
  say_failure(&failure, reported->replay);
  if (options->page != NULL) rf_page_add(options->page, &failure);
  rf_timeline_free(timeline);
  free(note);
  free(report);
}
