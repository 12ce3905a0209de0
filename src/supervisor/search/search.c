#include "supervisor/search/search.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/process/libfuzzer.h"
#include "supervisor/process/runner.h"
#include "supervisor/search/journal.h"
#include "supervisor/search/settle.h"

// One target under one sanitizer.
typedef struct {
  rf_launch launch;
  const rf_options *options;
  rf_result *result;
  rf_child *children;
  double started_s;  // moved on by the time spent on findings, so that it measures the search alone
  double deadline_s;
} campaign;

static uint64_t runs_so_far(const campaign *search) {
  uint64_t runs = search->result->runs;
  for (uint32_t i = 0; i < search->options->jobs; i++)
    runs += search->children[i].shared->tally.runs;
  return runs;
}

// A planted bug counts as found only by its own rule, so other findings do not end its search.
static bool is_over(const rf_target *target, const rf_options *options, rf_result *result) {
  if (result->unjudged[0] != '\0' || rf_interrupted()) return true;
  if (options->keep_going || result->finding_count == 0) return false;
  return target->rule[0] == '\0' || !rf_filter_wants(&options->filter, target->rule) ||
         rf_result_knows(result, target->rule, NULL);
}

static void submit(campaign *search, rf_child *child) {
  const rf_job *job = &child->shared->job;
  rf_launch launch = search->launch;
  char **arguments = job->kind == RF_JOB_FUZZ && child->pid == 0
                         ? rf_libfuzzer_arguments(launch.target, search->options, job->seed)
                         : NULL;
  launch.arguments = arguments;
  rf_child_submit(child, &launch);
  rf_free_list(arguments);
}

static void move_to_threads(campaign *search, rf_child *child, const char *reason) {
  if (search->result->more == NULL || json_object_get(search->result->more, "backend") == NULL) {
    rf_say("%s: %s; carrying on with real threads\n", search->result->target, reason);
    rf_json_set(&search->result->more, "backend", json_string("threads"));
  }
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

// Returns false if the rest of the run's findings are not to be trusted.
static bool take_finding(campaign *search, rf_child *child, const rf_finding *finding,
                         const rf_case *found) {
  rf_result *result = search->result;
  if (rf_result_knows(result, found->rule, &found->place)) {
    rf_reported *known = rf_result_find(result, found->rule, &found->place);
    if (known != NULL) known->hits++;
    return true;
  }
  double before_s = rf_now_s();
  const rf_sighting sighting = {.child = child,
                                .launch = &search->launch,
                                .finding = finding,
                                .run = runs_so_far(search),
                                .seconds = result->seconds + before_s - search->started_s};
  if (search->options->count_only) {
    rf_result_add(result, found, sighting.run, sighting.seconds);
    return true;
  }
  rf_settlement settlement = rf_settle(&sighting, search->options, result);
  rf_journal_add(search->options->journal, search->launch.target, result);
  search->started_s += rf_now_s() - before_s;
  if (settlement == RF_ONLY_ON_FIBERS) {
    move_to_threads(search, child, "a finding on fibers did not replay on real threads");
  }
  return settlement == RF_SETTLED;
}

static void take_findings(campaign *search, rf_child *child) {
  const rf_record *record = &child->shared->record;
  rf_result *result = search->result;
  bool goes_on = true;
  for (uint32_t i = 0; i < record->finding_count && goes_on; i++) {
    const rf_finding *finding = &record->findings[i];
    rf_case found = search->options->count_only ? rf_case_from_record(record, finding)
                                                : rf_case_of(child, &search->launch, finding);
    if (rf_gravest_form(record, finding) == finding) {
      goes_on = take_finding(search, child, finding, &found);
    }
    const rf_reported *reported = rf_result_find(result, found.rule, &found.place);
    if (reported != NULL) {
      make_known(&child->shared->job, finding, (uint32_t)(reported - result->findings));
    }
    goes_on &=
        result->finding_count == 0 || !is_over(search->launch.target, search->options, result);
    rf_case_free(&found);
  }
}

// libFuzzer would start over on the same corpus, and perhaps die on the same input for ever. So the
// worker that follows a dead one draws its inputs from the seed.
static void prepare_successor(rf_job *job, const rf_record *record) {
  if (job->kind == RF_JOB_FUZZ) job->kind = RF_JOB_SEEDS;
  if (record->warming_up) job->skip_warm_up = true;
}

static void take_answer(campaign *search, rf_child *child) {
  rf_shared *shared = child->shared;
  const rf_record *record = &shared->record;
  if (search->result->subject[0] == '\0' && shared->identity.subject[0] != '\0') {
    RF_SET_TEXT(search->result->subject, shared->identity.subject);
    rf_say("%s: %s\n", search->result->target, search->result->subject);
  }
  if (record->state == RF_RECORD_NEEDS_THREADS) {
    move_to_threads(search, child, record->reason);
  } else {
    take_findings(search, child);
  }
  if (record->state == RF_RECORD_UNJUDGED) RF_SET_TEXT(search->result->unjudged, record->reason);
  if (record->state == RF_RECORD_ENDED) prepare_successor(&shared->job, record);
  bool has_budget = shared->tally.runs < shared->job.run_limit &&
                    shared->tally.explored.bounds_done <= shared->job.bounds.preemptions &&
                    (!shared->job.stop || record->state == RF_RECORD_NEEDS_THREADS);
  if (has_budget && !is_over(search->launch.target, search->options, search->result)) {
    submit(search, child);
  }
}

static void show_progress(const campaign *search) {
  uint64_t runs = runs_so_far(search);
  double elapsed_s = rf_now_s() - search->started_s;
  rf_progress("%s (%s): %" PRIu64 " runs, %.0f a second, %u found", search->result->target,
              rf_sanitizer_name(search->launch.sanitizer), runs,
              (double)(runs - search->result->runs) / elapsed_s, search->result->finding_count);
}

static bool any_busy(const campaign *search) {
  for (uint32_t i = 0; i < search->options->jobs; i++) {
    if (search->children[i].busy) return true;
  }
  return false;
}

static void supervise(campaign *search) {
  uint32_t jobs = search->options->jobs;
  while (any_busy(search) && !is_over(search->launch.target, search->options, search->result)) {
    for (uint32_t i = 0; i < jobs && rf_now_s() >= search->deadline_s; i++) {
      __atomic_store_n(&search->children[i].shared->job.stop, true, __ATOMIC_RELAXED);
    }
    rf_child *child = rf_children_wait(search->children, jobs);
    if (child != NULL) {
      take_answer(search, child);
    } else {
      show_progress(search);
    }
  }
}

static uint64_t share(uint64_t total, uint64_t ways, uint64_t index) {
  return total == RF_NO_RUN_LIMIT ? total : total / ways + (index < total % ways);
}

// On free-running threads, these can only be seen as a hang.
static void admit_hangs(rf_filter *filter) {
  bool wants_stuck = rf_filter_wants(filter, "deadlock") || rf_filter_wants(filter, "livelock") ||
                     rf_filter_wants(filter, "future-abandoned");
  if (filter->only.count > 0 && wants_stuck) rf_rule_list_add(&filter->only, "hang");
}

static void start_child(campaign *search, uint32_t index, rf_job_kind kind, uint64_t runs) {
  const rf_options *options = search->options;
  rf_child *child = &search->children[index];
  rf_child_open(child);
  child->shared->job = (rf_job){
      .kind = kind,
      .backend = options->has_backend ? options->backend : RF_BACKEND_FIBERS,
      .seed = rf_hash_number(options->seed, (uint64_t)search->launch.sanitizer << 32 | index),
      .run_limit = runs,
      .no_jitter = options->no_jitter,
      .plain_mutator = options->plain_mutator,
      .bounds = options->bounds,
      .strategy = options->strategy,
      .threads = options->threads,
      .max_delay_ms = options->max_delay_ms,
      .filter = options->filter};
  child->shared->job.bounds.share = index;
  child->shared->job.bounds.shares = options->jobs;
  child->shared->tally.explored.workers = kind == RF_JOB_EXPLORE;
  if (kind == RF_JOB_STRESS) admit_hangs(&child->shared->job.filter);
  if (runs > 0) submit(search, child);
}

static void finish_child(campaign *search, rf_child *child) {
  bool was_busy = child->busy;
  rf_child_stop(child);
  // Another worker's finding may have ended the search as it should; anything else loses none.
  if (was_busy && (rf_interrupted() || search->result->finding_count == 0))
    take_findings(search, child);
  if (child->peak_kb > search->result->peak_kb) search->result->peak_kb = child->peak_kb;
  const rf_job *job = &child->shared->job;
  for (uint32_t i = 0; i < job->known_count; i++) {
    search->result->findings[job->known[i].reported_as].hits += job->known[i].hits;
  }
}

static void run_campaign(campaign *search, rf_job_kind kind, uint64_t runs) {
  uint32_t jobs = search->options->jobs;
  search->children = rf_allocate(jobs, sizeof *search->children);
  for (uint32_t i = 0; i < jobs; i++) start_child(search, i, kind, share(runs, jobs, i));
  supervise(search);
  for (uint32_t i = 0; i < jobs; i++) finish_child(search, &search->children[i]);
  for (uint32_t i = 0; i < jobs; i++) {
    rf_result_add_tally(search->result, &search->children[i].shared->tally);
    rf_child_close(&search->children[i]);
  }
  search->result->seconds += rf_now_s() - search->started_s;
  free(search->children);
}

static void make_corpus_folder(const rf_options *options, rf_result *result) {
  char *folder = rf_format("%s/%s/corpus", options->out, result->target);
  if (!rf_make_folders(folder)) {
    snprintf(result->unjudged, sizeof result->unjudged, "cannot make %s: %s", folder,
             strerror(errno));
  }
  free(folder);
}

void rf_search(const rf_target *target, rf_job_kind kind, const rf_options *options,
               rf_result *result) {
  *result = (rf_result){0};
  RF_SET_TEXT(result->target, target->name);
  bool came_too_late = rf_interrupted() && !rf_terminated();
  if (target->note[0] != '\0') rf_say("%s: %s\n", target->name, target->note);
  if (kind == RF_JOB_FUZZ && !options->fresh) make_corpus_folder(options, result);
  double end_s = options->time_s >= 0 ? rf_now_s() + options->time_s : INFINITY;
  unsigned left = options->time_s != 0 ? rf_sanitizers_for(options, target) : 0;
  uint64_t ways = (uint64_t)__builtin_popcount(left);
  for (uint64_t i = 0; left != 0 && !is_over(target, options, result); i++, left &= left - 1) {
    double now_s = rf_now_s();
    campaign search = {.launch = {.target = target,
                                  .sanitizer = rf_first_sanitizer(left),
                                  .symbolize = kind == RF_JOB_STRESS},
                       .options = options,
                       .result = result,
                       .started_s = now_s,
                       .deadline_s = now_s + (end_s - now_s) / (double)(ways - i)};
    run_campaign(&search, kind, share(options->runs, ways, i));
  }
  if (target->is_parser) result->interleavings = (rf_sketch){0};  // it has one thread
  result->interrupted = rf_interrupted();
  if (rf_terminated() && result->unjudged[0] == '\0') {
    RF_SET_TEXT(result->unjudged, "the search was cut off by SIGTERM");
  }
  if (result->runs == 0 && result->unjudged[0] == '\0')
    RF_SET_TEXT(result->unjudged, "nothing ran");
  if (result->gave_up >= result->runs && result->finding_count == 0 &&
      result->unjudged[0] == '\0') {
    RF_SET_TEXT(result->unjudged,
                "every run gave up after a long delay, so none was tested: raise --max-delay, or "
                "give the subject less work before its deadline");
  }
  // After Ctrl-C, the table is enough to say which targets had no turn.
  if (result->unjudged[0] != '\0' && !came_too_late) {
    rf_complain("could not judge %s: %s", target->name, result->unjudged);
  }
}
