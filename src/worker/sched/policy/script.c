#include "worker/sched/policy/script.h"

#include "worker/sched/object.h"

enum { NONE = RF_MAX_DECISIONS };

static struct {
  const rf_decision *decisions;
  uint32_t count;
  uint32_t taken;
  bool loose;
  rf_thread_set named;  // by any decision
  uint32_t next_of_thread[RF_COUNTERS][RF_THREAD_ROOM];
  uint32_t next_after[RF_MAX_DECISIONS];  // the following decision of the same thread and counter
} script;

static void diverge(void) {
  rf_sched_log *log = rf_sched.config.log;
  if (log->diverged_at == 0) log->diverged_at = log->steps > 0 ? log->steps : 1;
}

static void begin(void) {
  for (unsigned counter = 0; counter < RF_COUNTERS; counter++) {
    for (unsigned id = 0; id < RF_THREAD_ROOM; id++) script.next_of_thread[counter][id] = NONE;
  }
  script.named = (rf_thread_set){0};
  for (uint32_t i = script.count; i-- > 0;) {
    const rf_decision *decision = &script.decisions[i];
    if (decision->thread >= RF_THREAD_ROOM || rf_thread_named(decision) >= RF_THREAD_ROOM) continue;
    if (decision->kind != RF_DECIDE_CHOICE) rf_set_add(&script.named, decision->target);
    uint32_t *first = &script.next_of_thread[rf_decision_counter(decision)][decision->thread];
    script.next_after[i] = *first;
    *first = i;
  }
  script.taken = 0;
}

// Takes the decision at `*next`, if it is for this `point` and of one of the two kinds.
static const rf_decision *take_from(uint32_t *next, uint32_t point, uint8_t op,
                                    rf_decision_kind one, rf_decision_kind other) {
  for (; *next != NONE && script.decisions[*next].point < point; diverge()) {
    *next = script.next_after[*next];
  }
  if (*next == NONE) return NULL;
  const rf_decision *decision = &script.decisions[*next];
  if (decision->point != point || (decision->kind != one && decision->kind != other)) return NULL;
  if (*next != script.taken++ || decision->op != op) diverge();
  *next = script.next_after[*next];
  return decision;
}

static const rf_decision *take(const rf_thread *self, rf_decision_kind one,
                               rf_decision_kind other) {
  return take_from(&script.next_of_thread[RF_POINT_COUNTER][self->id], self->points, self->op, one,
                   other);
}

static void disturb(rf_thread *self) {
  for (const rf_decision *next; (next = take(self, RF_DECIDE_TIMER, RF_DECIDE_SPURIOUS)) != NULL;) {
    if (next->kind == RF_DECIDE_TIMER && rf_set_has(&rf_sched.timed, next->target)) {
      rf_fire_timer(self, next->target);
    } else if (next->kind == RF_DECIDE_SPURIOUS && rf_set_has(&rf_sched.spurious, next->target)) {
      rf_wake_spuriously(self, next->target);
    } else {
      diverge();
    }
  }
}

// The thread whose decision is next, or one that it waits for, or one that the script never ran.
static unsigned pick_loosely(const rf_thread_set *candidates, const rf_thread *self) {
  uint32_t next = NONE;
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    uint32_t own = script.next_of_thread[RF_POINT_COUNTER][id];
    if (own < next) next = own;
  }
  if (next == NONE) return rf_default_pick(candidates, self);
  const rf_decision *due = &script.decisions[next];
  const rf_thread *wanted = &rf_sched.threads[due->thread];
  for (unsigned hops = 0; wanted != NULL && hops < RF_THREAD_ROOM; hops++) {
    if (rf_set_has(candidates, wanted->id)) return wanted->id;
    wanted = rf_blocker(wanted);
  }
  RF_FOR_EACH_ID(id, candidates) {
    if (!rf_set_has(&script.named, id)) return id;
  }
  return rf_set_has(candidates, due->target) ? due->target : rf_default_pick(candidates, self);
}

static void note_preemption(const rf_thread *self, const rf_thread *next) {
  rf_preemption *last = rf_sched.config.log->last_preemptions;
  for (size_t i = RF_LAST_PREEMPTIONS; --i > 0;) last[i] = last[i - 1];
  last[0] =
      (rf_preemption){{{.site = self->site, .op = self->op}, {.site = next->site, .op = next->op}}};
  size_t count = 2;
  RF_FOR_EACH_ID(id, &rf_sched.enabled) {
    const rf_thread *other = &rf_sched.threads[id];
    if (other == self || other == next || count == RF_PREEMPTION_SIDES) continue;
    last[0].sides[count++] = (rf_touch){.site = other->site, .op = other->op};
  }
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  bool could_go_on = rf_set_has(candidates, self->id);
  const rf_decision *decision = take(self, RF_DECIDE_SWITCH, RF_DECIDE_PREEMPT);
  if (decision != NULL && rf_set_has(candidates, decision->target)) {
    if (could_go_on != (decision->kind == RF_DECIDE_PREEMPT)) diverge();
    if (could_go_on) note_preemption(self, &rf_sched.threads[decision->target]);
    return decision->target;
  }
  if (decision != NULL || !could_go_on) diverge();
  return script.loose && !could_go_on ? pick_loosely(candidates, self)
                                      : rf_default_pick(candidates, self);
}

// Format 1 names the thread to wake, at the point before the signal.
static uint32_t choose_named_waiter(uint32_t waiters, const rf_thread *self) {
  const rf_decision *decision = take(self, RF_DECIDE_WAKE, RF_DECIDE_WAKE);
  if (decision == NULL) return 0;
  for (uint32_t outcome = 0; outcome < waiters; outcome++) {
    if (rf_waiter_for(rf_object_get(self->address), outcome) == decision->target) return outcome;
  }
  diverge();
  return 0;
}

static uint32_t choose(const rf_choice *choice) {
  uint32_t *next = &script.next_of_thread[RF_FIRST_CHOICE_COUNTER + choice->kind][rf_self->id];
  const rf_decision *decision =
      take_from(next, choice->number, (uint8_t)choice->kind, RF_DECIDE_CHOICE, RF_DECIDE_CHOICE);
  if (decision != NULL && decision->target < choice->outcomes) return decision->target;
  if (decision != NULL) diverge();
  return choice->kind == RF_CHOICE_WAITER ? choose_named_waiter(choice->outcomes, rf_self) : 0;
}

static void end(void) {
  if (script.taken != script.count) diverge();
}

const rf_policy *rf_script_policy(const rf_decision *decisions, uint32_t count, bool loose) {
  static const rf_policy policy = {
      .begin = begin, .disturb = disturb, .pick = pick, .choose = choose, .end = end};
  script.decisions = decisions;
  script.count = count;
  script.loose = loose;
  return &policy;
}
