// The table at the end of a search.
#include <inttypes.h>
#include <string.h>

#include "supervisor/result.h"

static bool shares_its_rule(const rf_result *result, const rf_reported *finding) {
  for (uint32_t i = 0; i < result->finding_count; i++) {
    const rf_reported *other = &result->findings[i];
    if (other != finding && rf_rules_share_name(other->rule, finding->rule)) return true;
  }
  return false;
}

static void print_verdict(const rf_result *result) {
  rf_exit exit = rf_result_exit(result);
  rf_say("%s", rf_paint(exit == RF_EXIT_CLEAN   ? RF_GREEN
                        : exit == RF_EXIT_FOUND ? RF_RED
                                                : RF_YELLOW));
  rf_say("%s", exit == RF_EXIT_CLEAN ? "ok" : exit == RF_EXIT_FOUND ? "FAIL" : "not judged");
  rf_say("%s", rf_paint(RF_PLAIN));
  for (uint32_t i = 0; i < result->finding_count; i++) {
    const rf_reported *finding = &result->findings[i];
    rf_say("%s %s", i > 0 ? "," : "", finding->rule);
    if (shares_its_rule(result, finding)) rf_say(" at %s", finding->place.line);
    if (finding->hits > 1) rf_say(" (%" PRIu64 " times)", finding->hits);
  }
  if (result->passed_over > 0)
    rf_say("; passed over %" PRIu64 " of other rules", result->passed_over);
  if (result->gave_up > 0) {
    rf_say("; %" PRIu64 " run%s gave up after a long delay", result->gave_up,
           rf_plural(result->gave_up));
  }
  if (result->interrupted) rf_say("; interrupted");
  rf_say("\n");
}

static void print_distinct(const rf_result *result) {
  uint64_t distinct = rf_result_interleavings(result);
  char text[32] = "-";
  if (distinct > 0) snprintf(text, sizeof text, "%" PRIu64, distinct);
  rf_say("  %10s", text);
}

static void print_reach(const rf_result *result) {
  uint32_t reached = 0;
  for (uint32_t i = 0; i < result->reach_count; i++) reached += result->reaches[i].runs > 0;
  char text[32] = "-";
  if (result->reach_count > 0) snprintf(text, sizeof text, "%u/%u", reached, result->reach_count);
  rf_say("  %10s  ", text);
}

void rf_results_print_table(const rf_result *results, size_t count) {
  int width = (int)strlen("target");
  for (size_t i = 0; i < count; i++) {
    if ((int)strlen(results[i].target) > width) width = (int)strlen(results[i].target);
  }
  rf_say("\n%-*s  %10s  %10s  %8s  %10s  %s\n", width, "target", "runs", "distinct", "seconds",
         "variations", "result");
  for (const rf_result *result = results; result < results + count; result++) {
    rf_say("%-*s  %10" PRIu64, width, result->target, result->runs);
    print_distinct(result);
    rf_say("  %8.1f", result->seconds);
    print_reach(result);
    print_verdict(result);
  }
}
