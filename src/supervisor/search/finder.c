#include "supervisor/search/probe.h"

#include <string.h>

#include "base/random.h"
#include "base/util.h"
#include "supervisor/console.h"

// Rough costs, in scheduling steps under ASan.
enum {
  RUN_WORK = 50,
  JOB_WORK = 100,
  WORKER_WORK = 40000,
  LEAK_CHECK_WORK = 200000,
  SLOWDOWN_ON_THREADS = 10,
};

static const double usual_work_limit = 6e6;
static const double usual_shrink_s = 15;

static double spent(const rf_oracle *oracle) {
  const rf_probe *probe = (const rf_probe *)oracle;
  if (rf_interrupted() || rf_now_s() >= probe->runner.deadline_s) return 1;
  return (double)probe->work / (double)probe->work_limit;
}

static void charge(rf_probe *probe, uint64_t runs, uint64_t steps) {
  const rf_runner *runner = &probe->runner;
  uint64_t work = steps + runs * RUN_WORK;
  probe->work += JOB_WORK;
  probe->work += runner->job->backend == RF_BACKEND_THREADS ? work * SLOWDOWN_ON_THREADS : work;
  if (runner->child.pid != 0) return;
  probe->work += strcmp(probe->rule, "leak") == 0 ? LEAK_CHECK_WORK : WORKER_WORK;
}

static bool take_witness(const rf_probe *probe, rf_witness *witness) {
  const rf_record *record = &probe->runner.child.shared->record;
  for (uint32_t i = 0; i < record->finding_count; i++) {
    const rf_finding *finding = &record->findings[i];
    if (probe->rule[0] == '\0') {
      finding = rf_gravest_form(record, finding);
    } else if (strcmp(finding->rule, probe->rule) != 0) {
      continue;
    }
    witness->found = rf_case_of(&probe->runner.child, &probe->runner.launch, finding);
    witness->steps = finding->mark.step;
    if (rf_places_agree(&probe->place, &witness->found.place)) return true;
    rf_case_free(&witness->found);
  }
  return false;
}

static bool run(rf_oracle *oracle, const rf_case *candidate, rf_witness *witness) {
  rf_probe *probe = (rf_probe *)oracle;
  const rf_record *record = rf_run_case(&probe->runner, candidate);
  charge(probe, 1, record->log.steps + candidate->input_size / 64);
  return take_witness(probe, witness);
}

static const char *draw_before(const rf_oracle *oracle, const char *name) {
  const rf_record *record = &((const rf_probe *)oracle)->runner.child.shared->record;
  for (uint32_t i = 1; i < record->draw_count; i++) {
    if (strcmp(record->draws[i].name, name) == 0) return record->draws[i - 1].name;
  }
  return NULL;
}

uint64_t rf_probe_runs(const rf_probe *probe) {
  return probe->runner.child.shared->tally.runs;
}

// Short jobs, so that the budget is looked at often even where each run is long.
static uint64_t next_stop(const rf_probe *probe, uint64_t run_limit) {
  const rf_tally *tally = &probe->runner.child.shared->tally;
  uint64_t batch = 1 + probe->work_limit / 32 * tally->runs / (tally->steps + 1000);
  return tally->runs + batch < run_limit ? tally->runs + batch : run_limit;
}

static bool search(rf_oracle *oracle, const rf_case *candidate, const rf_preemption_budget *calm,
                   uint32_t runs, rf_witness *witness) {
  rf_probe *probe = (rf_probe *)oracle;
  rf_runner *runner = &probe->runner;
  const rf_tally *tally = &runner->child.shared->tally;
  rf_child_give(&runner->child, candidate);
  runner->job->kind = RF_JOB_SEEDS;
  runner->job->keep_scenario = true;
  runner->job->preemption_budget = calm != NULL ? *calm : (rf_preemption_budget){0};
  uint64_t run_limit = tally->runs + runs;
  for (uint32_t deaths = 0; tally->runs < run_limit && deaths < probe->most_deaths;) {
    uint64_t runs_before = tally->runs;
    uint64_t steps_before = tally->steps;
    runner->job->run_limit = next_stop(probe, run_limit);
    const rf_record *record = rf_run_job(runner);
    charge(probe, tally->runs - runs_before, tally->steps - steps_before);
    if (take_witness(probe, witness)) return true;
    if (record->state == RF_RECORD_UNJUDGED || spent(oracle) >= 1) break;
    deaths += record->state == RF_RECORD_ENDED;
  }
  return false;
}

void rf_probe_open(rf_probe *probe, const rf_launch *launch, rf_backend_kind backend, double effort,
                   double time_s) {
  *probe = (rf_probe){
      .oracle = {.run = run, .search = search, .draw_before = draw_before, .spent = spent},
      .work_limit = (uint64_t)(effort * usual_work_limit),
      .most_deaths = UINT32_MAX};
  rf_runner_open_like(&probe->runner, launch, false);
  probe->runner.job->backend = backend;
  probe->runner.deadline_s = rf_now_s() + time_s;
}

void rf_probe_close(rf_probe *probe) {
  rf_runner_close(&probe->runner);
}

void rf_probe_allow(rf_probe *probe, double effort) {
  probe->work_limit = probe->work + (uint64_t)(effort * usual_work_limit);
}

void rf_probe_seek(rf_probe *probe, const rf_case *found) {
  rf_job *job = probe->runner.job;
  const char *rule = found->rule;
  probe->place = found->place;
  RF_SET_TEXT(probe->rule, rule);
  job->filter = (rf_filter){0};
  rf_rule_list_add(&job->filter.only, rule);
  job->skip_leaks = strcmp(rule, "leak") != 0;
}

bool rf_probe_schedules(rf_probe *probe, const rf_case *scenario, uint64_t runs,
                        rf_witness *witness) {
  enum { TURN_RUNS = 100 };
  const rf_shared *shared = probe->runner.child.shared;
  rf_case given = *scenario;
  uint64_t run_limit = shared->tally.runs + runs;
  for (bool is_calm = false; shared->tally.runs < run_limit; is_calm = !is_calm) {
    uint64_t left = run_limit - shared->tally.runs;
    uint32_t steps = (uint32_t)(shared->tally.steps / (shared->tally.runs + 1)) + 1;
    const rf_preemption_budget calm = {.steps = steps, .most_unfair = 3};
    given.fair_from = 4 * steps + 500;
    if (search(&probe->oracle, &given, is_calm ? &calm : NULL,
               left < TURN_RUNS ? (uint32_t)left : TURN_RUNS, witness)) {
      return true;
    }
    if (shared->record.state == RF_RECORD_UNJUDGED || spent(&probe->oracle) >= 1) break;
  }
  return false;
}

// Each draw goes to zero with a chance of so many in eight.
static rf_case thinned(const rf_case *scenario, uint32_t eighths, rf_random *dice) {
  rf_case simpler = rf_case_copy(scenario);
  for (uint32_t i = 0; i < simpler.draw_count; i++) {
    if (rf_random_below(dice, 8) < eighths) simpler.draws[i].value = 0;
  }
  return simpler;
}

bool rf_probe_scenario(rf_probe *probe, const rf_case *scenario, rf_witness *witness) {
  enum { FIRST_RUNS = 4000, TURN_RUNS = 200 };
  const rf_record *record = &probe->runner.child.shared->record;
  rf_random dice = {1};
  bool found = rf_probe_schedules(probe, scenario, FIRST_RUNS, witness);
  for (uint32_t turn = 1;
       !found && record->state != RF_RECORD_UNJUDGED && spent(&probe->oracle) < 1; turn++) {
    rf_case simpler = thinned(scenario, turn % 4, &dice);
    found = rf_probe_schedules(probe, &simpler, TURN_RUNS, witness);
    rf_case_free(&simpler);
  }
  return found;
}

bool rf_shrink_witness(const rf_launch *launch, rf_backend_kind backend, double time_s,
                       rf_witness *witness) {
  if (strcmp(witness->found.rule, "hang") == 0) return false;  // each try would wait it out
  if (time_s < 0) time_s = usual_shrink_s;
  rf_progress("%s: shrinking %s", witness->found.target, witness->found.rule);
  rf_probe probe;
  rf_probe_open(&probe, launch, backend, time_s > usual_shrink_s ? time_s / usual_shrink_s : 1,
                time_s);
  rf_probe_seek(&probe, &witness->found);
  probe.most_deaths = 1;
  bool gained = rf_shrink(&probe.oracle, witness);
  rf_probe_close(&probe);
  return gained;
}
