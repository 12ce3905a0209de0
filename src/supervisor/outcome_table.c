// The table at the end of a search.
#include <inttypes.h>
#include <string.h>

#include "supervisor/outcome.h"

static bool shares_its_rule(const rf_outcome *outcome, const rf_reported *finding) {
  for (uint32_t i = 0; i < outcome->finding_count; i++) {
    const rf_reported *other = &outcome->findings[i];
    if (other != finding && rf_rules_share_name(other->rule, finding->rule)) return true;
  }
  return false;
}

static void print_verdict(const rf_outcome *outcome) {
  rf_exit exit = rf_outcome_exit(outcome);
  rf_say("%s", rf_paint(exit == RF_EXIT_CLEAN   ? RF_GREEN
                        : exit == RF_EXIT_FOUND ? RF_RED
                                                : RF_YELLOW));
  rf_say("%s", exit == RF_EXIT_CLEAN ? "ok" : exit == RF_EXIT_FOUND ? "FAIL" : "not judged");
  rf_say("%s", rf_paint(RF_PLAIN));
  for (uint32_t i = 0; i < outcome->finding_count; i++) {
    const rf_reported *finding = &outcome->findings[i];
    rf_say("%s %s", i > 0 ? "," : "", finding->rule);
    if (shares_its_rule(outcome, finding)) rf_say(" at %s", finding->place.line);
    if (finding->hits > 1) rf_say(" (%" PRIu64 " times)", finding->hits);
  }
  if (outcome->passed_over > 0)
    rf_say("; passed over %" PRIu64 " of other rules", outcome->passed_over);
  if (outcome->gave_up > 0) {
    rf_say("; %" PRIu64 " run%s gave up after a long delay", outcome->gave_up,
           rf_plural(outcome->gave_up));
  }
  if (outcome->interrupted) rf_say("; interrupted");
  rf_say("\n");
}

static void print_distinct(const rf_outcome *outcome) {
  uint64_t distinct = rf_outcome_interleavings(outcome);
  char text[32] = "-";
  if (distinct > 0) snprintf(text, sizeof text, "%" PRIu64, distinct);
  rf_say("  %10s", text);
}

static void print_reach(const rf_outcome *outcome) {
  uint32_t reached = 0;
  for (uint32_t i = 0; i < outcome->reach_count; i++) reached += outcome->reaches[i].runs > 0;
  char text[32] = "-";
  if (outcome->reach_count > 0) snprintf(text, sizeof text, "%u/%u", reached, outcome->reach_count);
  rf_say("  %10s  ", text);
}

void rf_outcomes_print_table(const rf_outcome *outcomes, size_t count) {
  int width = (int)strlen("target");
  for (size_t i = 0; i < count; i++) {
    if ((int)strlen(outcomes[i].target) > width) width = (int)strlen(outcomes[i].target);
  }
  rf_say("\n%-*s  %10s  %10s  %8s  %10s  %s\n", width, "target", "runs", "distinct", "seconds",
         "variations", "result");
  for (const rf_outcome *outcome = outcomes; outcome < outcomes + count; outcome++) {
    rf_say("%-*s  %10" PRIu64, width, outcome->target, outcome->runs);
    print_distinct(outcome);
    rf_say("  %8.1f", outcome->seconds);
    print_reach(outcome);
    print_verdict(outcome);
  }
}
