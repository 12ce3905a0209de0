#include "supervisor/search/show.h"

#include <string.h>

#include "base/memory.h"
#include "protocol/test.h"
#include "supervisor/search/kept_files.h"
#include "supervisor/timeline/page.h"
#include "supervisor/timeline/trace.h"

enum { TEXT_WIDTH = 98, TRACED_FOLDED_ROWS = 200 };

void rf_say_wrapped(const char *text) {
  while (text != NULL && *text != '\0') {
    size_t length = strcspn(text, "\n");
    if (length > TEXT_WIDTH) {
      const char *space = memrchr(text, ' ', TEXT_WIDTH + 1);
      length = space != NULL ? (size_t)(space - text) : strcspn(text, " \n");
    }
    rf_say("  %.*s\n", (int)length, text);
    text += length + strspn(text + length, " \n");
  }
}

static void say_report(const char *report) {
  rf_say("\n");
  while (*report != '\0') {
    int length = (int)strcspn(report, "\n");
    rf_say("%s%.*s\n", length > 0 ? "  " : "", length, report);
    report += length + (report[length] == '\n');
  }
}

static void say_failure(const rf_page_failure *failure, const rf_left_files *files,
                        const rf_reported *reported) {
  rf_say("%sFAIL%s %s: %s (%s)\n", rf_paint(RF_RED), rf_paint(RF_PLAIN), failure->target,
         failure->rule, failure->origin);
  rf_say_wrapped(failure->message);
  rf_say_wrapped(failure->note);
  if (failure->timeline != NULL && failure->timeline->row_count > 0) {
    rf_say("\n");
    rf_timeline_print(failure->timeline, rf_paint(RF_PLAIN)[0] != '\0', rf_text());
  }
  if (failure->report != NULL) say_report(failure->report);
  rf_say_files(files, reported);
  if (reported->replay != NULL) rf_say("\n  replay: %s\n", reported->replay);
  rf_say("\n");
}

static void add_to_json(const rf_timeline *timeline, rf_reported *reported) {
  rf_capture capture;
  rf_timeline_print(timeline, false, rf_capture_begin(&capture));
  RF_SCOPED char *text = rf_capture_end(&capture);
  if (text[0] != '\0') rf_json_set(&reported->more, "timeline", rf_json_text(text));
  rf_json_set(&reported->more, "trace", rf_timeline_json(timeline, TRACED_FOLDED_ROWS));
  if (timeline->place[0] != '\0') {
    rf_json_set(&reported->more, "place", rf_json_text(timeline->place));
  }
}

void rf_show(const rf_witness *witness, const char *origin, const char *note,
             const rf_output *output, rf_reported *reported) {
  const rf_account *account = &witness->account;
  const rf_timeline *timeline = output->no_shrink ? NULL : account->timeline;
  if (timeline != NULL) add_to_json(timeline, reported);
  if (reported->more == NULL) reported->more = json_object();
  json_object_update(reported->more, account->facts);
  RF_SCOPED char *counted =
      rf_format("%s; failed %u of %u", origin, witness->failures, witness->repeats);
  if (witness->repeats > 0) {
    rf_json_set(&reported->more, "failed", json_integer(witness->failures));
    rf_json_set(&reported->more, "repeats", json_integer(witness->repeats));
  }
  RF_SCOPED char *both = account->note && note ? rf_format("%s\n%s", account->note, note) : NULL;
  const char *either = note != NULL ? note : account->note;
  RF_SCOPED char *test = rf_test_of_case(&witness->found);
  const rf_page_failure failure = {.target = test != NULL ? test : witness->found.target,
                                   .rule = reported->rule,
                                   .origin = witness->repeats > 0 ? counted : origin,
                                   .note = both != NULL ? both : either,
                                   .message = reported->message,
                                   .report = account->report,
                                   .timeline = timeline};
  say_failure(&failure, &account->files, reported);
  if (output->page != NULL) rf_page_add(output->page, &failure);
}
