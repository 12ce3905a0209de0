#include "supervisor/search/settle.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/search/case_file.h"
#include "supervisor/search/confirm.h"
#include "supervisor/search/finder.h"
#include "supervisor/search/kept_files.h"
#include "supervisor/search/mismatch.h"
#include "supervisor/search/show.h"

enum { SCHEDULE_EFFORT = 8, SCHEDULE_S = 120, REPEATS_WHEN_RARE = 20 };

// A finding on its way to a file.
typedef struct {
  rf_executor *executor;
  const rf_sighting *sighting;
  const rf_output *output;
  rf_witness original;
  char *draft_path;  // the original, on disk in case riffle is killed meanwhile; or NULL
  rf_witness best;
  uint32_t first_steps;
  bool changed;       // `best` is not the original
  uint64_t searched;  // schedules, for a failure on free-running threads
  char unjudged[RF_MESSAGE_SIZE];
} settling;

static void replace_best(settling *work, rf_witness better, bool changed) {
  rf_witness_free(&work->best);
  work->best = better;
  work->changed = changed;
}

static void measure_original(settling *work) {
  rf_witness *original = &work->original;
  rf_say("run %" PRIu64 " broke %s; repeating and shrinking it\n", work->sighting->run,
         original->found.rule);
  rf_measure(work->executor, original, work->executor->repeats);
  if (original->failures > 0) return;
  uint32_t passes = original->repeats;
  rf_measure(work->executor, original, REPEATS_WHEN_RARE);
  original->repeats += passes;
}

static rf_settlement dismiss(const settling *work, rf_outcome *outcome) {
  if (rf_interrupted()) {
    rf_outcome_leave_unjudged(
        outcome, "it was interrupted before a doubtful finding could be repeated", NULL);
    return RF_NOT_REPRODUCIBLE;
  }
  rf_say("note: it did not in %u repeats, and a busy machine could explain it: dismissed\n",
         work->original.repeats);
  outcome->dismissed++;
  return RF_DISMISSED;
}

static void find_schedule(settling *work) {
  const rf_case *original = &work->original.found;
  rf_progress("%s: searching for a schedule that breaks %s", original->target, original->rule);
  RF_SCOPED_BY(rf_finder_close) rf_finder finder;
  rf_finder_open(&finder, work->executor, SCHEDULE_EFFORT, SCHEDULE_S);
  rf_finder_seek(&finder, original);
  // What a watchdog calls a hang, the scheduler can tell apart.
  if (rf_rule_is(original->rule, RF_WAITED_OUT)) {
    finder.rule[0] = '\0';
    finder.filter = rf_filter_of_trait(RF_LOOKS_LIKE_HANG);
  }
  rf_witness found;
  if (rf_finder_scenario(&finder, original, &found)) replace_best(work, found, true);
  work->searched = finder.runs;
}

static void improve(settling *work) {
  const rf_case *original = &work->original.found;
  RF_SCOPED char *stem =
      work->sighting->stem != NULL ? NULL : rf_case_stem(original, work->output->folder);
  if (stem != NULL) work->draft_path = rf_save_original(original, stem);
  if (!original->scheduled && work->executor->chooses_schedules) find_schedule(work);
  work->first_steps = work->best.steps;
  work->changed |= rf_shrink_witness(work->executor, work->sighting->shrink_s, &work->best);
}

// A smaller case that seldom fails is a worse one.
static bool best_holds(settling *work) {
  if (work->best.found.scheduled) return rf_confirm(work->executor, &work->best, work->unjudged);
  rf_measure(work->executor, &work->best, work->original.repeats);
  return 2 * work->best.failures >= work->original.failures;
}

// The best case if it holds, or else the original. False if neither is confirmed.
static bool confirm_either(settling *work) {
  if (work->changed && !rf_interrupted() && best_holds(work)) return true;
  replace_best(work, rf_witness_copy(&work->original), false);
  return work->best.found.scheduled && !rf_interrupted() && best_holds(work);
}

// The original goes beside the case, under its name. The draft is spare once both are safe.
static void save(settling *work, rf_reported *reported) {
  const rf_case *best = &work->best.found;
  reported->case_path = work->sighting->stem != NULL ? rf_save_case_as(best, work->sighting->stem)
                                                     : rf_save_case(best, work->output->folder);
  if (reported->case_path == NULL) return;
  reported->replay = rf_command_to_replay(work->executor, reported->case_path);
  if (work->draft_path == NULL) return;
  RF_SCOPED char *stem = rf_without_extension(reported->case_path);
  RF_SCOPED char *kept = work->changed ? rf_save_original(&work->original.found, stem) : NULL;
  if (kept != NULL) rf_json_set(&reported->more, "original", rf_json_text(kept));
  if (!work->changed || (kept != NULL && strcmp(kept, work->draft_path) != 0)) {
    unlink(work->draft_path);
  }
}

static uint32_t count_own_draws(const rf_case *counted) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < counted->draw_count; i++) count += rf_is_own_draw(&counted->draws[i]);
  return count;
}

static uint32_t count_faults(const rf_case *counted) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < counted->decision_count; i++)
    count += rf_decision_is_fault(&counted->decisions[i]);
  return count;
}

static uint32_t count_preemptions(const rf_case *counted) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < counted->decision_count; i++) {
    const rf_decision *decision = &counted->decisions[i];
    count += decision->kind != RF_DECIDE_CHOICE && rf_decision_is_unfair(decision);
  }
  return count;
}

// The first measure by which it is smaller, or nothing.
static char *describe_gain(const settling *work) {
  const rf_case *original = &work->original.found;
  const rf_case *best = &work->best.found;
  const struct {
    const char *unit;
    uint32_t before, after;
  } sizes[] = {{"bytes", original->input_size, best->input_size},
               {"faults", count_faults(original), count_faults(best)},
               {"steps", work->first_steps, work->best.steps},
               {"preemptions", count_preemptions(original), count_preemptions(best)},
               {"draws", count_own_draws(original), count_own_draws(best)}};
  for (size_t i = 0; i < RF_COUNT(sizes) && work->changed; i++) {
    if (sizes[i].after >= sizes[i].before) continue;
    return rf_format(", shrunk from %u %s to %u", sizes[i].before, sizes[i].unit, sizes[i].after);
  }
  return rf_format("%s", "");
}

static bool wants_a_schedule(const settling *work) {
  return !work->original.found.scheduled && work->executor->repeats == 0;
}

static char *describe_origin(const settling *work) {
  const rf_sighting *sighting = work->sighting;
  RF_SCOPED char *how =
      wants_a_schedule(work) ? rf_format(", on free-running threads") : describe_gain(work);
  return sighting->source != NULL ? rf_format("from %s%s", sighting->source, how)
                                  : rf_format("run %" PRIu64 "%s", sighting->run, how);
}

static char *describe_search(const settling *work) {
  if (!wants_a_schedule(work)) return NULL;
  if (work->changed) {
    return rf_format("The scheduler broke %s too, so the case below replays exactly.",
                     work->best.found.rule);
  }
  char *why = work->searched == 0
                  ? rf_format("No schedule was searched for")
                  : rf_format("The scheduler did not reproduce it in %" PRIu64 " schedules",
                              work->searched);
  rf_append(
      &why,
      ". The case holds the scenario and the events seen, and replay reruns it on real threads.");
  return why;
}

// Unless it is confirmed, it is shown as it was first seen.
static void report(settling *work, bool is_confirmed, rf_outcome *outcome) {
  const rf_sighting *sighting = work->sighting;
  const rf_case *original = &work->original.found;
  rf_case named = work->best.found;
  if (!rf_rules_share_name(named.rule, original->rule)) RF_SET_TEXT(named.rule, original->rule);
  // Later sightings are compared with this one, and a search's reports may have shorter stacks.
  if (original->place.line[0] != '\0') named.place = original->place;
  rf_reported *reported = rf_outcome_add(outcome, &named, sighting->run, sighting->seconds);
  save(work, reported);
  if (is_confirmed && named.scheduled) {
    rf_json_set(&reported->more, "steps", json_integer(work->best.steps));
    rf_json_set(&reported->more, "preemptions", json_integer(count_preemptions(&named)));
  }
  rf_witness shown = is_confirmed ? work->best : work->original;
  if (!is_confirmed && shown.account.report == NULL) shown.account = sighting->witness->account;
  rf_keep_files(&shown.account.files, reported);
  RF_SCOPED char *origin = describe_origin(work);
  RF_SCOPED char *note = describe_search(work);
  rf_show(&shown, origin, note, work->output, reported);
}

static void give_up_on(const settling *work, rf_outcome *outcome) {
  RF_SCOPED char *path = rf_save_case(&work->original.found, work->output->folder);
  snprintf(outcome->unjudged, sizeof outcome->unjudged,
           "a run broke %s, but its choices do not break it again (%.200s): the subject is not "
           "deterministic, or depends on earlier runs or on freed memory",
           work->original.found.rule, path != NULL ? path : "not saved");
}

// If not, the shortcut is not to blame, and the finding must not be dropped.
static bool recurs_by_shortcut(const settling *work) {
  const rf_case *original = &work->original.found;
  RF_SCOPED_BY(rf_evidence_clear) rf_evidence evidence = {0};
  bool recurs = !work->executor->takes_shortcuts;  // they are distrusted already
  for (int tries = rf_tries_to_show(original); tries > 0 && !recurs; tries--) {
    rf_execute(work->executor, original, (rf_order){.kind = RF_FOLLOW}, &evidence);
    recurs = rf_same_witness(&evidence, original) != NULL;
  }
  return recurs;
}

static rf_settlement conclude(settling *work, rf_outcome *outcome) {
  bool is_confirmed = confirm_either(work);
  const rf_witness *original = &work->original;
  if (is_confirmed || !original->found.scheduled || rf_interrupted() ||
      (rf_rule_is(original->found.rule, RF_MISSABLE) && !original->took_shortcut)) {
    report(work, is_confirmed, outcome);
    return RF_SETTLED;
  }
  if (work->draft_path != NULL) unlink(work->draft_path);
  if (work->unjudged[0] != '\0') {
    rf_outcome_leave_unjudged(outcome, work->unjudged, NULL);
  } else if (original->took_shortcut && recurs_by_shortcut(work)) {
    work->executor->takes_shortcuts = false;
    return RF_ONLY_BY_SHORTCUT;
  } else {
    give_up_on(work, outcome);
  }
  return RF_NOT_REPRODUCIBLE;
}

static rf_settlement settle(settling *work, rf_outcome *outcome) {
  if (work->executor->repeats > 0 && work->original.repeats == 0) measure_original(work);
  if (work->original.is_doubtful && work->original.failures == 0) return dismiss(work, outcome);
  work->best = rf_witness_copy(&work->original);
  if (!work->output->no_shrink && !rf_interrupted()) improve(work);
  return conclude(work, outcome);
}

rf_settlement rf_settle(rf_executor *executor, const rf_sighting *sighting, const rf_output *output,
                        rf_outcome *outcome) {
  settling work = {.executor = executor,
                   .sighting = sighting,
                   .output = output,
                   .original = rf_witness_copy(sighting->witness)};
  executor->calls->restart(executor);
  rf_settlement settlement = settle(&work, outcome);
  executor->calls->restart(executor);
  rf_witness_free(&work.original);
  rf_witness_free(&work.best);
  free(work.draft_path);
  return settlement;
}
