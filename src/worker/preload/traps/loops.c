#include "worker/preload/traps/loops.h"

#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "worker/preload/process.h"
#include "worker/preload/traps/loop_site.h"
#include "worker/preload/traps/trap.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"

// After more laps, threads are taken to wait for a timer, and one fired early could fail the run.
enum { LAPS_PER_YIELD = 4, MOST_LAPS_TO_FAIL = 100000, MOST_LAPS_ON_TRIAL = 1000000 };
static const double suspicious_s = 0.5, hopeless_s = 15;

static bool may_try;  // a loop, in this run

// What a case replays must not depend on the machine's speed.
void rf_prepare_loops(const rf_run_plan *plan) {
  may_try = plan->role == RF_RUN_JUDGED && rf_share->job.kind == RF_JOB_SEEDS &&
            !rf_share->tally.loops.has_erred;
}

bool rf_loops_have_changed(int status) {
  rf_loops *loops = &rf_share->tally.loops;
  const rf_record *record = &rf_share->record;
  if (rf_run_notes->has_found_loop) return true;
  if (loops->proven == loops->count) return false;
  if (status == 0 && record->state == RF_RECORD_RUNNING) loops->proven = loops->count;
  if (loops->proven == loops->count || rf_run_notes->laps < MOST_LAPS_TO_FAIL) return false;
  loops->count = loops->proven;
  return loops->has_erred = true;
}

__attribute__((noreturn)) static void leave_run(void) {
  rf_sched_leave();
  syscall(SYS_exit_group, 1);
  __builtin_unreachable();
}

static bool on_lap(rf_trap *trap, greg_t *registers) {
  static uint32_t step, laps;
  (void)registers;
  const rf_loops *loops = &rf_share->tally.loops;
  if (++rf_run_notes->laps == MOST_LAPS_ON_TRIAL && loops->proven < loops->count) leave_run();
  laps = step == rf_sched.config.log->steps ? laps + 1 : 1;
  step = rf_sched.config.log->steps;
  if (laps >= LAPS_PER_YIELD && rf_set_count(&rf_sched.live) > 1) {
    rf_step(rf_self, RF_OP_YIELD, NULL, rf_site_of(trap));
  }
  return false;
}

static bool has_drawn(const char *name) {
  const rf_record *record = &rf_share->record;
  for (uint32_t i = 0; i < record->draw_count; i++) {
    if (strcmp(record->draws[i].name, name) == 0) return true;
  }
  return false;
}

// In another build there may be no such instruction, and the loop is then found anew.
static void trap_named(const char *draw) {
  const char *name = draw + strlen(RF_LOOP_DRAW_PREFIX);
  const char *end = strstr(name, ".x");
  if (end == NULL || has_drawn(draw)) return;
  rf_draw_as(1, "%s", draw);
  size_t length = (size_t)(end - name);
  rf_code *modules = NULL;
  for (size_t i = rf_list_code(&modules); i-- > 0;) {
    if (strlen(modules[i].name) != length || memcmp(modules[i].name, name, length) != 0) continue;
    uintptr_t address = modules[i].base + strtoul(end + 2, NULL, 16);
    if (rf_is_movable(&modules[i], address)) rf_set_trap(&modules[i], address, on_lap);
  }
}

void rf_trap_loops(void) {
  const rf_given *given = &rf_share->given;
  const rf_loops *loops = &rf_share->tally.loops;
  RF_KEEP_ERRNO;
  void *token = rf_sched_leave();
  for (const rf_named_draw *draw = given->draws; draw < given->draws + given->draw_count; draw++) {
    if (draw->value != 0 && rf_is_loop_draw(draw->name)) trap_named(draw->name);
  }
  for (uint32_t i = 0; i < loops->count; i++) trap_named(loops->draws[i]);
  rf_sched_return(token);
}

static void keep(const rf_code *module, uintptr_t address, bool is_on_trial) {
  rf_loops *loops = &rf_share->tally.loops;
  snprintf(loops->draws[loops->count++], sizeof *loops->draws, RF_LOOP_DRAW_PREFIX "%s.x%x",
           module->name, (uint32_t)(address - module->base));
  if (!is_on_trial) loops->proven = loops->count;
  rf_run_notes->has_found_loop = true;
  leave_run();
}

void rf_suspect_loop(const void *code, double busy_s) {
  bool others_could_run = rf_set_count(&rf_sched.enabled) > 1 || !rf_set_empty(&rf_sched.timed);
  if (busy_s < (may_try ? suspicious_s : hopeless_s) || !others_could_run || rf_sched.is_starting ||
      rf_share->tally.loops.count == RF_MAX_LOOPS) {
    return;
  }
  unsigned thread = rf_self->id;
  void *token = rf_sched_leave();
  const rf_code *module = NULL;
  uintptr_t site = rf_sample_loop(thread, (uintptr_t)code, &module);
  if (site != 0) keep(module, site, may_try);
  rf_sched_return(token);
}
