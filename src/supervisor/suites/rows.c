#include "supervisor/suites/rows.h"

#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "supervisor/report/fields.h"

enum { MOST_NAME_WIDTH = 60, MOST_REASON_WIDTH = 70, FEW_RUNS = 10 };

static const struct {
  const char *word, *total;
  rf_colour colour;
} kinds[RF_ROW_KINDS] = {[RF_ROW_PASSED] = {"ok", "ok", RF_GREEN},
                         [RF_ROW_FAILED] = {"FAIL", "failed", RF_RED},
                         [RF_ROW_SKIPPED] = {"skipped", "skipped", RF_PLAIN},
                         [RF_ROW_BROKEN] = {"fails natively", "failing natively", RF_YELLOW},
                         [RF_ROW_UNJUDGED] = {"not judged", "not judged", RF_YELLOW}};

rf_test_row_kind rf_row_kind_of(const json_t *result) {
  if (rf_field_length(result, "findings") > 0) return RF_ROW_FAILED;
  if (rf_field_flag(result, "fails_natively")) return RF_ROW_BROKEN;
  if (!rf_field_is(result, "unjudged", "")) return RF_ROW_UNJUDGED;
  return rf_field_is(result, "skipped", "") ? RF_ROW_PASSED : RF_ROW_SKIPPED;
}

size_t rf_count_rows(const json_t *results, rf_test_row_kind kind) {
  size_t count = 0;
  for (size_t i = 0; i < json_array_size(results); i++) {
    count += rf_row_kind_of(json_array_get(results, i)) == kind;
  }
  return count;
}

void rf_say_why_unjudged(const json_t *result) {
  if (rf_field_is(result, "unjudged", "")) return;
  rf_complain("could not judge %s: %s", rf_field_text(result, "target"),
              rf_field_text(result, "unjudged"));
  fputs(rf_field_text(result, "details"), stderr);
}

static void say_findings(const json_t *result) {
  RF_EACH(finding, result, "findings") {
    rf_say("%s %s", finding_at > 0 ? "," : "", rf_field_text(finding, "rule"));
    if (!rf_field_is(finding, "place", "")) rf_say(" at %s", rf_field_text(finding, "place"));
    if (rf_field_count(finding, "hits") > 1)
      rf_say(" (%lld times)", rf_field_count(finding, "hits"));
  }
}

// The whole of it has been said above the table.
static void say_reason(const char *reason) {
  size_t length = strcspn(reason, ":");
  const char *space = length > MOST_REASON_WIDTH ? memrchr(reason, ' ', MOST_REASON_WIDTH) : NULL;
  rf_say(": %.*s%s", (int)(space != NULL ? (size_t)(space - reason) : length), reason,
         space != NULL ? " ..." : "");
}

static void say_remarks(const json_t *result) {
  const json_t *faults = json_object_get(result, "faults");
  long long gave_up = rf_field_count(result, "gave_up");
  long long passed_over = rf_field_count(result, "passed_over");
  if (faults != NULL) {
    rf_say("; failed %lld of %lld call sites", rf_field_count(faults, "failed"),
           rf_field_count(faults, "seen"));
  }
  if (passed_over > 0) rf_say("; passed over %lld of other rules", passed_over);
  if (gave_up > 0) rf_say("; %lld gave up after a long delay", gave_up);
  if (rf_field_flag(result, "dry")) rf_say("; ran dry");
  if (rf_field_flag(result, "interrupted")) rf_say("; interrupted");
}

static void say_row(const json_t *result, int width) {
  rf_test_row_kind kind = rf_row_kind_of(result);
  long long distinct = kind == RF_ROW_SKIPPED ? 0 : rf_field_count(result, "interleavings");
  RF_SCOPED char *shown = distinct > 0 ? rf_format("%lld", distinct) : rf_format("-");
  rf_say("%-*s  %8lld  %8s  %7.1f  ", width, rf_field_text(result, "target"),
         rf_field_count(result, "runs"), shown,
         json_number_value(json_object_get(result, "seconds")));
  rf_say("%s%s%s", rf_paint(kinds[kind].colour), kinds[kind].word, rf_paint(RF_PLAIN));
  say_findings(result);
  if (kind == RF_ROW_SKIPPED) say_reason(rf_field_text(result, "skipped"));
  if (kind == RF_ROW_UNJUDGED) say_reason(rf_field_text(result, "unjudged"));
  say_remarks(result);
  rf_say("\n");
}

// What needs attention comes last, where a long table leaves the reader.
static void say_table(const json_t *results) {
  static const rf_test_row_kind order[RF_ROW_KINDS] = {
      RF_ROW_SKIPPED, RF_ROW_PASSED, RF_ROW_UNJUDGED, RF_ROW_BROKEN, RF_ROW_FAILED};
  size_t width = strlen("test");
  for (size_t i = 0; i < json_array_size(results); i++) {
    size_t length = strlen(rf_field_text(json_array_get(results, i), "target"));
    width = MAX(width, MIN(length, MOST_NAME_WIDTH));
  }
  rf_say("\n%-*s  %8s  %8s  %7s  %s\n", (int)width, "test", "runs", "distinct", "seconds",
         "result");
  for (const rf_test_row_kind *kind = order; kind < order + RF_ROW_KINDS; kind++) {
    for (size_t i = 0; i < json_array_size(results); i++) {
      const json_t *result = json_array_get(results, i);
      if (rf_row_kind_of(result) == *kind) say_row(result, (int)width);
    }
  }
}

static void say_totals(const json_t *results) {
  size_t total = json_array_size(results);
  rf_say("\n%zu test%s", total, rf_plural(total));
  const char *separator = ":";
  for (rf_test_row_kind kind = 0; kind < RF_ROW_KINDS; kind++) {
    size_t count = rf_count_rows(results, kind);
    if (count == 0) continue;
    rf_say("%s %zu %s", separator, count, kinds[kind].total);
    separator = ",";
  }
  rf_say("\n");
}

static void note_thin_searches(const json_t *results) {
  size_t count = 0;
  for (size_t i = 0; i < json_array_size(results); i++) {
    const json_t *result = json_array_get(results, i);
    count += rf_row_kind_of(result) == RF_ROW_PASSED && rf_field_count(result, "runs") < FEW_RUNS;
  }
  if (count == 0) return;
  rf_say("note: %zu test%s had fewer than %d runs, which shows little\n", count, rf_plural(count),
         FEW_RUNS);
}

rf_exit rf_say_rows(const json_t *results) {
  say_table(results);
  say_totals(results);
  note_thin_searches(results);
  if (rf_count_rows(results, RF_ROW_FAILED) > 0) return RF_EXIT_FOUND;
  size_t passed = rf_count_rows(results, RF_ROW_PASSED);
  if (passed + rf_count_rows(results, RF_ROW_SKIPPED) < json_array_size(results)) {
    return RF_EXIT_UNJUDGED;
  }
  if (passed > 0) return RF_EXIT_CLEAN;
  // riffle_discover_tests knows a skipped test by these words.
  rf_complain("could not judge: every test was skipped, so none was searched");
  return RF_EXIT_UNJUDGED;
}
