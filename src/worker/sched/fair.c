// The fair phase: threads take turns, timers keep to the clock, and progress is demanded.
// Cases do not list its switches, so changing how it picks changes what they replay.
#include "worker/sched/core.h"
#include "worker/sched/recurrence.h"

enum {
  QUANTUM_STEPS = 64,
  STALL_STEPS = 50000,  // with no progress, before a livelock is suspected
  // A run that goes on this many times as long may be endless, events or not.
  ENDLESS_FACTOR = 200,
  MAX_REPRIEVES = 4,
  // A whole program has no events, so it is judged by whether its threads do anything but wait.
  // A loop that also takes locks may be changing data unseen, so its waits weigh less.
  MAX_IDLENESS = 750000,
  BARE_WAIT_IDLENESS = 15,
  BUSY_POINTS = 1000,    // a thread that goes this long without waiting is at work
  IDLE_WAIT_STEPS = 50,  // about what one costs, against a step with no switch
  MAX_EFFORT_STEPS = 100000000,
  LONG_WAIT_STEPS = 1000000,
  LONG_SLEEP_STEPS = 200000,
  // Both must go by, with `main` stuck, before timers that keep ticking are called a livelock.
  MAX_TICKS = 100000,
  MAX_TICKING_S = 600,
};

// Why the run's state is being watched for recurrence.
typedef enum { NO_SUSPICION, STALLED, ENDLESS, OUT_OF_STEPS } suspicion;

static struct {
  bool has_scenario;  // which is bounded, and makes an event of all progress
  uint32_t progress_at;
  uint32_t reprieves;
  uint32_t quantum_ends_at;
  uint32_t turns;
  uint32_t worked_at;
  uint32_t idleness;
  uint32_t effort_steps;  // in a whole program, since any progress
  uint32_t busy_at;       // when a thread last did more than wait
  bool spins_bare;        // since any work, a thread has been seen to spin with no call
  suspicion suspected;
  uint32_t suspected_at;
  uint32_t stall_watch_at, endless_watch_at;  // no watch begins before these steps
} fair;

void rf_fair_reset(void) {
  fair = (__typeof__(fair)){0};
}

void rf_sched_expect_bounded_run(void) {
  fair.has_scenario = true;
}

void rf_note_work(void) {
  fair.progress_at = fair.worked_at = fair.busy_at = rf_sched.config.log->steps;
  fair.stall_watch_at = 0;
  fair.spins_bare = false;
  if (fair.suspected == STALLED) fair.suspected = NO_SUSPICION;
  fair.reprieves = fair.idleness = 0;
  rf_spinning_was_work();
}

void rf_sched_note_progress(void) {
  rf_note_work();
  if (rf_sched.config.fresh_process) {
    fair.effort_steps = 0;
    fair.suspected = NO_SUSPICION;
  }
  rf_sched.spins = 0;
  rf_sched.touched_shared = true;
}

void rf_note_spin(void) {
  if (rf_sched.check_descriptors != NULL) rf_sched.check_descriptors(false);
  if (rf_set_empty(&rf_sched.timed)) return;
  uint32_t doublings = rf_sched.spins++ / 4;
  if (rf_spin_for((uint64_t)1000 << (doublings < 30 ? doublings : 30))) rf_sched.spins = 0;
}

void rf_note_long_spin(uint32_t yields) {
  fair.idleness += yields * BARE_WAIT_IDLENESS;
  fair.spins_bare = true;
  rf_sched.spins += yields;
}

static unsigned next_round(const rf_thread_set *candidates, const rf_thread *self) {
  unsigned next = rf_set_next(candidates, self->id + 1U);
  return next != RF_NO_THREAD ? next : rf_set_next(candidates, 0);
}

unsigned rf_default_pick(const rf_thread_set *candidates, const rf_thread *self) {
  return rf_set_has(candidates, self->id) ? self->id : next_round(candidates, self);
}

// The length varies, or a looping thread might always be stopped with the same lock held.
static void start_quantum(uint32_t step) {
  fair.quantum_ends_at = step + QUANTUM_STEPS + fair.turns++ * 7 % 31;
}

unsigned rf_fair_pick(const rf_thread_set *candidates, rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if (fair.turns == 0) start_quantum(step);
  bool spent = step >= fair.quantum_ends_at;
  unsigned next = spent ? next_round(candidates, self) : rf_default_pick(candidates, self);
  if (next != self->id) start_quantum(step);
  return next;
}

// A thread that has slept through the whole stall may be what the others poll for. Its timer gets
// the chance to fire before the stall is called a livelock.
static bool reprieve(uint32_t step, uint32_t stall_steps) {
  if (rf_spinning_was_waiting()) {
    fair.progress_at = step;
    return true;
  }
  uint64_t earliest_ns = RF_NEVER;
  RF_FOR_EACH_ID(id, &rf_sched.timed) {
    const rf_thread *thread = &rf_sched.threads[id];
    bool slept_through = step - thread->blocked_at > stall_steps / 2;
    if (slept_through && thread->deadline_ns < earliest_ns) earliest_ns = thread->deadline_ns;
  }
  if (earliest_ns == RF_NEVER || fair.reprieves == MAX_REPRIEVES) return false;
  fair.reprieves++;
  fair.progress_at = step;
  rf_advance_clock(earliest_ns);
  return true;
}

// A program that polls may also be watching the clock for a deadline of its own.
static bool reprieve_program(uint32_t step) {
  static const uint64_t hour_ns = 3600 * (uint64_t)1000000000;
  fair.idleness = 0;
  if (reprieve(step, step - fair.progress_at)) return true;
  if (fair.reprieves == MAX_REPRIEVES) return false;
  fair.reprieves = MAX_REPRIEVES;
  rf_advance_clock(rf_sched.now_ns + hour_ns);
  return true;
}

static bool is_working(const rf_thread *self) {
  return self->op == RF_OP_SIGNAL || self->op == RF_OP_BROADCAST || self->op == RF_OP_SEM_POST ||
         self->op == RF_OP_FUTEX_WAKE || self->points - self->idle_at_point > BUSY_POINTS;
}

// A condition wait has two points.
static void count_wait(rf_thread *self) {
  fair.idleness += self->points - self->idle_at_point <= 2 ? BARE_WAIT_IDLENESS : 1;
  self->idle_at_point = self->points;
}

// The thread that main waits for in the end, or main itself, if no timer will wake it.
static const rf_thread *stuck_beneath_main(void) {
  const rf_thread *thread = &rf_sched.threads[0];
  for (unsigned hops = 0; hops < RF_THREAD_ROOM; hops++) {
    if (thread->finished || rf_set_has(&rf_sched.enabled, thread->id) ||
        rf_set_has(&rf_sched.timed, thread->id)) {
      return NULL;
    }
    if (rf_blocker(thread) == NULL) break;
    thread = rf_blocker(thread);
  }
  return thread;
}

// This stays the same while it is stuck. A signal's handler has it pass points, but ends no wait
// for a condition or a lock.
static uint32_t headway_of(const rf_thread *thread) {
  return thread->op == RF_OP_BLOCK || rf_blocker(thread) != NULL ? thread->wakes : thread->points;
}

// A heartbeat thread keeps a deadlock from being one, and what it writes looks like progress.
static void count_tick(rf_thread *self, uint32_t step) {
  static struct {
    const rf_thread *thread;
    const void *address;
    uint32_t headway, ticks, since_step;
    uint64_t since_ns;
  } watched;
  const rf_thread *stuck = stuck_beneath_main();
  if (stuck == NULL) return;
  if (stuck != watched.thread || stuck->address != watched.address ||
      headway_of(stuck) != watched.headway) {
    watched =
        (__typeof__(watched)){stuck, stuck->address, headway_of(stuck), 0, step, rf_sched.now_ns};
    return;
  }
  uint64_t waited_s = (rf_sched.now_ns - watched.since_ns) / 1000000000;
  if (++watched.ticks < MAX_TICKS || waited_s < MAX_TICKING_S) return;
  uint32_t steps = step - watched.since_step;
  if (!reprieve(step, steps)) rf_report_livelock(self, steps, false);
  watched.thread = NULL;
}

static void suspect(suspicion why, uint32_t step) {
  fair.suspected = why;
  fair.suspected_at = step;
  rf_recurrence_begin(why == OUT_OF_STEPS);
}

static bool watches_clock(void) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    const rf_thread *thread = &rf_sched.threads[id];
    bool has_read = thread->clock_readings > 0;
    if (has_read && thread->points - thread->clock_read_at_point < BUSY_POINTS) return true;
  }
  return false;
}

// Threads that only wait and read the clock are stuck, though what they read changes. A program at
// work may be waiting for another process, though its own state recurs.
static void judge_at_limit(rf_thread *self, uint32_t step, bool recurs) {
  bool only_waits = step - fair.busy_at > LONG_WAIT_STEPS;
  if (only_waits ? recurs || watches_clock() : recurs && !rf_sched.config.fresh_process) {
    rf_report_livelock(self, step - rf_sched.config.log->fair_from, false);
  }
  rf_abandon(RF_RUN_UNMODELLED,
             "a run this long: it is a livelock, or the subject needs a smaller workload");
}

static bool is_busy(uint32_t step) {
  return step - fair.busy_at <= STALL_STEPS / 2;
}

// If threads only wait, sleepers are woken as the watch goes, to show whether they get anywhere.
// Beside what may be a job, that would fire its watchdog, so it is left until the job is ruled out.
static void watch(rf_thread *self, uint32_t step) {
  if (!is_busy(step) && (step - fair.suspected_at) % (RF_WATCH_STEPS / 4) == 1) {
    fair.reprieves = 0;
    reprieve(step, RF_WATCH_STEPS / 4);
  }
  rf_recurrence seen = rf_recurrence_step(self);
  if (seen == RF_STILL_WATCHING) return;
  if (fair.suspected == OUT_OF_STEPS) judge_at_limit(self, step, seen == RF_STATE_RECURS);
  bool is_stalled = fair.suspected == STALLED;
  uint32_t steps = step - (is_stalled ? fair.worked_at : rf_sched.config.log->fair_from);
  fair.suspected = NO_SUSPICION;
  if (seen == RF_STATE_RECURS) {
    if (is_busy(step) && reprieve(step, steps)) return;
    rf_report_livelock(self, steps, is_stalled);
  }
  *(is_stalled ? &fair.stall_watch_at : &fair.endless_watch_at) = step + steps;
  fair.reprieves = 0;
}

// A program may lock for ever on behalf of another process, so only endless waiting is a stall.
static void check_program(rf_thread *self, uint32_t step, bool waits) {
  bool waits_again = self->wake_reason == RF_INTERRUPTED && self->waits_on != NULL;
  if (waits ? self->op != RF_OP_YIELD : waits_again) count_tick(self, step);
  if (is_working(self)) rf_note_work();
  if (fair.idleness <= MAX_IDLENESS || reprieve_program(step)) return;
  if (fair.spins_bare) rf_report_livelock(self, step - fair.worked_at, true);
  if (step >= fair.stall_watch_at) suspect(STALLED, step);
}

static void check_stall(rf_thread *self, uint32_t step) {
  if (step - fair.progress_at <= STALL_STEPS) return;
  if (!is_busy(step)) {
    if (reprieve(step, STALL_STEPS)) return;
    if (fair.has_scenario) rf_report_livelock(self, STALL_STEPS, true);
  }
  if (step >= fair.stall_watch_at) suspect(STALLED, step);
}

static void check_target(rf_thread *self, uint32_t step) {
  uint32_t fair_steps = step - rf_sched.config.log->fair_from;
  check_stall(self, step);
  if (fair_steps / ENDLESS_FACTOR <= STALL_STEPS) return;
  if (fair.has_scenario && step - fair.worked_at < STALL_STEPS) {
    rf_report_livelock(self, fair_steps, false);
  }
  if (step >= fair.endless_watch_at) suspect(ENDLESS, step);
}

// A stress test lets its threads work for some seconds, which would be billions of steps. The jump
// counts as a delay, since the test may have expected more of them in that time.
static void wake_main(uint32_t step) {
  const rf_thread *first = &rf_sched.threads[0];
  if (first->op == RF_OP_SLEEP && rf_set_has(&rf_sched.timed, 0) &&
      step - first->blocked_at > LONG_SLEEP_STEPS && is_busy(step)) {
    rf_sched.config.log->woke_main = true;
    rf_delay_until(first->deadline_ns);
  }
}

void rf_fair_check_progress(rf_thread *self) {
  uint32_t step = rf_sched.config.log->steps;
  if ((step - rf_sched.config.log->fair_from) % QUANTUM_STEPS == QUANTUM_STEPS - 1) rf_note_spin();
  bool waits = self->op == RF_OP_YIELD ||
               (rf_set_has(&rf_sched.timed, self->id) && self->wake_reason == RF_TIMED_OUT);
  if (waits) count_wait(self);
  if (is_working(self)) fair.busy_at = step;
  if (rf_sched.config.wakes_main) wake_main(step);
  fair.effort_steps += waits ? IDLE_WAIT_STEPS : 1;
  if (fair.suspected != NO_SUSPICION) {
    watch(self, step);
  } else if (fair.effort_steps > MAX_EFFORT_STEPS || step > INT32_MAX) {
    suspect(OUT_OF_STEPS, step);
  } else if (rf_sched.config.fresh_process) {
    check_program(self, step, waits);
  } else {
    check_target(self, step);
  }
}
