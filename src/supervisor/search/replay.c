#include "supervisor/search/replay.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/search/mismatch.h"
#include "supervisor/search/recover.h"
#include "supervisor/search/settle.h"

enum { ARTIFACT_SCHEDULES = 2000, FREE_RUNS = 2000 };

// One file under one sanitizer.
typedef struct {
  rf_replayer *replayer;
  const char *path;
  const rf_loaded *loaded;
  rf_result *result;
  rf_runner *runner;
  uint32_t diverged_at;
  bool was_reanchored;
  uint64_t searched;  // schedules, after it passed
  char *mismatches;   // as a sentence, or empty
} replaying;

static void close_runner(rf_runner *runner) {
  if (runner->launch.target != NULL) rf_runner_close(runner);
  runner->launch.target = NULL;
}

void rf_replayer_close(rf_replayer *replayer) {
  for (size_t i = 0; i < RF_SANITIZER_COUNT; i++) close_runner(&replayer->runners[i]);
  rf_case_free(&replayer->failure);
}

static rf_runner *runner_for(rf_replayer *replayer, const rf_target *target,
                             rf_sanitizer sanitizer) {
  rf_runner *runner = &replayer->runners[sanitizer];
  if (runner->launch.target != target) {
    close_runner(runner);
    rf_runner_open(runner, target, sanitizer, true);
  }
  runner->job->filter = replayer->options->filter;
  return runner;
}

static rf_backend_kind backend_or(const replaying *file, rf_backend_kind usual) {
  const rf_options *options = file->replayer->options;
  return options->has_backend ? options->backend : usual;
}

static void set_verdict(rf_result *result, const char *verdict) {
  rf_json_set(&result->more, "verdict", json_string(verdict));
}

static const char *verb_for(const replaying *file, const rf_case *found) {
  return rf_is_same_finding(&file->loaded->parsed, found) ? "reproduced" : "failed";
}

static void note_failure(replaying *file, const rf_finding *finding) {
  rf_case_free(&file->replayer->failure);
  file->replayer->failure = rf_case_of(&file->runner->child, &file->runner->launch, finding);
  set_verdict(file->result, verb_for(file, &file->replayer->failure));
}

// Shrinks it and saves it as a new case.
static rf_settlement settle(replaying *file, const rf_finding *finding) {
  const rf_sighting sighting = {.child = &file->runner->child,
                                .launch = &file->runner->launch,
                                .finding = finding,
                                .run = file->result->runs,
                                .source = file->path,
                                .stem = file->replayer->shrunk_stem};
  rf_settlement settlement = rf_settle(&sighting, file->replayer->options, file->result);
  if (settlement == RF_SETTLED) note_failure(file, finding);
  rf_child_kill(&file->runner->child);
  return settlement;
}

// libFuzzer saves these only for a failure.
static bool is_artifact(const char *path, const rf_loaded *loaded) {
  static const char *const prefixes[] = {"crash-", "leak-",           "timeout-",
                                         "oom-",   "minimized-from-", "clusterfuzz-testcase-"};
  const char *slash = strrchr(path, '/');
  const char *name = slash != NULL ? slash + 1 : path;
  for (size_t i = 0; i < RF_COUNT(prefixes) && loaded->is_raw; i++) {
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return true;
  }
  return false;
}

// A raw input's schedule names places in the code, which move from build to build. Its scenario
// does not, so other schedules of that are tried before an artifact is said to pass.
static const rf_record *run_raw(replaying *file) {
  rf_runner *runner = file->runner;
  const rf_record *record = rf_run_raw(runner, file->loaded->bytes, file->loaded->size,
                                       file->loaded->parsed.max_delay_ms);
  bool passed = record->state == RF_RECORD_FINISHED && record->finding_count == 0;
  if (!passed || runner->launch.target->is_parser || !is_artifact(file->path, file->loaded))
    return record;
  const rf_tally *tally = &runner->child.shared->tally;
  uint64_t before = tally->runs;
  rf_case scenario = rf_case_from_record(record, NULL);
  record = rf_run_scenario(runner, &scenario, RF_JOB_SEEDS, ARTIFACT_SCHEDULES);
  rf_case_free(&scenario);
  file->result->runs += tally->runs - before;
  return record;
}

static void replay_raw(replaying *file) {
  rf_runner *runner = file->runner;
  runner->job->trace = false;
  runner->job->backend = backend_or(file, RF_BACKEND_FIBERS);
  for (bool again = true; again; runner->job->backend = RF_BACKEND_THREADS) {
    const rf_record *record =
        file->loaded->is_raw ? run_raw(file) : rf_run_case(runner, &file->loaded->parsed);
    file->result->runs++;
    if (record->state == RF_RECORD_UNJUDGED) RF_SET_TEXT(file->result->unjudged, record->reason);
    if (record->finding_count == 0) return;
    again = settle(file, rf_gravest_form(record, &record->findings[0])) == RF_ONLY_ON_FIBERS;
  }
}

// The case's own finding if the run has it, or else its first, or NULL.
static const rf_finding *finding_for(const rf_runner *runner, const rf_case *replayed) {
  const rf_record *record = &runner->child.shared->record;
  const rf_finding *own = replayed->rule[0] != '\0' ? rf_find_again(runner, replayed) : NULL;
  if (own != NULL || record->finding_count == 0) return own;
  return rf_gravest_form(record, &record->findings[0]);
}

static uint64_t runs_or(const replaying *file, uint64_t usual) {
  uint64_t runs = file->replayer->options->runs;
  return runs != RF_NO_RUN_LIMIT ? runs : usual;
}

// A second try is past any lazy set-up that only this scenario reaches.
static const rf_record *follow_schedule(rf_runner *runner, const rf_case *replayed) {
  bool is_race = strcmp(replayed->rule, "data-race") == 0 && runner->launch.sanitizer == RF_THREAD;
  for (int tries = is_race ? RF_RACE_REPLAYS : 2;; tries--) {
    const rf_record *record = rf_run_case(runner, replayed);
    bool is_clean = record->state == RF_RECORD_FINISHED && record->finding_count == 0;
    if (tries == 1 || !is_clean || (!is_race && rf_divergence(record, replayed) == 0))
      return record;
  }
}

static const rf_record *run_case(replaying *file) {
  rf_runner *runner = file->runner;
  const rf_case *replayed = &file->loaded->parsed;
  const rf_tally *tally = &runner->child.shared->tally;
  uint64_t before = tally->runs;
  runner->job->trace = true;
  runner->job->backend = backend_or(file, RF_BACKEND_THREADS);
  const rf_record *record = replayed->scheduled ? follow_schedule(runner, replayed)
                                                : rf_run_scenario(runner, replayed, RF_JOB_STRESS,
                                                                  runs_or(file, FREE_RUNS));
  file->result->runs += tally->runs - before;
  return record;
}

static void note_mismatches(replaying *file) {
  json_t *phrases = rf_mismatches(file->runner, &file->loaded->parsed);
  size_t count = json_array_size(phrases);
  file->mismatches = rf_format("%s", "");
  for (size_t i = 0; i < count; i++) {
    char *longer =
        rf_format("%s%s%s%s", file->mismatches, i == 0 ? "Mismatch: " : "; ",
                  json_string_value(json_array_get(phrases, i)), i + 1 < count ? "" : ".");
    free(file->mismatches);
    file->mismatches = longer;
  }
  if (count > 0) rf_json_set(&file->result->more, "mismatches", json_incref(phrases));
  json_decref(phrases);
}

static const rf_finding *recover(replaying *file) {
  const rf_replayer *replayer = file->replayer;
  const rf_case *replayed = &file->loaded->parsed;
  bool is_shown = !replayer->options->no_shrink && replayer->shrunk_stem == NULL;
  rf_recovery recovery = rf_recover(file->runner, replayed, replayer->options, is_shown);
  file->was_reanchored = recovery.finding != NULL && recovery.searched == 0;
  file->searched = recovery.searched;
  file->result->runs += recovery.anchor_runs + recovery.searched;
  RF_SET_TEXT(file->result->unjudged, recovery.unjudged);
  rf_json_set(&file->result->more, "searched", json_integer((json_int_t)file->searched));
  return file->was_reanchored ? finding_for(file->runner, replayed) : recovery.finding;
}

static char *describe_outcome(const replaying *file, const rf_case *found) {
  const char *verb = verb_for(file, found);
  if (file->searched > 0) {
    return rf_format("%s in schedule %" PRIu64 " of a search", verb, file->searched);
  }
  if (file->was_reanchored) return rf_format("%s at its anchors", verb);
  if (file->diverged_at != 0) return rf_format("%s", verb);
  return found->has_hash ? rf_format("%s exactly, events %016" PRIx64, verb, found->hash)
                         : rf_format("%s on free-running threads", verb);
}

static char *describe_origin(const replaying *file, const rf_case *found) {
  char *outcome = describe_outcome(file, found);
  if (file->diverged_at == 0) return outcome;
  char *origin = rf_format("diverged at step %u, %s", file->diverged_at, outcome);
  free(outcome);
  return origin;
}

static void report_failure(replaying *file, const rf_finding *finding) {
  note_failure(file, finding);
  const rf_case *found = &file->replayer->failure;
  rf_reported *reported = rf_result_add(file->result, found, file->result->runs, 0);
  reported->case_path = rf_format("%s", file->path);
  char *origin = describe_origin(file, found);
  char *note =
      rf_format("Case: %s%s%s%s", file->path, file->mismatches[0] ? "\n" : "", file->mismatches,
                file->diverged_at != 0 || file->was_reanchored || file->searched > 0
                    ? "\n`riffle shrink` saves a case that fits."
                    : "");
  const rf_showing showing = {.target = found->target,
                              .origin = origin,
                              .note = note,
                              .child = &file->runner->child,
                              .finding = finding};
  rf_show(&showing, file->replayer->options, reported);
  free(origin);
  free(note);
  rf_child_kill(&file->runner->child);
}

static bool should_have_failed(const replaying *file) {
  const rf_case *replayed = &file->loaded->parsed;
  const rf_shared *shared = file->runner->child.shared;
  return !shared->record.gave_up && replayed->rule[0] != '\0' && replayed->build[0] != '\0' &&
         strtoull(replayed->build, NULL, 16) == shared->identity.build &&
         rf_filter_wants(&shared->job.filter, replayed->rule) && shared->record.passed_over == 0;
}

// A pass is no evidence if the case's own run could not be made.
static void doubt_pass(const replaying *file, char doubt[RF_MESSAGE_SIZE]) {
  const rf_case *replayed = &file->loaded->parsed;
  char *lost = rf_first_lost_draw(&file->runner->child.shared->record, replayed);
  if (lost != NULL) {
    snprintf(doubt, RF_MESSAGE_SIZE,
             "%s, so the case's scenario was not run: edit the case to suit the test, or fuzz for "
             "a new one",
             lost);
  } else if (should_have_failed(file)) {
    snprintf(doubt, RF_MESSAGE_SIZE,
             "the case does not break %s, though this very build recorded it (if you have edited "
             "the case, remove its \"build\" line)",
             replayed->rule);
  }
  free(lost);
}

static void report_pass(const replaying *file) {
  rf_result *result = file->result;
  rf_say("%spass%s %s: ", rf_paint(RF_GREEN), rf_paint(RF_PLAIN), file->path);
  if (file->diverged_at != 0) {
    set_verdict(result, "diverged");
    rf_say("diverged at step %u and not reproduced in %" PRIu64 " schedule%s", file->diverged_at,
           file->searched, rf_plural(file->searched));
  } else if (file->loaded->parsed.scheduled) {
    rf_say("passed exactly");
    if (file->searched > 0) {
      rf_say(" and not reproduced in %" PRIu64 " schedule%s", file->searched,
             rf_plural(file->searched));
    }
  } else {
    rf_say("not reproduced in %" PRIu64 " run%s on free-running threads", result->runs,
           rf_plural(result->runs));
  }
  if (result->gave_up > 0) rf_say("; its own run gave up after a long delay");
  if (result->passed_over > 0)
    rf_say("; passed over %" PRIu64 " of other rules", result->passed_over);
  rf_say("\n");
  rf_say_wrapped(file->mismatches);
}

static void replay_case(replaying *file) {
  const rf_case *replayed = &file->loaded->parsed;
  rf_result *result = file->result;
  const rf_record *record = run_case(file);
  RF_SET_TEXT(result->subject, file->runner->child.shared->identity.subject);
  const rf_finding *finding = finding_for(file->runner, replayed);
  if (finding == NULL && record->state == RF_RECORD_UNJUDGED) {
    RF_SET_TEXT(result->unjudged, record->reason);
    return;
  }
  note_mismatches(file);
  file->diverged_at = rf_divergence(record, replayed);
  if (finding != NULL && file->diverged_at > finding->mark.step) file->diverged_at = 0;
  if (file->diverged_at != 0) {
    rf_json_set(&result->more, "diverged_at", json_integer(file->diverged_at));
    rf_json_set(&result->more, "searched", json_integer(0));
  }
  char doubt[RF_MESSAGE_SIZE] = "";
  if (finding == NULL) {
    doubt_pass(file, doubt);
    result->passed_over = record->passed_over;
    result->gave_up = record->gave_up;
    bool once_failed =
        replayed->rule[0] != '\0' && rf_filter_wants(&file->runner->job->filter, replayed->rule);
    if (file->diverged_at != 0 || (replayed->scheduled && once_failed && record->log.steps > 0))
      finding = recover(file);
  }
  if (finding == NULL) {
    if (doubt[0] != '\0') RF_SET_TEXT(result->unjudged, doubt);
    if (result->unjudged[0] == '\0') report_pass(file);
  } else if (file->replayer->shrunk_stem == NULL) {
    report_failure(file, finding);
  } else if (settle(file, finding) == RF_ONLY_ON_FIBERS) {
    RF_SET_TEXT(result->unjudged, "it fails on fibers, but not on real threads");
  }
  free(file->mismatches);
}

static unsigned sanitizers_for(const rf_options *options, const rf_loaded *loaded,
                               const rf_target *target) {
  rf_sanitizer own = RF_ADDRESS;
  if (options->sanitizers == 0 && rf_sanitizer_parse(loaded->parsed.sanitizer, &own)) {
    return 1U << own;
  }
  return rf_sanitizers_for(options, target);
}

void rf_replay(rf_replayer *replayer, const char *path, const rf_loaded *as_read,
               const rf_target *target, rf_result *result) {
  double started_s = rf_now_s();
  rf_loaded as_asked = *as_read;
  const rf_loaded *loaded = &as_asked;
  if (replayer->options->max_delay_ms != 0) {
    as_asked.parsed.max_delay_ms = replayer->options->max_delay_ms;
  }
  *result = (rf_result){0};
  RF_SET_TEXT(result->target, target->name);
  rf_json_set(&result->more, "file", rf_json_text(path));
  set_verdict(result, "passed");
  for (unsigned left = sanitizers_for(replayer->options, loaded, target);
       left != 0 && result->finding_count == 0 && result->unjudged[0] == '\0'; left &= left - 1) {
    replaying file = {.replayer = replayer,
                      .path = path,
                      .loaded = loaded,
                      .result = result,
                      .runner = runner_for(replayer, target, rf_first_sanitizer(left))};
    if (loaded->is_raw || loaded->is_mutant) {
      replay_raw(&file);
    } else {
      replay_case(&file);
    }
  }
  result->seconds = rf_now_s() - started_s;
  if (rf_result_exit(result) != RF_EXIT_UNJUDGED) return;
  set_verdict(result, "unjudged");
  rf_complain("could not judge %s: %s", path, result->unjudged);
}
