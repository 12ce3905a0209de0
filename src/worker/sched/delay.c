// Time that passes while a thread could run, as on a slow machine. Delays add up over a run, since
// a subject's deadline is missed by their sum.
#include "worker/sched/core.h"

// About what a yield, or a turn of the fair phase, takes on a busy machine.
enum { PLAUSIBLE_SPIN_NS = 8000 };
// As many yields in a row, with nothing seen to change, as make a livelock if no timer ends them.
enum { WAITING_YIELDS = 50000 };

static struct {
  uint64_t unproven_ns;  // that went by in spinning since anything was seen to change
  uint32_t yields;
  bool was_slowed;
  bool is_waiting;  // the spinning threads wait for a timer, so time holds none of them up
} spinning;

static void hold(rf_delay *delay, rf_thread *held, uint64_t for_ns, bool fires_timer) {
  held->held_ns += for_ns;
  if (!fires_timer || held->held_ns <= delay->held_ns) return;
  delay->held_ns = held->held_ns;
  delay->thread = held->id;
}

void rf_delay_until(uint64_t to_ns) {
  rf_delay *delay = &rf_sched.config.log->delay;
  uint64_t first_due_ns = rf_earliest_deadline();
  uint64_t from_ns = rf_set_empty(&rf_sched.enabled) ? first_due_ns : rf_sched.now_ns;
  if (to_ns > from_ns) {
    delay->total_ns += to_ns - from_ns;
    RF_FOR_EACH_ID(id, &rf_sched.live) {
      rf_thread *thread = &rf_sched.threads[id];
      uint64_t since_ns = rf_set_has(&rf_sched.enabled, id) ? rf_sched.now_ns : thread->deadline_ns;
      if (since_ns < to_ns) hold(delay, thread, to_ns - since_ns, first_due_ns <= to_ns);
    }
  }
  rf_advance_clock(to_ns);
}

// Busy threads would use up the allowance in a few hundred yields, and every run of a test with a
// deadline would give up. So its second half goes by at a plausible pace.
static uint64_t slow_down(uint64_t wanted_ns) {
  uint64_t allowed_ns = rf_sched.config.max_delay_ns;
  uint64_t used_ns = rf_sched.config.log->delay.total_ns;
  uint64_t quick_ns = used_ns < allowed_ns / 2 ? allowed_ns / 2 - used_ns : 0;
  if (used_ns >= allowed_ns || wanted_ns <= quick_ns + PLAUSIBLE_SPIN_NS) return wanted_ns;
  spinning.was_slowed = true;
  return quick_ns + PLAUSIBLE_SPIN_NS;
}

bool rf_spin_for(uint64_t wanted_ns) {
  if (rf_self->op == RF_OP_YIELD && ++spinning.yields == WAITING_YIELDS) rf_spinning_was_waiting();
  uint64_t left_ns = rf_earliest_deadline() - rf_sched.now_ns;
  uint64_t spent_ns = wanted_ns < left_ns ? wanted_ns : left_ns;
  if (spinning.is_waiting) {
    rf_advance_clock(rf_sched.now_ns + spent_ns);
  } else {
    spent_ns = slow_down(spent_ns);
    if (!rf_set_empty(&rf_sched.enabled)) spinning.unproven_ns += spent_ns;
    rf_delay_until(rf_sched.now_ns + spent_ns);
  }
  return spent_ns == left_ns;
}

void rf_spinning_was_work(void) {
  spinning = (__typeof__(spinning)){0};
}

bool rf_spinning_was_waiting(void) {
  if (!spinning.was_slowed) return false;
  rf_sched.config.log->delay.total_ns -= spinning.unproven_ns;
  spinning = (__typeof__(spinning)){.is_waiting = true};
  return true;
}
