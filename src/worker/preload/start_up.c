#include "worker/preload/start_up.h"

#include <sys/auxv.h>
#include <unistd.h>
#include <unwind.h>

#include "protocol/preload.h"
#include "worker/faults/faults.h"
#include "worker/faults/stacks.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/preload/entropy.h"
#include "worker/preload/late.h"
#include "worker/preload/process.h"
#include "worker/preload/signals/injected.h"
#include "worker/preload/test.h"
#include "worker/preload/traps/loops.h"
#include "worker/preload/traps/traps.h"
#include "worker/sched/model/native.h"
#include "worker/sched/model/process.h"

#define WRAPPERS_DRAW "scheduler.wrappers"

extern void *__libc_stack_end;

static uintptr_t loader_begin, loader_end;
static uint32_t entropy;
static bool has_loaded_thread;

static _Unwind_Reason_Code look_for_loader(struct _Unwind_Context *context, void *is_found) {
  *(bool *)is_found = _Unwind_GetIP(context) - loader_begin < loader_end - loader_begin;
  return *(bool *)is_found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool is_loading(void) {
  RF_UNSEEN;
  bool is_found = false;
  _Unwind_Backtrace(look_for_loader, &is_found);
  return is_found;
}

void rf_start_up_set_up(void) {
  const rf_identity *identity = &rf_share->identity;
  for (uint32_t i = 0; i < identity->module_count; i++) {
    if (identity->modules[i].base != getauxval(AT_BASE)) continue;
    loader_begin = identity->modules[i].begin;
    loader_end = identity->modules[i].end;
  }
  rf_process.is_loading = is_loading;
  rf_process.end_start_up = rf_end_start_up;
  rf_process.may_start_late = rf_may_start_late;
  rf_process.start_late = rf_consider_starting_late;
}

// Output that is made of random numbers could not be compared.
static bool varies_entropy(void) {
  return !rf_compares_output(&rf_share->job.terms);
}

static void draw_entropy(void) {
  if (!varies_entropy()) return;
  entropy = rf_has_used_entropy() ? rf_draw_as(entropy, RF_ENTROPY_DRAW)
                                  : rf_draw(UINT32_MAX, RF_ENTROPY_DRAW);
  rf_seed_entropy(entropy);
}

// A wrapper gets no faults, so a case must say how many come before the program.
static void pass_wrappers(void) {
  uint32_t passed = rf_wrappers_passed();
  if (passed < rf_share->tally.wrappers || passed < rf_given_value(WRAPPERS_DRAW))
    rf_fault_kinds = 0;
  if (passed > 0 && rf_fault_kinds != 0) rf_draw_as(passed, WRAPPERS_DRAW);
}

void rf_begin_start_up(void) {
  rf_note_stack(rf_self, __libc_stack_end, 2 * rf_self->stack_bytes);
  rf_adopt_native_locks(rf_self);
  rf_resume_late_start();
  rf_draw_spins();
  draw_entropy();
  pass_wrappers();
  rf_hold_faults_until_chosen();
  rf_begin_signals();
  rf_sched.is_starting = rf_given_value(RF_START_UP_DRAW) == 0;
  rf_sched.quick_until = 0;  // the policy has begun already, and must make no pick in a start-up
  if (!rf_sched.is_starting) rf_draw_as(1, RF_START_UP_DRAW);
}

static void end_here(void) {
  rf_sched.is_starting = false;
  rf_run_notes->has_left_start_up = true;
  rf_trap_inline_calls();
  rf_trap_loops();
  rf_trap_atomics();
  // Runs that start late share the numbers so far, but need not share the rest.
  if (rf_has_used_entropy() && varies_entropy()) {
    rf_seed_entropy(entropy ^ rf_draw(UINT32_MAX, "scheduler.entropy"));
  }
}

void rf_end_start_up(void) {
  if (!rf_sched.is_starting) return;
  rf_consider_starting_late();
  end_here();
}

// The loading of a suite's libraries is part of none of its tests.
static bool may_schedule_loading(void) {
  return !rf_is_test(&rf_share->job.terms.test);
}

void rf_note_early_thread(void) {
  if (rf_self->id != 0) return;
  if (!is_loading()) {
    rf_end_start_up();
  } else if (!has_loaded_thread && may_schedule_loading() && rf_draw(1, RF_LOADING_DRAW) != 0) {
    rf_run_notes->scheduled_loading = true;
    end_here();
  }
  has_loaded_thread |= rf_sched.is_starting;
}

bool rf_has_loaded_thread(void) {
  return has_loaded_thread;
}

uint32_t rf_start_up_entropy(void) {
  return entropy;
}
