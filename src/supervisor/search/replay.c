#include "supervisor/search/replay.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "protocol/test.h"
#include "supervisor/search/confirm.h"
#include "supervisor/search/finder.h"
#include "supervisor/search/mismatch.h"
#include "supervisor/search/recover.h"
#include "supervisor/search/settle.h"
#include "supervisor/search/show.h"

enum { ARTIFACT_SCHEDULES = 2000, ARTIFACT_EFFORT = 1000, ARTIFACT_S = 60, FREE_RUNS = 2000 };

// One file in one build.
typedef struct {
  rf_replayer *replayer;
  rf_executor *executor;
  const rf_loaded *loaded;
  rf_outcome *outcome;
  rf_evidence evidence;  // of the file's own run
  rf_recovery recovery;  // of the search, if that passed
  char *mismatches;      // as a sentence, or NULL
} replaying;

static void set_verdict(rf_outcome *outcome, const char *verdict) {
  rf_json_set(&outcome->more, "verdict", json_string(verdict));
}

static const char *verb_for(const replaying *file, const rf_case *found) {
  return rf_is_same_finding(&file->loaded->parsed, found) ? "reproduced" : "failed";
}

static void note_failure(replaying *file, const rf_case *found) {
  rf_case_free(&file->replayer->failure);
  file->replayer->failure = rf_case_copy(found);
  set_verdict(file->outcome, verb_for(file, found));
}

static void execute(replaying *file, rf_order order) {
  rf_execute(file->executor, &file->loaded->parsed, order, &file->evidence);
  file->outcome->runs += file->evidence.runs;
  file->outcome->is_misused |= file->evidence.is_misused;
}

// Shrinks it and saves it as a new case.
static rf_settlement settle(replaying *file, const rf_witness *witness) {
  const rf_replayer *replayer = file->replayer;
  const rf_sighting sighting = {.witness = witness,
                                .run = file->outcome->runs,
                                .source = file->loaded->path,
                                .stem = replayer->shrunk_stem,
                                .shrink_s = replayer->budget->time_s};
  rf_settlement settlement = rf_settle(file->executor, &sighting, replayer->output, file->outcome);
  if (settlement == RF_SETTLED) note_failure(file, &witness->found);
  return settlement;
}

// A raw input's schedule names places in the code, which move from build to build. Its scenario
// does not, so other schedules of that are tried before an artifact is said to pass.
static const rf_witness *search_artifact(replaying *file) {
  RF_SCOPED_BY(rf_finder_close) rf_finder finder;
  rf_finder_open(&finder, file->executor, ARTIFACT_EFFORT, ARTIFACT_S);
  rf_witness *witness = &file->recovery.witness;
  rf_witness_free(witness);
  bool found = rf_finder_schedules(&finder, &file->evidence.ran, ARTIFACT_SCHEDULES, witness);
  if (!found) rf_outcome_leave_unjudged(file->outcome, finder.last.unjudged, NULL);
  file->outcome->runs += finder.runs;
  return found ? witness : NULL;
}

static void replay_input(replaying *file) {
  const rf_evidence *evidence = &file->evidence;
  const rf_witness *witness = NULL;
  do {
    execute(file, (rf_order){.kind = file->loaded->is_raw ? RF_DECODE : RF_FOLLOW});
    rf_outcome_leave_unjudged(file->outcome, evidence->unjudged, evidence->details);
    witness = rf_witness_for(evidence, &file->loaded->parsed);
    bool has_passed = witness == NULL && evidence->unjudged[0] == '\0' && !evidence->has_died;
    if (has_passed && file->loaded->is_artifact && file->executor->chooses_schedules) {
      witness = search_artifact(file);
    }
  } while (witness != NULL && settle(file, witness) == RF_ONLY_BY_SHORTCUT);
}

static void run_case(replaying *file) {
  const rf_case *replayed = &file->loaded->parsed;
  const rf_evidence *evidence = &file->evidence;
  if (!replayed->scheduled) {
    uint64_t runs = file->replayer->budget->runs;
    uint32_t repeats = file->executor->repeats;
    if (runs == RF_NO_RUN_LIMIT) runs = repeats > 0 ? repeats : FREE_RUNS;
    execute(file, (rf_order){.kind = RF_REPEAT, .manner = RF_TRACED, .runs = runs});
    return;
  }
  for (int tries = rf_tries_to_show(replayed); tries > 0; tries--) {
    execute(file, (rf_order){.kind = RF_FOLLOW, .manner = RF_TRACED});
    if (evidence->witness_count > 0 || evidence->has_died || evidence->unjudged[0] != '\0') return;
    if (evidence->diverged_at == 0 && !rf_rule_is(replayed->rule, RF_MISSABLE)) return;
  }
}

static void note_mismatches(replaying *file) {
  json_auto_t *phrases = rf_mismatches(&file->evidence.ran, &file->loaded->parsed);
  size_t count = json_array_size(phrases);
  for (size_t i = 0; i < count; i++) {
    rf_append(&file->mismatches, "%s%s%s", i == 0 ? "Mismatch: " : "; ",
              json_string_value(json_array_get(phrases, i)), i + 1 < count ? "" : ".");
  }
  if (count > 0) rf_json_set(&file->outcome->more, "mismatches", json_incref(phrases));
}

static const rf_witness *recover(replaying *file) {
  const rf_replayer *replayer = file->replayer;
  rf_recovery *recovery = &file->recovery;
  bool is_shown = !replayer->output->no_shrink && replayer->shrunk_stem == NULL;
  *recovery = rf_recover(file->executor, &file->loaded->parsed, replayer->budget->runs, is_shown);
  file->outcome->runs += recovery->anchor_runs + recovery->searched;
  rf_json_set(&file->outcome->more, "searched", json_integer((json_int_t)recovery->searched));
  return recovery->has_failed ? &recovery->witness : NULL;
}

static char *describe_outcome(const replaying *file, const rf_witness *witness) {
  const rf_case *found = &witness->found;
  const char *verb = verb_for(file, found);
  if (file->recovery.searched > 0) {
    return rf_format("%s in schedule %" PRIu64 " of a search", verb, file->recovery.searched);
  }
  if (file->recovery.has_failed) return rf_format("%s at its anchors", verb);
  if (file->evidence.diverged_at != 0 || witness->repeats > 0) return rf_format("%s", verb);
  return found->has_hash ? rf_format("%s exactly, events %016" PRIx64, verb, found->hash)
                         : rf_format("%s on free-running threads", verb);
}

static void report_failure(replaying *file, const rf_witness *witness) {
  const char *path = file->loaded->path;
  uint32_t diverged_at = file->evidence.diverged_at;
  note_failure(file, &witness->found);
  rf_reported *reported = rf_outcome_add(file->outcome, &witness->found, file->outcome->runs, 0);
  reported->case_path = rf_format("%s", path);
  if (witness->failures > 0) reported->hits = witness->failures;
  RF_SCOPED char *how = describe_outcome(file, witness);
  RF_SCOPED char *origin = rf_format("diverged at step %u, %s", diverged_at, how);
  RF_SCOPED char *note = rf_format("Case: %s", path);
  if (file->mismatches != NULL) rf_append(&note, "\n%s", file->mismatches);
  if (diverged_at != 0 || file->recovery.has_failed) {
    rf_append(&note, "\n`riffle shrink` saves a case that fits.");
  }
  rf_show(witness, diverged_at != 0 ? origin : how, note, file->replayer->output, reported);
  file->executor->calls->restart(file->executor);
}

static bool once_failed(const replaying *file) {
  const char *rule = file->loaded->parsed.rule;
  return rule[0] != '\0' && rf_filter_wants(file->executor->filter, rule);
}

static bool should_have_failed(const replaying *file) {
  const rf_evidence *evidence = &file->evidence;
  const char *build = file->loaded->parsed.build;
  return once_failed(file) && !evidence->gave_up && evidence->passed_over == 0 &&
         build[0] != '\0' && strtoull(build, NULL, 16) == strtoull(evidence->ran.build, NULL, 16);
}

// A pass is no evidence if the case's own run could not be made.
static void doubt_pass(const replaying *file) {
  const rf_case *replayed = &file->loaded->parsed;
  rf_outcome *outcome = file->outcome;
  RF_SCOPED char *lost = rf_first_lost_draw(&file->evidence.ran, replayed);
  if (lost != NULL) {
    snprintf(outcome->unjudged, sizeof outcome->unjudged,
             "%s, so the case's scenario was not run: edit the case to suit the test, or fuzz for "
             "a new one",
             lost);
  } else if (should_have_failed(file)) {
    snprintf(outcome->unjudged, sizeof outcome->unjudged,
             "the case does not break %s, though this very build recorded it (if you have edited "
             "the case, remove its \"build\" line)",
             replayed->rule);
  }
  rf_outcome_leave_unjudged(outcome, file->recovery.unjudged, NULL);
}

static void report_pass(const replaying *file) {
  rf_outcome *outcome = file->outcome;
  const rf_evidence *evidence = &file->evidence;
  uint64_t searched = file->recovery.searched;
  rf_say("%spass%s %s: ", rf_paint(RF_GREEN), rf_paint(RF_PLAIN), file->loaded->path);
  if (evidence->diverged_at != 0) {
    set_verdict(outcome, "diverged");
    rf_say("diverged at step %u", evidence->diverged_at);
  } else if (file->loaded->parsed.scheduled) {
    rf_say("passed exactly");
  } else if (file->executor->repeats > 0) {
    bool was_doubted = evidence->witness_count > 0;
    rf_say("failed %d of %" PRIu64 "%s", was_doubted, outcome->runs,
           was_doubted ? ", which a busy machine could explain" : "");
  } else {
    rf_say("not reproduced in %" PRIu64 " run%s on free-running threads", outcome->runs,
           rf_plural(outcome->runs));
  }
  if (evidence->diverged_at != 0 || searched > 0) {
    rf_say(" and not reproduced in %" PRIu64 " schedule%s", searched, rf_plural(searched));
  }
  if (outcome->gave_up > 0) rf_say("; its own run gave up after a long delay");
  if (evidence->delivered) rf_say("; its own run delivered the error");
  if (outcome->passed_over > 0) {
    rf_say("; passed over %" PRIu64 " of other rules", outcome->passed_over);
  }
  rf_say("\n");
  rf_say_wrapped(file->mismatches);
}

static void replay_case(replaying *file) {
  const rf_case *replayed = &file->loaded->parsed;
  rf_outcome *outcome = file->outcome;
  rf_evidence *evidence = &file->evidence;
  run_case(file);
  RF_SET_TEXT(outcome->subject, evidence->ran.subject);
  const rf_witness *witness = rf_witness_for(evidence, replayed);
  if (witness == NULL && (evidence->unjudged[0] != '\0' || outcome->runs == 0)) {
    rf_outcome_leave_unjudged(outcome, evidence->unjudged, evidence->details);
    rf_outcome_leave_unjudged(outcome, "nothing ran", NULL);
    return;
  }
  note_mismatches(file);
  if (witness != NULL && evidence->diverged_at > witness->steps) evidence->diverged_at = 0;
  if (evidence->diverged_at != 0) {
    rf_json_set(&outcome->more, "diverged_at", json_integer(evidence->diverged_at));
    rf_json_set(&outcome->more, "searched", json_integer(0));
  }
  if (witness == NULL) {
    outcome->passed_over = evidence->passed_over;
    outcome->gave_up = evidence->gave_up;
    bool may_have_moved = replayed->scheduled && once_failed(file) && evidence->steps > 0;
    if (evidence->diverged_at != 0 || may_have_moved) witness = recover(file);
  }
  if (witness == NULL) {
    doubt_pass(file);
    if (outcome->unjudged[0] == '\0') report_pass(file);
  } else if (file->replayer->shrunk_stem == NULL) {
    report_failure(file, witness);
  } else if (settle(file, witness) == RF_ONLY_BY_SHORTCUT) {
    RF_SET_TEXT(outcome->unjudged, "it fails on fibers, but not on real threads");
  }
}

void rf_replay(rf_replayer *replayer, const rf_builds *builds, const rf_loaded *loaded,
               rf_outcome *outcome) {
  double started_s = rf_now_s();
  *outcome = (rf_outcome){0};
  RF_SCOPED char *test = rf_test_of_case(&loaded->parsed);
  RF_SET_TEXT(outcome->target, test != NULL ? test : builds->items[0]->name);
  rf_json_set(&outcome->more, "file", rf_json_text(loaded->path));
  set_verdict(outcome, "passed");
  for (size_t i = 0; i < builds->count; i++) {
    replaying file = {
        .replayer = replayer, .executor = builds->items[i], .loaded = loaded, .outcome = outcome};
    bool had_shortcuts = file.executor->takes_shortcuts;
    (loaded->is_raw || loaded->is_mutant ? replay_input : replay_case)(&file);
    file.executor->takes_shortcuts = had_shortcuts;  // a verdict owes nothing to earlier files
    rf_evidence_clear(&file.evidence);
    rf_witness_free(&file.recovery.witness);
    free(file.mismatches);
    if (outcome->finding_count > 0 || outcome->unjudged[0] != '\0') break;
  }
  outcome->seconds = rf_now_s() - started_s;
  if (rf_outcome_exit(outcome) == RF_EXIT_UNJUDGED || outcome->is_misused) {
    set_verdict(outcome, "unjudged");
    rf_outcome_complain(outcome, loaded->path);
  }
  if (replayer->output->json) rf_json_print(rf_outcome_json(outcome), RF_JSON_DIGITS);
}
