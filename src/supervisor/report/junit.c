// The report as JUnit XML: a test for each target, for each finding, and for the results being
// whole.
#include <stdlib.h>

#include "base/memory.h"
#include "supervisor/markup.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/report.h"
#include "supervisor/report/wording.h"

static void write_finding(const json_t *group, FILE *file) {
  RF_SCOPED char *title = rf_finding_title(group);
  RF_SCOPED char *account = rf_finding_account(group);
  RF_SCOPED char *origin = rf_finding_origin(group);
  const char *message = rf_field_text(group, "message");
  bool known = rf_field_flag(group, "known");
  rf_write_markup(file, "    <testcase classname=\"riffle.@\" name=\"@\">\n",
                  rf_field_text(group, "target"), title);
  if (known) {
    rf_write_markup(file, "      <skipped message=\"a known finding: @\">", message);
  } else {
    rf_write_markup(file, "      <failure type=\"@\" message=\"@\">", rf_field_text(group, "rule"),
                    message);
  }
  rf_write_markup(file, "@\n\n@\n@</@>\n    </testcase>\n", account, origin,
                  rf_field_text(group, "replay"), known ? "skipped" : "failure");
}

// A red target fails through its findings, and must not also seem to pass.
static bool has_own_test(const json_t *target) {
  return !rf_field_is(target, "verdict", "red");
}

static void write_target(const json_t *target, FILE *file) {
  const char *name = rf_field_text(target, "target");
  rf_write_markup(file, "    <testcase classname=\"riffle.@\" name=\"@\"", name, name);
  fprintf(file, " time=\"%.3f\">\n", json_real_value(json_object_get(target, "seconds")));
  if (rf_field_is(target, "verdict", "skipped")) {
    rf_write_markup(file, "      <skipped message=\"@\"/>\n", rf_field_text(target, "skipped"));
  } else if (rf_field_is(target, "verdict", "incomplete")) {
    rf_write_markup(file, "      <error message=\"@\"/>\n", rf_field_text(target, "unjudged"));
  }
  fprintf(file, "      <system-out>%lld runs", rf_field_count(target, "runs"));
  long long interleavings = rf_field_count(target, "interleavings");
  if (interleavings > 0) fprintf(file, ", %lld distinct interleavings", interleavings);
  fputs("</system-out>\n    </testcase>\n", file);
}

static void write_completeness(const json_t *report, FILE *file) {
  fputs("    <testcase classname=\"riffle\" name=\"the results are complete\">\n", file);
  if (!rf_field_flag(report, "complete")) {
    fputs("      <error message=\"the results are incomplete\">", file);
    RF_EACH(problem, report, "problems") rf_write_markup(file, "@\n", json_string_value(problem));
    fputs("</error>\n", file);
  }
  fputs("      <system-out>", file);
  RF_EACH(note, report, "notes") rf_write_markup(file, "@\n", json_string_value(note));
  fputs("</system-out>\n    </testcase>\n", file);
}

static void write_properties(const json_t *report, FILE *file) {
  fputs("    <properties>\n", file);
  RF_EACH(commit, report, "commits") {
    rf_write_markup(file, "      <property name=\"commit\" value=\"@\"/>\n",
                    json_string_value(commit));
  }
  RF_EACH(shard, report, "shards") {
    if (rf_field_count(shard, "shards") == 0) continue;
    fprintf(file, "      <property name=\"seed.%lld\" value=\"%lld\"/>\n",
            rf_field_count(shard, "shard"), rf_field_count(shard, "seed"));
  }
  fputs("    </properties>\n", file);
}

// Jenkins's schema allows `skipped` on a suite, and not on the root.
static void open_suites(const json_t *report, FILE *file) {
  size_t findings = rf_field_length(report, "findings");
  size_t tests = 1 + findings;
  size_t known = 0;
  size_t skipped = 0;
  size_t errors = !rf_field_flag(report, "complete");
  RF_EACH(target, report, "targets") {
    tests += has_own_test(target);
    skipped += rf_field_is(target, "verdict", "skipped");
    errors += rf_field_is(target, "verdict", "incomplete");
  }
  RF_EACH(group, report, "findings") known += rf_field_flag(group, "known");
  RF_SCOPED char *counts =
      rf_format("name=\"riffle\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", tests,
                findings - known, errors);
  fprintf(file, "<testsuites %s>\n  <testsuite %s skipped=\"%zu\">\n", counts, counts,
          known + skipped);
}

void rf_write_junit(const json_t *report, FILE *file) {
  fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", file);
  open_suites(report, file);
  write_properties(report, file);
  write_completeness(report, file);
  RF_EACH(group, report, "findings") write_finding(group, file);
  RF_EACH(target, report, "targets") {
    if (has_own_test(target)) write_target(target, file);
  }
  fputs("  </testsuite>\n</testsuites>\n", file);
}
