#include "supervisor/search/settle.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/search/case_file.h"
#include "supervisor/search/probe.h"

enum { MOST_SEEN = 200, SCHEDULE_EFFORT = 8, SCHEDULE_S = 120 };

// A finding on its way to a file.
typedef struct {
  const rf_sighting *sighting;
  const rf_options *options;
  rf_case original;
  char *draft_path;  // the original, on disk in case riffle is killed meanwhile; or NULL
  rf_witness best;
  uint32_t first_steps;
  bool changed;       // `best` is not the original
  uint64_t searched;  // schedules, for a failure on free-running threads
  rf_runner runner;   // for the run that confirms it
} settling;

static bool is_race(const rf_case *found) {
  return strcmp(found->rule, "data-race") == 0;
}

const rf_finding *rf_confirm(rf_runner *runner, rf_case *found) {
  runner->job->backend = RF_BACKEND_THREADS;
  runner->job->trace = true;
  for (int tries = is_race(found) ? RF_RACE_REPLAYS : 2; tries > 0; tries--) {
    rf_run_case(runner, found);
    const rf_finding *again = rf_find_again(runner, found);
    if (again == NULL) continue;
    bool agrees = again->mark.hash == found->hash || is_race(found);
    rf_case_free(found);
    *found = rf_case_of(&runner->child, &runner->launch, again);
    if (!agrees) continue;
    rf_add_anchors(&runner->child, found);
    return again;
  }
  return NULL;
}

static void keep_seen(rf_case *found, const rf_sched_log *log, const rf_finding *finding) {
  uint32_t events = 0;
  for (const rf_trace_entry *entry = log->trace; entry < log->trace + log->trace_count; entry++) {
    if (entry->kind != RF_TRACE_EVENT || ++events > finding->mark.event_count) continue;
    if (events + MOST_SEEN <= finding->mark.event_count) continue;
    bool is_named = entry->thread < RF_MAX_THREADS && log->thread_names[entry->thread][0] != '\0';
    char *text = is_named ? rf_format("%s: %s", log->thread_names[entry->thread], entry->text)
                          : rf_format("thread-%u: %s", entry->thread, entry->text);
    rf_case_add_seen(found, text);
    free(text);
  }
}

static void replace_best(settling *work, rf_witness better) {
  rf_case_free(&work->best.found);
  work->best = better;
  work->changed = true;
}

// What a watchdog calls a hang, the scheduler can tell apart.
static void seek_same_failure(rf_probe *probe, const rf_case *found) {
  static const char *const hangs[] = {"deadlock", "livelock", "future-abandoned"};
  rf_probe_seek(probe, found);
  if (strcmp(found->rule, "hang") != 0) return;
  probe->rule[0] = '\0';
  probe->runner.job->filter.only.count = 0;
  for (size_t i = 0; i < RF_COUNT(hangs); i++) {
    rf_rule_list_add(&probe->runner.job->filter.only, hangs[i]);
  }
}

static void find_schedule(settling *work) {
  const rf_launch *launch = work->sighting->launch;
  rf_progress("%s: searching for a schedule that breaks %s", launch->target->name,
              work->original.rule);
  rf_probe probe;
  rf_probe_open(&probe, launch, RF_BACKEND_FIBERS, SCHEDULE_EFFORT, SCHEDULE_S);
  seek_same_failure(&probe, &work->original);
  rf_witness found;
  if (rf_probe_scenario(&probe, &work->original, &found)) replace_best(work, found);
  work->searched = rf_probe_runs(&probe);
  rf_probe_close(&probe);
}

static void improve(settling *work) {
  const rf_sighting *sighting = work->sighting;
  char *stem = sighting->stem != NULL ? NULL : rf_case_stem(&work->original, work->options->out);
  if (stem != NULL) work->draft_path = rf_save_original(&work->original, stem);
  free(stem);
  if (!work->original.scheduled && sighting->launch->target->can_fuzz) find_schedule(work);
  if (!work->best.found.scheduled) return;
  work->first_steps = work->best.steps;
  // A replay is on real threads by habit, but a search only by need.
  bool was_replayed = sighting->stem != NULL && !work->options->has_backend;
  rf_backend_kind backend = was_replayed ? RF_BACKEND_FIBERS : sighting->child->shared->job.backend;
  double time_s = sighting->stem != NULL ? work->options->time_s : -1;
  work->changed |= rf_shrink_witness(sighting->launch, backend, time_s, &work->best);
}

// The best case if real threads agree with it, or else the original.
static const rf_finding *confirm_either(settling *work) {
  const rf_finding *confirmed = NULL;
  if (work->changed && !rf_interrupted()) confirmed = rf_confirm(&work->runner, &work->best.found);
  if (confirmed != NULL) return confirmed;
  if (work->changed) rf_child_kill(&work->runner.child);
  replace_best(work, (rf_witness){.found = rf_case_copy(&work->original)});
  work->changed = false;
  if (!work->original.scheduled || rf_interrupted()) return NULL;
  return rf_confirm(&work->runner, &work->best.found);
}

// The original goes beside the case, under its name. The draft is spare once both are safe.
static void save(settling *work, rf_reported *reported) {
  const rf_sighting *sighting = work->sighting;
  reported->case_path = sighting->stem != NULL
                            ? rf_save_case_as(&work->best.found, sighting->stem)
                            : rf_save_case(&work->best.found, work->options->out);
  if (reported->case_path == NULL) return;
  reported->replay = rf_command_to_replay(sighting->launch->target, reported->case_path);
  if (work->draft_path == NULL) return;
  char *stem = rf_without_extension(reported->case_path);
  char *kept = work->changed ? rf_save_original(&work->original, stem) : NULL;
  if (kept != NULL) rf_json_set(&reported->more, "original", rf_json_text(kept));
  if (!work->changed || (kept != NULL && strcmp(kept, work->draft_path) != 0)) {
    unlink(work->draft_path);
  }
  free(kept);
  free(stem);
}

// The first measure by which it is smaller, or nothing.
static char *describe_gain(const settling *work) {
  const rf_case *best = &work->best.found;
  const struct {
    const char *unit;
    uint32_t before, after;
  } sizes[] = {
      {"bytes", work->original.input_size, best->input_size},
      {"steps", work->first_steps, work->best.steps},
      {"preemptions", rf_count_unfair(&work->original), rf_count_unfair(best)},
      {"draws", work->runner.launch.target->program != NULL ? 0 : work->original.draw_count,
       best->draw_count}};
  for (size_t i = 0; i < RF_COUNT(sizes) && work->changed; i++) {
    if (sizes[i].after >= sizes[i].before) continue;
    return rf_format(", shrunk from %u %s to %u", sizes[i].before, sizes[i].unit, sizes[i].after);
  }
  return rf_format("%s", "");
}

static char *describe_origin(const settling *work) {
  const rf_sighting *sighting = work->sighting;
  char *how =
      work->original.scheduled ? describe_gain(work) : rf_format(", on free-running threads");
  char *origin = sighting->source != NULL ? rf_format("from %s%s", sighting->source, how)
                                          : rf_format("run %" PRIu64 "%s", sighting->run, how);
  free(how);
  return origin;
}

static char *describe_search(const settling *work) {
  if (work->original.scheduled) return NULL;
  if (work->changed) {
    return rf_format("The scheduler broke %s too, so the case below replays exactly.",
                     work->best.found.rule);
  }
  char *why = work->searched == 0
                  ? rf_format("No schedule was searched for")
                  : rf_format("The scheduler did not reproduce it in %" PRIu64 " schedules",
                              work->searched);
  char *note = rf_format(
      "%s. The case holds the scenario and the events seen, and replay reruns it on real threads.",
      why);
  free(why);
  return note;
}

// `confirmed` is in the runner's record. Without it, the sighting is shown as it was.
static void report(settling *work, const rf_finding *confirmed, rf_result *result) {
  const rf_sighting *sighting = work->sighting;
  rf_case named = work->best.found;
  if (!rf_rules_share_name(named.rule, work->original.rule)) {
    RF_SET_TEXT(named.rule, work->original.rule);
  }
  // Later sightings are compared with this one, and a search's reports may have shorter stacks.
  if (work->original.place.line[0] != '\0') named.place = work->original.place;
  rf_reported *reported = rf_result_add(result, &named, sighting->run, sighting->seconds);
  save(work, reported);
  if (confirmed != NULL) {
    rf_json_set(&reported->more, "steps", json_integer(confirmed->mark.step));
    rf_json_set(&reported->more, "preemptions", json_integer(rf_count_unfair(&named)));
  }
  char *origin = describe_origin(work);
  char *note = describe_search(work);
  const rf_showing showing = {.target = named.target,
                              .origin = origin,
                              .note = note,
                              .child = confirmed != NULL ? &work->runner.child : sighting->child,
                              .finding = confirmed != NULL ? confirmed : sighting->finding};
  rf_show(&showing, work->options, reported);
  free(origin);
  free(note);
}

static rf_settlement give_up_on(const settling *work, rf_result *result) {
  char *path = rf_save_case(&work->original, work->options->out);
  snprintf(result->unjudged, sizeof result->unjudged,
           "a run broke %s, but its choices do not break it again (%.200s): the subject is not "
           "deterministic, or depends on earlier runs or on freed memory",
           work->original.rule, path != NULL ? path : "not saved");
  free(path);
  return RF_NOT_REPRODUCIBLE;
}

// In a new process. If not, fibers are not to blame, and the finding must not be dropped.
static bool recurs_on_fibers(settling *work) {
  rf_child_kill(&work->runner.child);
  work->runner.job->backend = RF_BACKEND_FIBERS;
  for (int tries = is_race(&work->original) ? RF_RACE_REPLAYS : 1; tries > 0; tries--) {
    const rf_record *record = rf_run_case(&work->runner, &work->original);
    if (rf_record_find(record, work->original.rule) != NULL) return true;
  }
  return false;
}

static rf_settlement conclude(settling *work, rf_result *result) {
  const rf_finding *confirmed = confirm_either(work);
  const rf_record *replay = &work->runner.child.shared->record;
  const rf_job *job = &work->sighting->child->shared->job;
  bool on_fibers = RF_HAVE_FIBERS && job->backend == RF_BACKEND_FIBERS;
  if (confirmed != NULL || !work->original.scheduled || rf_interrupted() ||
      (is_race(&work->original) && !on_fibers)) {
    report(work, confirmed, result);
    return RF_SETTLED;
  }
  if (work->draft_path != NULL) unlink(work->draft_path);
  if (replay->state != RF_RECORD_UNJUDGED) {
    return on_fibers && recurs_on_fibers(work) ? RF_ONLY_ON_FIBERS : give_up_on(work, result);
  }
  RF_SET_TEXT(result->unjudged, replay->reason);
  return RF_NOT_REPRODUCIBLE;
}

rf_settlement rf_settle(const rf_sighting *sighting, const rf_options *options, rf_result *result) {
  settling work = {.sighting = sighting,
                   .options = options,
                   .original = rf_case_of(sighting->child, sighting->launch, sighting->finding)};
  if (!work.original.scheduled) {
    keep_seen(&work.original, &sighting->child->shared->record.log, sighting->finding);
  }
  work.best = (rf_witness){rf_case_copy(&work.original), sighting->finding->mark.step};
  if (!options->no_shrink && !rf_interrupted()) improve(&work);
  rf_runner_open_like(&work.runner, sighting->launch, true);
  rf_settlement settlement = conclude(&work, result);
  rf_runner_close(&work.runner);
  rf_case_free(&work.original);
  rf_case_free(&work.best.found);
  free(work.draft_path);
  return settlement;
}
