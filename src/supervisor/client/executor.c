// A download client as an executor. Its timing is its own, so a scenario is repeated, not replayed.
#include <inttypes.h>
#include <sched.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/client/client.h"
#include "supervisor/client/coverage.h"
#include "supervisor/client/pool.h"
#include "supervisor/client/witness.h"

// A client spends most of a run waiting out stalls and its own backoff.
enum { JOBS_PER_CPU = 4, MAX_DEFAULT_JOBS = 16, DESCRIPTORS_PER_JOB = 32, USUAL_SHRINK_S = 120 };

typedef struct {
  rf_budget budget;
  rf_outcome *outcome;
  double deadline_s;  // moved on by the time that findings take
  double paused_s;
  uint64_t handed_out, last_run;
  uint64_t *cut_short;  // runs that a finding interrupted, to be made again
  uint32_t cut_short_count;
  rf_evidence news;  // of the run that paused the search
} campaign;

typedef struct {
  rf_executor executor;
  rf_client client;
  char note[32];
  bool has_worked;  // with no fault
  campaign search;
} client_executor;

typedef struct {
  rf_scene scene;
  uint64_t left;
  bool stops_at_finding;
  rf_evidence *evidence;
} repetition;

static bool next_repeat(void *context, rf_scene *scene, uint64_t *ticket) {
  repetition *repeats = context;
  if (repeats->left == 0) return false;
  *ticket = repeats->left--;
  *scene = repeats->scene;
  return true;
}

static bool take_repeat(void *context, const rf_client_run *run, uint64_t ticket) {
  (void)ticket;
  repetition *repeats = context;
  if (run->end != RF_CLIENT_CANCELLED) rf_client_testify(run, repeats->evidence);
  return !repeats->stops_at_finding || repeats->evidence->witness_count == 0;
}

static void repeat(rf_client client, const rf_case *given, const rf_order *order,
                   rf_evidence *evidence) {
  rf_evidence_clear(evidence);
  if (order->filter != NULL) client.filter = order->filter;
  repetition repeats = {rf_scene_of_case(given, &client.settings), order->runs,
                        order->manner == RF_QUICK, evidence};
  rf_client_pool_run(&client, &(rf_client_pool_orders){&repeats, next_repeat, take_repeat});
  rf_client_sign(&client.settings, (uint32_t)evidence->runs, evidence);
  if (rf_interrupted()) RF_SET_TEXT(evidence->unjudged, "interrupted");
}

static void run(rf_executor *executor, const rf_case *given, const rf_order *order,
                rf_evidence *evidence) {
  client_executor *self = (client_executor *)executor;
  // A mistyped command fails in every scenario, and must not pass for the case's own failure.
  if (!self->has_worked) {
    repeat(self->client, &(rf_case){0}, &(rf_order){.runs = 1}, evidence);
    evidence->runs = 0;
    self->has_worked = evidence->unjudged[0] == '\0';
  }
  if (self->has_worked) repeat(self->client, given, order, evidence);
}

static void restart(rf_executor *executor) {
  (void)executor;  // each run has a process and a server of its own
}

static void begin(rf_executor *executor, const rf_budget *budget, rf_outcome *outcome) {
  client_executor *self = (client_executor *)executor;
  self->has_worked = true;  // or else the search ends at its first run
  self->search = (campaign){.budget = *budget,
                            .outcome = outcome,
                            .deadline_s = budget->time_s,
                            .last_run = budget->runs > 0,
                            .cut_short = rf_allocate(self->client.jobs, sizeof(uint64_t))};
}

static bool next_scene(void *context, rf_scene *scene, uint64_t *number) {
  client_executor *self = context;
  campaign *search = &self->search;
  bool is_late = search->budget.time_s >= 0 && rf_now_s() >= search->deadline_s;
  if (is_late && search->handed_out > 0) return false;
  if (search->cut_short_count == 0 && search->handed_out == search->last_run) return false;
  *number = search->cut_short_count > 0 ? search->cut_short[--search->cut_short_count]
                                        : ++search->handed_out;
  *scene = rf_scene_for_run(*number, search->budget.seed, &self->client.settings);
  return true;
}

// Returns whether it holds anything new. If not, its hits are counted.
static bool count_run(rf_outcome *outcome, const rf_client_run *run,
                      const rf_client_settings *settings) {
  if (run->unjudged[0] != '\0') return true;
  outcome->runs++;
  outcome->passed_over += run->passed_over;
  rf_coverage_add(outcome, run, settings);
  rf_progress(RF_CLIENT_TARGET ": %" PRIu64 " runs", outcome->runs);
  for (uint32_t i = 0; i < run->finding_count; i++) {
    if (rf_outcome_find(outcome, run->findings[i].rule, NULL) == NULL) return true;
  }
  for (uint32_t i = 0; i < run->finding_count; i++) {
    rf_outcome_find(outcome, run->findings[i].rule, NULL)->hits++;
  }
  return false;
}

static bool take_scene(void *context, const rf_client_run *run, uint64_t number) {
  client_executor *self = context;
  campaign *search = &self->search;
  if (run->end == RF_CLIENT_CANCELLED || search->news.runs > 0) {
    search->cut_short[search->cut_short_count++] = number;
  } else if (count_run(search->outcome, run, &self->client.settings)) {
    rf_client_testify(run, &search->news);
    rf_client_sign(&self->client.settings, 0, &search->news);
    search->news.runs = number;
  }
  return search->news.runs == 0;
}

// The first run has no fault and goes alone, so a command that cannot work is told so once.
static const rf_evidence *next(rf_executor *executor, rf_outcome *outcome, bool is_ending) {
  (void)outcome;
  client_executor *self = (client_executor *)executor;
  campaign *search = &self->search;
  rf_evidence_clear(&search->news);
  search->deadline_s += rf_now_s() - search->paused_s;
  if (!is_ending) {
    rf_client_pool_run(&self->client, &(rf_client_pool_orders){self, next_scene, take_scene});
    search->paused_s = rf_now_s();
    bool has_more = search->news.runs > 0 || search->last_run < search->budget.runs;
    search->last_run = search->budget.runs;
    if (has_more) return &search->news;
  }
  free(search->cut_short);
  return NULL;
}

static rf_exit conclude(rf_executor *executor, rf_outcome *outcome) {
  if (outcome->runs > 0) {
    rf_coverage_summarise(outcome, &((client_executor *)executor)->client.settings);
  }
  return RF_EXIT_CLEAN;
}

static char *replay_words(const rf_executor *executor, const char *case_path) {
  RF_SCOPED char *path = rf_shell_quote(case_path);
  RF_SCOPED char *command =
      rf_shell_words((const char *const *)((const client_executor *)executor)->client.command);
  return rf_format("%s -- %s", path, command);
}

static void close_client(rf_executor *executor) {
  rf_client *client = &((client_executor *)executor)->client;
  if (client->settings.fail_on[0] != '\0') regfree(&client->fail_on);
  free(executor);
}

static uint32_t default_jobs(void) {
  cpu_set_t cpus;
  int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  return count * JOBS_PER_CPU < MAX_DEFAULT_JOBS ? (uint32_t)count * JOBS_PER_CPU
                                                 : MAX_DEFAULT_JOBS;
}

// A server that ran out of descriptors would look like a fault that nobody planned.
static uint32_t affordable_jobs(uint32_t jobs) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur / DESCRIPTORS_PER_JOB >= jobs) {
    return jobs;
  }
  jobs =
      limit.rlim_cur > DESCRIPTORS_PER_JOB ? (uint32_t)(limit.rlim_cur / DESCRIPTORS_PER_JOB) : 1;
  rf_say("note: the limit on open files allows only %u at once\n", jobs);
  return jobs;
}

rf_exit rf_open_client(char *const *command, const rf_client_settings *settings,
                       const rf_filter *filter, uint32_t jobs, rf_executor **opened) {
  static const rf_executor_calls calls = {run,      restart,      begin,       next,
                                          conclude, replay_words, close_client};
  if (settings->max_attempts <= settings->retries) {
    return rf_complain(
        "--max-attempts %u leaves no room for the %u --retries that a command must make",
        settings->max_attempts, settings->retries);
  }
  rf_client client = {.command = command, .settings = *settings, .filter = filter};
  const char *pattern = settings->fail_on;
  int error = pattern[0] != '\0' ? regcomp(&client.fail_on, pattern, REG_EXTENDED | REG_NOSUB) : 0;
  if (error != 0) {
    char cause[128];
    regerror(error, &client.fail_on, cause, sizeof cause);
    return rf_complain("--fail-on takes an extended regular expression, not \"%s\": %s", pattern,
                       cause);
  }
  client.jobs = affordable_jobs(jobs != 0 ? jobs : default_jobs());
  client_executor *self = rf_allocate(1, sizeof *self);
  self->client = client;
  snprintf(self->note, sizeof self->note, "%u at once", client.jobs);
  self->executor = (rf_executor){.calls = &calls,
                                 .name = RF_CLIENT_TARGET,
                                 .note = self->note,
                                 .commit = "",
                                 .planted = "",
                                 .filter = filter,
                                 .repeats = settings->repeats,
                                 .shrink_s = USUAL_SHRINK_S};
  *opened = &self->executor;
  return RF_EXIT_CLEAN;
}
