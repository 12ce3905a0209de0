#include "worker/preload/forked.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "base/random.h"
#include "worker/faults/faults.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/preload/forkable.h"
#include "worker/preload/process.h"
#include "worker/preload/signals/masks.h"
#include "worker/sched/model/native.h"
#include "worker/sched/model/process.h"
#include "worker/sched/object.h"
#include "worker/sched/policy/search.h"
#include "worker/sched/sanitizer.h"

enum { GUESSED_STEPS = 64, FAIR_FROM = 20000, ABSENT_THREAD = RF_THREAD_ROOM - 1 };

static bool has_forked;  // it spares most runs a fault on the notes' page
static bool is_scheduled;
static uint64_t seed;
static ucontext_t program;

static struct {
  const void *address;
  uint32_t extra_holds;
  bool is_own;
} inherited[256];
static size_t inherited_count;

void rf_prepare_child(void) {
  if (!has_forked) seed = rf_draw(UINT16_MAX, "scheduler.children");
  has_forked = true;
  seed = rf_hash_number(seed, 1);
}

// Ending the child spares its parent a wait that would never end.
__attribute__((noreturn)) static void end_child(const char *rule, const char *start,
                                                const char *rest) {
  rf_notes *notes = rf_run_notes;
  RF_SET_TEXT(notes->childs_rule, rule);
  snprintf(notes->childs_end, sizeof notes->childs_end, "%s%s", start, rest);
  __atomic_store_n(&notes->has_ended_child, true, __ATOMIC_RELEASE);
  _exit(EXIT_FAILURE);
}

void rf_hang_in_child(void) {
  end_child("deadlock", "A forked child wants a lock that another thread held at the fork.", "");
}

static void end_as_recorded(void) {
  const rf_record *record = &rf_share->record;
  if (record->finding_count == 0) end_child("", "in a forked child, ", record->reason);
  end_child(record->findings[0].rule, "In a forked child: ", record->findings[0].message);
}

void rf_report_childs_end(void) {
  const rf_notes *notes = rf_run_notes;
  if (!has_forked || is_scheduled || !__atomic_load_n(&notes->has_ended_child, __ATOMIC_ACQUIRE))
    return;
  if (notes->childs_rule[0] == '\0') rf_give_up("%s", notes->childs_end);
  rf_report_stuck(notes->childs_rule, notes->childs_end);
  rf_abandon(RF_RUN_STUCK, notes->childs_rule);
}

static void note_lock(const rf_object *lock) {
  if (inherited_count == RF_COUNT(inherited))
    end_child("", "over 256 locks were held at a fork", "");
  inherited[inherited_count++] =
      (__typeof__(*inherited)){lock->address, lock->extra_holds, lock->owner == rf_process.forker};
}

static void go_on_scheduled(void) {
  setcontext(&program);
}

static void hold_locks(void) {
  rf_thread *absent = &rf_sched.threads[ABSENT_THREAD];
  *absent = (rf_thread){.id = ABSENT_THREAD};
  RF_SET_TEXT(rf_share->record.log.thread_names[ABSENT_THREAD], "a thread of its parent");
  for (size_t i = 0; i < inherited_count; i++) {
    rf_object *lock = rf_object_get(inherited[i].address);
    lock->owner = inherited[i].is_own ? rf_self : absent;
    lock->extra_holds = inherited[i].extra_holds;
  }
  rf_adopt_native_locks(rf_self);
}

// No timer fires early, since its parent could not tell that from a fault of the child's.
static void start_scheduler(void) {
  static const uint32_t strategies[] = {RF_STRATEGY_RANDOM, RF_STRATEGY_PCT, RF_STRATEGY_POS};
  const rf_search_plan search = {.seed = seed,
                                 .strategy = strategies[seed % RF_COUNT(strategies)],
                                 .depth = (uint32_t)(seed >> 8) % 4,
                                 .length = GUESSED_STEPS};
  const rf_draw_source no_draws = {.named = true};
  rf_share = NULL;
  rf_share_privately();
  rf_end_worker = end_as_recorded;
  rf_draws_begin(&no_draws);
  rf_fault_kinds = 0;
  rf_sched.is_starting = false;
  rf_sched.take_signals = NULL;
  rf_run_scheduled(&(rf_run_plan){
      .test = go_on_scheduled, .policy = rf_search_policy(&search), .fair_from = FAIR_FROM});
}

// TSan supports no thread in the child of a program that has threads.
void rf_schedule_forked_child(void) {
  if (rf_process.forker == NULL || rf_has_tsan() || rf_count_real_threads() != 1) return;
  const rf_thread forker = *rf_process.forker;
  const uint64_t now_ns = rf_sched.now_ns;
  inherited_count = 0;
  rf_each_owned_object(note_lock);
  rf_release_native_locks();
  rf_process.forker = NULL;
  rf_run_notes->has_scheduled_child = is_scheduled = true;
  getcontext(&program);
  if (rf_self == NULL) start_scheduler();
  rf_note_stack(rf_self, (const void *)forker.stack_top, 2 * forker.stack_bytes);
  rf_sched.now_ns = now_ns;
  hold_locks();
  rf_process_begin_run();
  rf_note_mask(NULL);
}

bool rf_is_scheduled_child(void) {
  return is_scheduled;
}
