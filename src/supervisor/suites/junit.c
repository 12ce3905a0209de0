#include "supervisor/suites/junit.h"

#include "supervisor/markup.h"
#include "supervisor/outcome.h"
#include "supervisor/report/fields.h"
#include "supervisor/suites/rows.h"

// Readers show one failure of a case, so that holds all of the findings.
static void write_failure(const json_t *result, FILE *file) {
  const json_t *first = json_array_get(json_object_get(result, "findings"), 0);
  rf_write_markup(file, "      <failure type=\"@\" message=\"@\">", rf_field_text(first, "rule"),
                  rf_field_text(first, "message"));
  RF_EACH(finding, result, "findings") {
    rf_write_markup(file, "@: @\n\n@\nreplay: @\n", rf_field_text(finding, "rule"),
                    rf_field_text(finding, "message"), rf_field_text(finding, "timeline"),
                    rf_field_text(finding, "replay"));
  }
  fputs("</failure>\n", file);
}

static void write_case(const json_t *result, const char *suite, FILE *file) {
  rf_write_markup(file, "    <testcase classname=\"riffle.@\" name=\"@\"", suite,
                  rf_field_text(result, "target"));
  fprintf(file, " time=\"%.3f\">\n", json_number_value(json_object_get(result, "seconds")));
  rf_test_row_kind kind = rf_row_kind_of(result);
  if (kind == RF_ROW_FAILED) {
    write_failure(result, file);
  } else if (kind == RF_ROW_SKIPPED) {
    rf_write_markup(file, "      <skipped message=\"@\"/>\n", rf_field_text(result, "skipped"));
  } else if (kind != RF_ROW_PASSED) {
    rf_write_markup(file, "      <error message=\"@\">@</error>\n",
                    rf_field_text(result, "unjudged"), rf_field_text(result, "details"));
  }
  fprintf(file, "      <system-out>%lld runs, %lld distinct interleavings</system-out>\n",
          rf_field_count(result, "runs"), rf_field_count(result, "interleavings"));
  fputs("    </testcase>\n", file);
}

void rf_write_tests_as_junit(const json_t *results, const char *suite, FILE *file) {
  json_auto_t *clean =
      json_pack("{s:o,s:o}", "suite", rf_json_text(suite), "results", json_deep_copy(results));
  rf_fields_clean(clean);
  fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", file);
  rf_write_markup(file, "  <testsuite name=\"riffle.@\"", rf_field_text(clean, "suite"));
  fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n",
          json_array_size(results), rf_count_rows(results, RF_ROW_FAILED),
          rf_count_rows(results, RF_ROW_BROKEN) + rf_count_rows(results, RF_ROW_UNJUDGED),
          rf_count_rows(results, RF_ROW_SKIPPED));
  RF_EACH(result, clean, "results") write_case(result, rf_field_text(clean, "suite"), file);
  fputs("  </testsuite>\n</testsuites>\n", file);
}
