#include "worker/preload/traps/survey.h"

#include <string.h>

#include "base/random.h"
#include "worker/harness/run.h"
#include "worker/preload/traps/atomics.h"
#include "worker/sched/core.h"
#include "worker/sched/policy/search.h"

enum {
  FIRST_SURVEY_RUNS = 4,
  SURVEY_SPACING = 4,         // each comes after this many times the runs
  BYTES_PER_RUN = 256 << 10,  // of code that a survey may decode
  MOST_VISITS = 256,
  WORD_SLOTS = 1 << 14,
};

static bool is_surveying;

// The last to touch each word.
static struct {
  const void *address;
  rf_trap *trap;
  unsigned thread;
} touched[WORD_SLOTS];

// Code that `riffle cc` built has its points already.
void rf_survey_if_due(void (*test)(void)) {
  rf_tally *tally = &rf_share->tally;
  const rf_sched_log *log = &rf_share->record.log;
  bool is_due = tally->runs >= FIRST_SURVEY_RUNS &&
                tally->runs >= SURVEY_SPACING * tally->atomics.surveyed_at;
  if (!is_due || rf_share->job.preemption_budget.steps != 0 || log->sees_memory) return;
  tally->atomics.surveyed_at = tally->runs;
  rf_run_plan plan =
      rf_plan_script(test, (rf_draw_source){.named = true}, NULL, 0, RF_DEFAULT_FAIR_FROM);
  plan.policy = rf_search_policy(&(rf_search_plan){
      .seed = rf_hash_number(rf_share->job.seed, tally->runs), .strategy = RF_STRATEGY_RANDOM});
  plan.role = RF_RUN_ASIDE;
  plan.has_no_faults = true;
  is_surveying = true;
  rf_execute(&plan);
  is_surveying = false;
}

bool rf_is_surveying(void) {
  return is_surveying;
}

static rf_atomic_site *site_of(const rf_trap *trap) {
  rf_code *module = NULL;
  size_t count = rf_list_code(&module);
  while (count > 0 && trap->address - module->begin >= module->end - module->begin)
    module++, count--;
  if (count == 0) return NULL;
  rf_atomics *known = &rf_share->tally.atomics;
  uint32_t offset = (uint32_t)(trap->address - module->base);
  rf_atomic_site *site = known->items;
  for (; site < known->items + known->count; site++) {
    if (site->offset == offset && strcmp(site->module, module->name) == 0) return site;
  }
  if (known->count == RF_MAX_ATOMICS) return NULL;
  *site = (rf_atomic_site){.offset = offset, .group = known->count++};
  RF_SET_TEXT(site->module, module->name);
  return site;
}

static rf_atomic_site *keep(rf_trap *trap) {
  rf_atomic_site *site = site_of(trap);
  trap->is_shared = true;
  if (site != NULL && site->visits < trap->visits) site->visits = trap->visits;
  return site;
}

static void keep_together(rf_trap *first, rf_trap *second) {
  const rf_atomic_site *leader = keep(first);
  rf_atomic_site *follower = keep(second);
  if (leader != NULL && follower != NULL && follower->group > leader->group)
    follower->group = leader->group;
}

// One that is lifted for being busy may yet come to be shared.
static bool on_atomic(rf_trap *trap, greg_t *registers) {
  const void *address = rf_step_before_atomic(trap, registers, MOST_VISITS);
  void *token = rf_sched_leave();
  unsigned thread = ((const rf_thread *)token)->id;
  __typeof__(*touched) *last = &touched[rf_scramble((uintptr_t)address) % WORD_SLOTS];
  if (last->address == address && (last->thread != thread || last->trap->is_shared)) {
    keep_together(last->trap, trap);
  } else if (trap->visits == MOST_VISITS) {
    keep(trap);
  }
  *last = (__typeof__(*last)){address, trap, thread};
  rf_sched_return(token);
  return false;
}

static void set_trap(rf_code *module, uintptr_t address, rf_instruction_kind kind, void *unused) {
  (void)unused;
  if (kind == RF_ATOMIC) rf_set_trap(module, address, on_atomic);
}

static size_t size_of(const rf_code *module) {
  return module->end - module->begin;
}

static bool is_affordable(const rf_code *module, const rf_code *all, size_t count) {
  size_t bytes = 0;
  for (size_t i = 0; i < count; i++)
    bytes += size_of(&all[i]) <= size_of(module) ? size_of(&all[i]) : 0;
  return bytes <= rf_share->tally.runs * BYTES_PER_RUN;
}

void rf_trap_all_atomics(void) {
  rf_code *modules = NULL;
  size_t count = rf_list_code(&modules);
  for (rf_code *module = modules; module < modules + count; module++) {
    if (!is_affordable(module, modules, count)) continue;
    for (uint32_t i = 0; i < rf_count_functions(module); i++) {
      rf_each_instruction(module, rf_nth_function(module, i), set_trap, NULL);
      rf_share->tally.progress++;
    }
  }
}
