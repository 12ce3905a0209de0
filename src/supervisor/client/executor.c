// A download client as an executor.
#include <inttypes.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/client/checklist.h"
#include "supervisor/client/client.h"
#include "supervisor/client/coverage.h"
#include "supervisor/client/pool.h"
#include "supervisor/client/repeat.h"
#include "supervisor/client/summary.h"
#include "supervisor/client/witness.h"
#include "supervisor/files.h"

enum { USUAL_SHRINK_S = 120 };

typedef struct {
  rf_budget budget;
  rf_outcome *outcome;
  rf_checklist checklist;
  double deadline_s;  // moved on by the time that findings take
  double paused_s;
  uint64_t handed_out, last_run;
  uint64_t *cut_short;  // runs that a finding interrupted, to be made again
  uint32_t cut_short_count;
  bool was_to_fetch_again, has_fetched_again;
  rf_evidence news;  // of the run that paused the search
} campaign;

typedef struct {
  rf_executor executor;
  rf_client client;
  rf_driver_choice driver;
  char **driver_command;
  char note[160];
  bool has_worked;  // with no fault
  rf_tried_scenes tried;
  campaign search;
} client_executor;

static void run(rf_executor *executor, const rf_case *given, const rf_order *order,
                rf_evidence *evidence) {
  client_executor *self = (client_executor *)executor;
  // A mistyped command fails in every scenario, and must not pass for the case's own failure.
  if (!self->has_worked) {
    rf_client_repeat(self->client, &self->tried, &(rf_case){0}, &(rf_order){.runs = 1}, evidence);
    evidence->runs = 0;
    self->has_worked = evidence->unjudged[0] == '\0';
  }
  if (self->has_worked) rf_client_repeat(self->client, &self->tried, given, order, evidence);
}

static void restart(rf_executor *executor) {
  rf_tried_scenes_clear(&((client_executor *)executor)->tried);
}

static void begin(rf_executor *executor, const rf_budget *budget, rf_outcome *outcome) {
  client_executor *self = (client_executor *)executor;
  self->has_worked = true;  // or else the search ends at its first run
  self->search = (campaign){.budget = *budget,
                            .outcome = outcome,
                            .checklist = rf_checklist_make(&self->client.settings),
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
  *scene =
      rf_scene_for_run(&search->checklist, *number, search->budget.seed, &self->client.settings);
  return true;
}

// Returns whether it holds anything new. If not, its hits are counted.
static bool count_run(rf_outcome *outcome, const rf_client_run *run,
                      const rf_client_settings *settings) {
  if (run->unjudged[0] != '\0') return true;
  outcome->runs++;
  outcome->passed_over += run->passed_over;
  rf_coverage_add(outcome, run, settings);
  rf_summary_add(outcome, run);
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
    return search->news.runs == 0;
  }
  bool has_failed = run->end == RF_CLIENT_ENDED && !rf_client_succeeded(run);
  search->was_to_fetch_again |= run->scene.fetch_again && has_failed && run->output_bytes > 0;
  search->has_fetched_again |= run->erred_s > 0;
  if (count_run(search->outcome, run, &self->client.settings)) {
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
    rf_client_pool_run(&self->client, &(rf_client_pool_orders){self, next_scene, take_scene, 0});
    search->paused_s = rf_now_s();
    bool has_more = search->news.runs > 0 || search->last_run < search->budget.runs;
    search->last_run = search->budget.runs;
    if (has_more) return &search->news;
  }
  free(search->cut_short);
  free(search->checklist.scenes);
  return NULL;
}

static rf_exit conclude(rf_executor *executor, rf_outcome *outcome) {
  const client_executor *self = (client_executor *)executor;
  if (outcome->runs > 0) rf_summary_show(outcome, &self->client.settings);
  if (self->search.was_to_fetch_again && !self->search.has_fetched_again &&
      rf_outcome_exit(outcome) == RF_EXIT_CLEAN) {
    rf_outcome_leave_unjudged(
        outcome, "RIFFLE_FETCH_AGAIN was set, but the command never printed \"riffle: error\"",
        NULL);
    rf_outcome_complain(outcome, executor->name);
  }
  return RF_EXIT_CLEAN;
}

static char *replay_words(const rf_executor *executor, const char *case_path) {
  const client_executor *self = (const client_executor *)executor;
  RF_SCOPED char *path = rf_shell_quote(case_path);
  if (self->driver.driver != NULL) {
    return rf_format("%s --driver %s@%s", path, self->driver.driver->name, self->driver.version);
  }
  RF_SCOPED char *command = rf_shell_words((const char *const *)self->client.command);
  return rf_format("%s -- %s", path, command);
}

static void close_client(rf_executor *executor) {
  client_executor *self = (client_executor *)executor;
  restart(executor);
  rf_client_close(&self->client);
  rf_free_list(&self->driver_command);
  free(self);
}

static void write_note(client_executor *self) {
  RF_SCOPED char *note = rf_format("%s", "");
  const rf_driver *driver = self->driver.driver;
  if (driver != NULL) rf_append(&note, "%s %s, ", driver->name, self->driver.version);
  rf_append(&note, "%s%u at once", self->client.starts < self->client.jobs ? "up to " : "",
            self->client.jobs);
  if (self->client.confines) rf_append(&note, ", each confined to loopback");
  RF_SET_TEXT(self->note, note);
}

// The driver is fetched first, while riffle is still in the user's own namespace.
rf_exit rf_open_client(const rf_client_subject *subject, const rf_client_settings *settings,
                       const rf_filter *filter, uint32_t jobs, rf_executor **opened) {
  static const rf_executor_calls calls = {run,      restart,      begin,       next,
                                          conclude, replay_words, close_client};
  char **fetched = subject->driver.driver != NULL ? rf_fetch_driver(&subject->driver) : NULL;
  char *const *command = fetched != NULL ? fetched : subject->command;
  if (command == NULL) return RF_EXIT_UNJUDGED;
  client_executor *self = rf_allocate(1, sizeof *self);
  self->client =
      (rf_client){.command = command, .settings = *settings, .filter = filter, .jobs = jobs};
  rf_exit exit = rf_client_open(&self->client);
  if (exit != RF_EXIT_CLEAN) {
    rf_free_list(&fetched);
    free(self);
    return exit;
  }
  self->driver = subject->driver;
  self->driver_command = fetched;
  write_note(self);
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
