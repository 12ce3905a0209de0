#include "supervisor/process/campaign.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/growth.h"
#include "supervisor/process/idle.h"
#include "supervisor/process/libfuzzer.h"
#include "supervisor/process/testimony.h"

struct rf_campaign {
  rf_executor *executor;
  rf_launch launch;
  const rf_worker_settings *settings;
  rf_child *children;
  uint32_t stopped;  // of them, at the end
  double started_s, deadline_s, cut_off_s, give_up_s;
  uint64_t earlier_runs, earlier_steps;  // in the tallies of workers that had waited
  rf_child *heard;                       // whose run is the evidence, or NULL
  rf_evidence evidence;
  rf_runner locator;
  double searched_s;  // less the time spent on findings
};

static uint64_t own_runs(const rf_campaign *search) {
  uint64_t runs = 0;
  for (uint32_t i = 0; i < search->settings->jobs; i++) {
    runs += search->children[i].shared->tally.runs;
  }
  return runs - search->earlier_runs;
}

static void submit(rf_campaign *search, rf_child *child) {
  const rf_job *job = &child->shared->job;
  rf_launch launch = search->launch;
  RF_SCOPED_BY(rf_free_list) char **arguments =
      job->kind == RF_JOB_FUZZ && child->pid == 0
          ? rf_libfuzzer_arguments(launch.target, search->settings, job->seed)
          : NULL;
  launch.arguments = arguments;
  rf_child_submit(child, &launch);
}

static void move_to_threads(rf_campaign *search, rf_child *child, rf_outcome *outcome,
                            const char *reason) {
  if (!outcome->left_shortcuts) {
    rf_say("%s: %s; carrying on with real threads\n", outcome->target, reason);
  }
  outcome->left_shortcuts = true;
  search->executor->takes_shortcuts = false;
  rf_child_kill(child);
  child->shared->job.backend = RF_BACKEND_THREADS;
  // What fibers explored no longer counts.
  if (child->shared->job.kind == RF_JOB_EXPLORE) {
    memset(&child->shared->exploration, 0, sizeof child->shared->exploration);
    child->shared->tally.explored = (rf_explored){.workers = 1};
  }
  child->shared->job.run_limit += child->shared->job.run_limit != RF_NO_RUN_LIMIT;
}

// The worker then counts such findings itself. One with no origin has none that a worker can know:
// its place comes of a report, or of another run.
static void make_known(rf_job *job, const rf_finding *finding, uint32_t reported_as) {
  bool is_placed = rf_rule_named(finding->rule)->placing != RF_UNPLACED;
  if (job->known_count == RF_MAX_KNOWN_FINDINGS || (is_placed && finding->origin == 0)) return;
  for (const rf_known_finding *known = job->known; known < job->known + job->known_count; known++) {
    if (known->origin == finding->origin && strcmp(known->rule, finding->rule) == 0) return;
  }
  rf_known_finding *added = &job->known[job->known_count++];
  *added = (rf_known_finding){.origin = finding->origin, .reported_as = reported_as};
  RF_SET_TEXT(added->rule, finding->rule);
}

// libFuzzer would start over on the same corpus, and perhaps die on the same input for ever. So the
// worker that follows a dead one draws its inputs from the seed.
static void prepare_successor(rf_job *job, const rf_record *record) {
  if (job->kind == RF_JOB_FUZZ) job->kind = RF_JOB_SEEDS;
  if (record->warming_up) job->skip_warm_up = true;
}

static void note_missing_decoder(const rf_sched_log *log, rf_outcome *outcome) {
  if (!log->lacks_decoder || json_object_get(outcome->more, "no_stale_loads") != NULL) return;
  rf_say("%s: no load is stale, since that needs x86-64 and a riffle that was built with Zydis\n",
         outcome->target);
  rf_json_set(&outcome->more, "no_stale_loads", json_true());
}

static const rf_evidence *hear(rf_campaign *search, rf_child *child, rf_outcome *outcome) {
  const rf_shared *shared = child->shared;
  rf_evidence *evidence = &search->evidence;
  search->heard = child;
  if (outcome->subject[0] == '\0' && shared->identity.subject[0] != '\0') {
    RF_SET_TEXT(outcome->subject, shared->identity.subject);
    if (!rf_is_test(&shared->job.terms.test)) rf_say("%s: %s\n", outcome->target, outcome->subject);
  }
  note_missing_decoder(&shared->record.log, outcome);
  if (shared->record.state == RF_RECORD_NEEDS_THREADS) return evidence;
  RF_SCOPED_BY(rf_runner_close) rf_runner spare = {0};
  const rf_child *speaker = rf_best_witness(child, &search->launch, &spare);
  // `follow_up` goes by these.
  memmove(child->shared->record.findings, speaker->shared->record.findings,
          sizeof shared->record.findings);
  rf_runner *locator = search->settings->no_places ? NULL : &search->locator;
  rf_take_testimony(speaker, &search->launch, locator, evidence);
  evidence->runs = outcome->runs + own_runs(search);
  for (uint32_t i = 0; i < evidence->witness_count && !search->settings->no_places; i++) {
    rf_witness *witness = &evidence->witnesses[i];
    if (rf_outcome_knows(outcome, witness->found.rule, &witness->found.place)) continue;
    rf_add_account(speaker, &speaker->shared->record.findings[i], witness);
  }
  return evidence;
}

// Once the search has dealt with a child's evidence.
static void follow_up(rf_campaign *search, rf_child *child, rf_outcome *outcome, bool is_ending) {
  rf_shared *shared = child->shared;
  const rf_record *record = &shared->record;
  for (uint32_t i = 0; i < search->evidence.witness_count; i++) {
    const rf_case *found = &search->evidence.witnesses[i].found;
    const rf_reported *reported = rf_outcome_find(outcome, found->rule, &found->place);
    if (reported == NULL) continue;
    make_known(&shared->job, &record->findings[i], (uint32_t)(reported - outcome->findings));
  }
  if (record->state == RF_RECORD_NEEDS_THREADS) {
    move_to_threads(search, child, outcome, record->reason);
  } else if (search->evidence.witness_count > 0 && search->evidence.witnesses[0].took_shortcut &&
             !search->executor->takes_shortcuts) {
    move_to_threads(search, child, outcome, "a finding on fibers did not replay on real threads");
  }
  if (record->state == RF_RECORD_ENDED) prepare_successor(&shared->job, record);
  bool has_budget = shared->tally.runs < shared->job.run_limit &&
                    shared->tally.explored.bounds_done <= shared->job.bounds.preemptions &&
                    (!shared->job.stop || record->state == RF_RECORD_NEEDS_THREADS);
  if (has_budget && !is_ending && search->stopped == 0) submit(search, child);
}

static bool any_busy(const rf_campaign *search) {
  for (uint32_t i = 0; i < search->settings->jobs; i++) {
    if (search->children[i].busy) return true;
  }
  return false;
}

static void note_growth(rf_campaign *search, rf_outcome *outcome, double since_s) {
  search->searched_s += rf_now_s() - since_s;
  double seconds = outcome->seconds + search->searched_s;
  if (search->launch.target->is_parser || !rf_growth_is_due(outcome, seconds)) return;
  rf_sketch seen = outcome->interleavings;
  for (uint32_t i = 0; i < search->settings->jobs; i++) {
    rf_sketch_merge(&seen, &search->children[i].shared->tally.interleavings);
  }
  rf_growth_add(outcome, seconds, &seen);
}

static const rf_evidence *wait_a_tick(rf_campaign *search, rf_outcome *outcome) {
  uint32_t jobs = search->settings->jobs;
  for (uint32_t i = 0; i < jobs && rf_now_s() >= search->deadline_s; i++) {
    __atomic_store_n(&search->children[i].shared->job.stop, true, __ATOMIC_RELAXED);
  }
  double before_s = rf_now_s();
  rf_child *child = rf_children_wait(search->children, jobs);
  note_growth(search, outcome, before_s);
  if (child != NULL) return hear(search, child, outcome);
  uint64_t runs = own_runs(search);
  rf_progress("%s (%s): %" PRIu64 " runs, %.0f a second, %u found", outcome->target,
              rf_sanitizer_name(search->launch.sanitizer), outcome->runs + runs,
              (double)runs / (rf_now_s() - search->started_s), outcome->finding_count);
  return &search->evidence;
}

static void finish(rf_campaign *search, rf_outcome *outcome) {
  for (uint32_t i = 0; i < search->settings->jobs; i++) {
    rf_child *child = &search->children[i];
    const rf_job *job = &child->shared->job;
    for (const rf_known_finding *known = job->known; known < job->known + job->known_count;
         known++) {
      outcome->findings[known->reported_as].hits += known->hits;
    }
    if (child->peak_kb > outcome->peak_kb) outcome->peak_kb = child->peak_kb;
    rf_outcome_add_tally(outcome, &child->shared->tally);
    rf_leave_worker(search->settings->idle, search->launch.target, child);
  }
  outcome->runs -= search->earlier_runs;
  outcome->steps -= search->earlier_steps;
  if (search->launch.target->is_parser) outcome->interleavings = (rf_sketch){0};  // one thread
  rf_runner_close(&search->locator);
  free(search->children);
  free(search);
}

// A run counts from its start. One that Ctrl-C cut short has tested nothing.
static void uncount_interrupted_run(rf_child *child) {
  rf_shared *shared = child->shared;
  bool is_unjudged = shared->record.state == RF_RECORD_RUNNING && shared->record.finding_count == 0;
  if (rf_interrupted() && is_unjudged && shared->tally.runs > 0) shared->tally.runs--;
}

static void drop_late_runs(rf_campaign *search, const rf_outcome *outcome) {
  if (search->cut_off_s == 0 || rf_now_s() < search->cut_off_s) return;
  for (uint32_t i = 0; i < search->settings->jobs; i++) {
    rf_child *child = &search->children[i];
    bool is_running = child->busy && child->shared->record.state == RF_RECORD_RUNNING;
    if (!is_running || outcome->runs + own_runs(search) <= 1) continue;
    rf_child_kill(child);
    child->shared->tally.runs--;
  }
}

static bool is_hopeless(const rf_campaign *search, const rf_outcome *outcome) {
  return search->give_up_s != 0 && rf_now_s() > search->give_up_s && any_busy(search) &&
         outcome->runs + own_runs(search) <= 1;
}

const rf_evidence *rf_campaign_next(rf_campaign *search, rf_outcome *outcome, bool is_ending) {
  if (search->heard != NULL) follow_up(search, search->heard, outcome, is_ending);
  search->heard = NULL;
  rf_evidence_clear(&search->evidence);
  drop_late_runs(search, outcome);
  if (is_hopeless(search, outcome)) {
    rf_outcome_leave_unjudged(outcome, "its first run was too long: it needs a smaller workload",
                              NULL);
    is_ending = true;
  }
  if (!is_ending && search->stopped == 0 && any_busy(search)) return wait_a_tick(search, outcome);
  while (search->stopped < search->settings->jobs) {
    rf_child *child = &search->children[search->stopped++];
    bool was_busy = child->busy;
    if (was_busy || search->settings->idle == NULL) rf_child_stop(child);
    if (was_busy) uncount_interrupted_run(child);
    // Another worker's finding may have ended the search as it should; anything else loses none.
    bool is_wanted = rf_interrupted() || outcome->finding_count == 0;
    if (was_busy && is_wanted && child->shared->record.finding_count > 0) {
      return hear(search, child, outcome);
    }
  }
  finish(search, outcome);
  return NULL;
}

static void admit_hangs(rf_filter *filter) {
  bool wants_stuck = false;
  for (uint32_t i = 0; i < filter->only.count; i++) {
    wants_stuck |= rf_rule_is(filter->only.rules[i], RF_LOOKS_LIKE_HANG);
  }
  if (wants_stuck) rf_rule_list_add(&filter->only, "hang");
}

static void start_child(rf_campaign *search, uint32_t index, const rf_budget *budget) {
  const rf_worker_settings *settings = search->settings;
  rf_child *child = &search->children[index];
  rf_take_worker(settings->idle, search->launch.target, &settings->terms, child);
  const rf_tally *tally = &child->shared->tally;
  search->earlier_runs += tally->runs;
  search->earlier_steps += tally->steps;
  uint64_t share = rf_share_of(budget->runs, settings->jobs, index);
  rf_job *job = &child->shared->job;
  *job = (rf_job){
      .kind = settings->kind,
      .backend = search->executor->takes_shortcuts ? RF_BACKEND_FIBERS : RF_BACKEND_THREADS,
      .seed = rf_hash_number(budget->seed, (uint64_t)search->launch.sanitizer << 32 | index),
      .run_limit = share == RF_NO_RUN_LIMIT ? share : tally->runs + share,
      .may_skip = settings->may_skip,
      .no_jitter = settings->no_jitter,
      .plain_mutator = settings->plain_mutator,
      .no_feedback = settings->no_feedback,
      .bounds = settings->bounds,
      .strategy = settings->strategy,
      .threads = settings->threads,
      .max_delay_ms = settings->max_delay_ms,
      .terms = settings->terms,
      .filter = *search->executor->filter};
  if (settings->check != NULL) RF_SET_TEXT(job->check, settings->check);
  job->bounds.share = index;
  job->bounds.shares = settings->jobs;
  child->shared->tally.explored.workers = job->kind == RF_JOB_EXPLORE;
  if (job->kind == RF_JOB_STRESS) admit_hangs(&job->filter);
  if (share > 0) submit(search, child);
}

static void make_corpus_folder(const char *out, rf_outcome *outcome) {
  RF_SCOPED char *folder = rf_format("%s/%s/corpus", out, outcome->target);
  if (!rf_make_folders(folder)) {
    snprintf(outcome->unjudged, sizeof outcome->unjudged, "cannot make %s: %s", folder,
             strerror(errno));
  }
}

rf_campaign *rf_campaign_begin(rf_executor *executor, const rf_launch *launch,
                               const rf_worker_settings *settings, const rf_budget *budget,
                               rf_outcome *outcome) {
  rf_campaign *search = rf_allocate(1, sizeof *search);
  *search = (rf_campaign){.executor = executor,
                          .launch = *launch,
                          .settings = settings,
                          .children = rf_allocate(settings->jobs, sizeof *search->children),
                          .started_s = rf_now_s(),
                          .cut_off_s = budget->cut_off_s,
                          .give_up_s = budget->give_up_s};
  search->deadline_s = budget->time_s >= 0 ? search->started_s + budget->time_s : INFINITY;
  search->launch.symbolize = settings->kind == RF_JOB_STRESS;  // no later run may show its report
  if (settings->kind == RF_JOB_FUZZ && !settings->fresh) make_corpus_folder(settings->out, outcome);
  if (settings->threads != 0)
    rf_json_set(&outcome->more, "threads", json_integer(settings->threads));
  for (uint32_t i = 0; i < settings->jobs; i++) start_child(search, i, budget);
  return search;
}
