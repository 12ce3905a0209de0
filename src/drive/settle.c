#include "drive/settle.h"

#include <inttypes.h>
#include <string.h>

#include "case/memory.h"
#include "drive/case_file.h"
#include "drive/diagnose.h"
#include "drive/runner.h"

// TSan remembers only a few accesses to each word, so it may miss a race that it saw before.
enum { RACE_REPLAYS = 20, REPLAYS = 2 };

static void show_report(const char *output) {
  enum { MAX_LINES = 60 };
  const char *line = rf_find_report(output);
  if (line != NULL) rf_say("\n");
  for (int count = 0; line != NULL && *line != '\0' && count < MAX_LINES; count++) {
    int length = (int)strcspn(line, "\n");
    rf_say("  %.*s\n", length, line);
    if (strncmp(line, "SUMMARY: ", 9) == 0) break;
    line += length + (line[length] == '\n');
  }
}

void rf_show_finding(const char *target, const rf_reported *reported, const char *origin,
                     const char *output) {
  rf_say("%sFAIL%s %s: %s (%s)\n  %s\n", rf_paint(RF_RED), rf_paint(RF_PLAIN), target,
         reported->rule, origin, reported->message);
  show_report(output);
  if (reported->replay != NULL) rf_say("\n  replay: %s\n", reported->replay);
}

static void report(const rf_sighting *sighting, const rf_case *found, const char *output,
                   const rf_options *options, rf_result *result) {
  rf_reported *reported = rf_result_add(result, found, sighting->run, sighting->seconds);
  reported->case_path = rf_save_case(found, options->out);
  if (reported->case_path != NULL) {
    reported->replay = rf_command_to_replay(sighting->launch->target, reported->case_path);
  }
  char *origin = rf_format("run %" PRIu64 "%s", sighting->run,
                           found->scheduled ? "" : ", on free-running threads");
  rf_show_finding(found->target, reported, origin, output);
  free(origin);
}

static bool is_race(const rf_case *found) {
  return strcmp(found->rule, "data-race") == 0;
}

// Replays until two runs in a row agree, and leaves `*found` as the last of them made it.
static bool confirm(rf_runner *runner, rf_case *found) {
  runner->job->backend = RF_BACKEND_THREADS;
  runner->job->trace = true;
  for (int tries = is_race(found) ? RACE_REPLAYS : REPLAYS; tries > 0; tries--) {
    const rf_record *record = rf_run_case(runner, found);
    const rf_finding *again = rf_record_find(record, found->rule);
    if (again == NULL) continue;
    bool agrees = again->mark.hash == found->hash || is_race(found);
    rf_case_free(found);
    *found = rf_case_of(&runner->child, &runner->launch, again);
    if (agrees) return true;
  }
  return false;
}

static rf_settlement give_up_on(const rf_case *found, const rf_options *options,
                                rf_result *result) {
  char *path = rf_save_case(found, options->out);
  snprintf(result->unjudged, sizeof result->unjudged,
           "a run broke %s, but its choices do not break it again (%.200s): the subject is not "
           "deterministic, or depends on earlier runs or on freed memory",
           found->rule, path != NULL ? path : "not saved");
  free(path);
  return RF_NOT_REPRODUCIBLE;
}

rf_settlement rf_settle(const rf_sighting *sighting, const rf_options *options, rf_result *result) {
  rf_case found = rf_case_of(sighting->child, sighting->launch, sighting->finding);
  rf_runner runner;
  rf_runner_open(&runner, sighting->launch->target, sighting->launch->sanitizer, true);
  const rf_record *replay = &runner.child.shared->record;
  bool on_fibers = RF_HAVE_FIBERS && sighting->child->shared->job.backend == RF_BACKEND_FIBERS;
  rf_settlement settlement = RF_SETTLED;
  if (found.scheduled && !rf_interrupted() && confirm(&runner, &found)) {
    report(sighting, &found, runner.child.output, options, result);
  } else if (!found.scheduled || rf_interrupted() || (is_race(&found) && !on_fibers)) {
    report(sighting, &found, sighting->child->output, options, result);
  } else if (replay->state == RF_RECORD_UNJUDGED) {
    snprintf(result->unjudged, sizeof result->unjudged, "%s", replay->reason);
    settlement = RF_NOT_REPRODUCIBLE;
  } else {
    settlement = on_fibers ? RF_ONLY_ON_FIBERS : give_up_on(&found, options, result);
  }
  rf_runner_close(&runner);
  rf_case_free(&found);
  return settlement;
}
