#include "drive/replay.h"

#include <inttypes.h>
#include <string.h>

#include "base/util.h"
#include "case/memory.h"
#include "drive/settle.h"

enum { FREE_RUNS = 2000 };

static void close_runner(rf_runner *runner) {
  if (runner->launch.target != NULL) rf_runner_close(runner);
  runner->launch.target = NULL;
}

void rf_replayer_close(rf_replayer *replayer) {
  for (size_t i = 0; i < RF_SANITIZER_COUNT; i++) close_runner(&replayer->runners[i]);
}

static rf_runner *runner_for(rf_replayer *replayer, const rf_target *target, rf_sanitizer sanitizer,
                             rf_backend_kind backend) {
  const rf_options *options = replayer->options;
  rf_runner *runner = &replayer->runners[sanitizer];
  if (runner->launch.target != target) {
    close_runner(runner);
    rf_runner_open(runner, target, sanitizer, true);
  }
  runner->job->filter = options->filter;
  runner->job->backend = options->has_backend ? options->backend : backend;
  return runner;
}

static void set_verdict(rf_result *result, const char *verdict) {
  rf_json_set(&result->more, "verdict", json_string(verdict));
}

static void replay_raw(rf_replayer *replayer, const rf_loaded *loaded, const rf_target *target,
                       rf_sanitizer sanitizer, rf_result *result) {
  rf_runner *runner = runner_for(replayer, target, sanitizer, RF_BACKEND_FIBERS);
  runner->job->trace = false;
  for (rf_settlement settlement = RF_ONLY_ON_FIBERS; settlement == RF_ONLY_ON_FIBERS;) {
    const rf_record *record = rf_run_raw(runner, loaded->bytes, loaded->size);
    result->runs++;
    if (record->state == RF_RECORD_UNJUDGED) RF_SET_TEXT(result->unjudged, record->reason);
    if (record->finding_count == 0) return;
    const rf_sighting sighting = {.child = &runner->child,
                                  .launch = &runner->launch,
                                  .finding = rf_gravest_form(record, &record->findings[0]),
                                  .run = result->runs};
    settlement = rf_settle(&sighting, replayer->options, result);
    rf_child_kill(&runner->child);
    runner->job->backend = RF_BACKEND_THREADS;
  }
}

// The case's own rule if the run broke it, or else the first that it broke, or NULL.
static const rf_finding *finding_for(const rf_record *record, const rf_case *replayed) {
  const rf_finding *own = replayed->rule[0] != '\0' ? rf_record_find(record, replayed->rule) : NULL;
  if (own != NULL || record->finding_count == 0) return own;
  return rf_gravest_form(record, &record->findings[0]);
}

// The step at which the run left the case's course, or 0. A run that a finding stopped sooner, on
// course, has not diverged.
static uint32_t divergence(const rf_record *record, const rf_case *replayed) {
  if (!replayed->scheduled) return 0;
  uint32_t step = record->log.diverged_at;
  if (!replayed->has_hash || replayed->event_count == 0) return step;
  bool reached = record->event_count >= replayed->event_count;
  if (reached ? record->checkpoint.hash == replayed->hash : record->state != RF_RECORD_FINISHED) {
    return step;
  }
  uint32_t events_differ_at = reached ? record->checkpoint.step : record->log.steps;
  if (events_differ_at == 0) events_differ_at = 1;
  return step != 0 && step < events_differ_at ? step : events_differ_at;
}

static const rf_record *run_case(rf_runner *runner, const rf_case *replayed, rf_result *result) {
  const rf_tally *tally = &runner->child.shared->tally;
  uint64_t before = tally->runs;
  const rf_record *record = NULL;
  runner->job->trace = true;
  if (replayed->scheduled) {
    // A second try is past any lazy set-up that only this scenario reaches.
    bool is_race =
        strcmp(replayed->rule, "data-race") == 0 && runner->launch.sanitizer == RF_THREAD;
    int tries = is_race ? RF_RACE_REPLAYS : 2;
    do {
      record = rf_run_case(runner, replayed);
    } while (--tries > 0 && record->state == RF_RECORD_FINISHED && record->finding_count == 0 &&
             (is_race || divergence(record, replayed) != 0));
  } else {
    record = rf_run_scenario(runner, replayed, RF_JOB_STRESS, FREE_RUNS);
  }
  result->runs += tally->runs - before;
  return record;
}

static void report_failure(rf_runner *runner, const char *path, const rf_case *replayed,
                           const rf_finding *finding, uint32_t diverged_at, rf_result *result) {
  rf_case found = rf_case_of(&runner->child, &runner->launch, finding);
  rf_reported *reported = rf_result_add(result, &found, result->runs, 0);
  reported->case_path = rf_format("%s", path);
  bool same_rule = rf_rules_share_name(found.rule, replayed->rule);
  set_verdict(result, same_rule ? "reproduced" : "failed");
  char *origin = diverged_at != 0 ? rf_format("%s, diverged at step %u", path, diverged_at)
                 : found.has_hash ? rf_format("%s, events %016" PRIx64, path, found.hash)
                                  : rf_format("%s, on free-running threads", path);
  rf_show(
      &(rf_showing){
          .target = found.target, .origin = origin, .child = &runner->child, .finding = finding},
      &(rf_options){0}, reported);
  free(origin);
  rf_case_free(&found);
  rf_child_kill(&runner->child);
}

static void report_pass(const rf_runner *runner, const char *path, const rf_case *replayed,
                        uint32_t diverged_at, rf_result *result) {
  const rf_shared *shared = runner->child.shared;
  bool same_build = strtoull(replayed->build, NULL, 16) == shared->identity.build;
  bool should_fail = replayed->rule[0] != '\0' && shared->record.passed_over == 0;
  if (same_build && should_fail && diverged_at == 0) {
    snprintf(result->unjudged, sizeof result->unjudged,
             "the case does not break %s, though this very build recorded it", replayed->rule);
  } else if (diverged_at != 0) {
    set_verdict(result, "diverged");
    rf_say("%s: diverged at step %u, finished fairly and passed\n", path, diverged_at);
  }
}

static void replay_case(rf_replayer *replayer, const char *path, const rf_case *replayed,
                        const rf_target *target, rf_sanitizer sanitizer, rf_result *result) {
  rf_runner *runner = runner_for(replayer, target, sanitizer, RF_BACKEND_THREADS);
  const rf_record *record = run_case(runner, replayed, result);
  const rf_finding *finding = finding_for(record, replayed);
  uint32_t diverged_at = divergence(record, replayed);
  if (finding != NULL && diverged_at > finding->mark.step) diverged_at = 0;
  if (diverged_at != 0) rf_json_set(&result->more, "diverged_at", json_integer(diverged_at));
  RF_SET_TEXT(result->subject, runner->child.shared->identity.subject);
  if (finding != NULL) {
    report_failure(runner, path, replayed, finding, diverged_at, result);
  } else if (record->state == RF_RECORD_UNJUDGED) {
    RF_SET_TEXT(result->unjudged, record->reason);
  } else {
    report_pass(runner, path, replayed, diverged_at, result);
  }
}

static unsigned sanitizers_for(const rf_options *options, const rf_loaded *loaded,
                               const rf_target *target) {
  rf_sanitizer own = RF_ADDRESS;
  if (options->sanitizers == 0 && !loaded->is_raw &&
      rf_sanitizer_parse(loaded->parsed.sanitizer, &own)) {
    return 1U << own;
  }
  return rf_sanitizers_for(options, target);
}

void rf_replay(rf_replayer *replayer, const char *path, const rf_loaded *loaded,
               const rf_target *target, rf_result *result) {
  double started_s = rf_now_s();
  *result = (rf_result){0};
  RF_SET_TEXT(result->target, target->name);
  rf_json_set(&result->more, "file", rf_json_text(path));
  set_verdict(result, "passed");
  for (unsigned left = sanitizers_for(replayer->options, loaded, target);
       left != 0 && result->finding_count == 0 && result->unjudged[0] == '\0'; left &= left - 1) {
    if (loaded->is_raw) {
      replay_raw(replayer, loaded, target, rf_first_sanitizer(left), result);
      if (result->finding_count > 0) set_verdict(result, "failed");
    } else {
      replay_case(replayer, path, &loaded->parsed, target, rf_first_sanitizer(left), result);
    }
  }
  result->seconds = rf_now_s() - started_s;
  if (rf_result_exit(result) != RF_EXIT_UNJUDGED) return;
  set_verdict(result, "unjudged");
  rf_complain("could not judge %s: %s", path, result->unjudged);
}
