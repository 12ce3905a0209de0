#include "worker/sched/policy/explore.h"

#include "base/random.h"
#include "worker/sched/core.h"
#include "worker/sched/policy/history.h"

typedef enum { DISTURBANCE, PICK, CHOICE } fork_kind;

static rf_tree *tree;
static uint32_t position;
static uint32_t budget;
static uint32_t contended_steps;
static unsigned woken;  // by a disturbance at this step
static bool must_run_woken;
static bool could_go_on;  // at this step, before any time passed

static void begin(void) {
  position = contended_steps = 0;
  budget = tree->bound;
  rf_history_begin();
}

// True if this state has been searched before, with at least this much budget. The low bits of an
// entry hold the budget.
static bool has_seen(uint64_t state) {
  uint64_t *entry = &tree->seen[(state >> 8) % RF_SEEN_STATES];
  uint64_t key = state & ~(uint64_t)RF_MAX_PREEMPTIONS;
  if (*entry >= key + budget && *entry <= key + RF_MAX_PREEMPTIONS) return true;
  *entry = key + budget;
  return false;
}

static uint32_t follow(uint32_t count, bool is_draw) {
  if (position == tree->length) {
    if (position == RF_MAX_FORKS) rf_abandon(RF_RUN_UNMODELLED, "so many choices in one run");
    tree->path[tree->length++] = (rf_fork){.count = count, .is_draw = is_draw};
  }
  const rf_fork *fork = &tree->path[position++];
  if (fork->count == count && fork->is_draw == is_draw) return fork->taken;
  tree->misfit = true;
  return 0;
}

static uint32_t branch(uint32_t count, fork_kind kind, const rf_thread *self) {
  if (count == 1 || tree->draws_only) return 0;
  if (position == tree->length) {
    // Who ran last matters only if it can go on, since leaving it then costs a preemption.
    unsigned last = rf_set_has(&rf_sched.enabled, self->id) ? self->id : RF_NO_THREAD;
    uint64_t state = rf_hash_number(rf_history_state(), (uint64_t)last << 8 | kind);
    if (!tree->cut && tree->reduce) tree->cut = has_seen(state);
    if (tree->cut) return 0;
  }
  return follow(count, false);
}

uint32_t rf_explore_draw(uint32_t count) {
  uint32_t value = count > 1 && (position < tree->length || !tree->cut) ? follow(count, true) : 0;
  rf_history_add_barrier(value);
  return value;
}

// A spurious wakeup matters only when the thread runs, so it is offered only if it can, at once.
static rf_thread_set spurious_candidates(void) {
  rf_thread_set wakeable = rf_sched.spurious;
  RF_FOR_EACH_ID(id, &rf_sched.spurious) {
    const rf_object *mutex = rf_sched.threads[id].relock;
    if (mutex != NULL && mutex->owner != NULL) rf_set_remove(&wakeable, id);
  }
  return wakeable;
}

void rf_explore_note_pointer(const rf_thread *holder, const void *address) {
  if (!rf_sched.config.log->sees_memory) return;
  const rf_thread *owner = rf_stack_owner(address);
  if (owner != NULL && owner != holder) tree->reached_stacks |= rf_stack_bit(owner->id);
}

static void note_argument(const rf_thread *created) {
  rf_explore_note_pointer(created, created->argument);
}

static void disturb(rf_thread *self) {
  if (tree->reduce && !(tree->cut && position == tree->length)) rf_history_end_step(self);
  tree->ops |= 1ULL << self->op;
  could_go_on = rf_set_has(&rf_sched.enabled, self->id);
  rf_explore_note_pointer(self, self->address);
  if (self->op == RF_OP_CREATE) note_argument(self->address);
  woken = RF_NO_THREAD;
  if (budget == 0) return;
  rf_thread_set wakeable = spurious_candidates();
  unsigned timers = rf_set_count(&rf_sched.timed);
  uint32_t taken = branch(1 + timers + rf_set_count(&wakeable), DISTURBANCE, self);
  if (taken-- == 0) return;
  budget--;
  must_run_woken = taken >= timers;
  if (must_run_woken) {
    woken = rf_set_nth(&wakeable, taken - timers);
    rf_wake_spuriously(self, woken);
  } else {
    woken = rf_set_nth(&rf_sched.timed, taken);
    rf_fire_timer(self, woken);
  }
  rf_history_add_barrier((uint64_t)woken << 1 | must_run_woken);
}

static unsigned pick_member(rf_thread_set set, unsigned first, const rf_thread *self) {
  uint32_t taken = branch(rf_set_count(&set), PICK, self);
  rf_set_remove(&set, first);
  return taken == 0 ? first : rf_set_nth(&set, taken - 1);
}

// A yield passes to the next thread round. Were that free, spinners would branch for ever.
static unsigned pick_next(const rf_thread_set *candidates, rf_thread *self) {
  unsigned usual = rf_default_pick(candidates, self);
  bool has_woken = woken != RF_NO_THREAD && rf_set_has(candidates, woken);
  if (has_woken && must_run_woken) return woken;
  if (!rf_set_has(&rf_sched.enabled, self->id)) return pick_member(*candidates, usual, self);

  rf_thread_set affordable = budget > 0 ? *candidates : (rf_thread_set){0};
  rf_set_add(&affordable, usual);
  if (has_woken) rf_set_add(&affordable, woken);
  unsigned next = pick_member(affordable, usual, self);
  if (next != usual && next != woken) budget--;
  return next;
}

// A thread that runs alone, as in a long set-up, has no schedules and so uses up no steps.
static void limit_run(const rf_thread_set *candidates, const rf_thread *self) {
  bool waits = self->op == RF_OP_YIELD || !could_go_on;
  contended_steps += rf_set_count(candidates) > 1 || (waits && rf_set_count(&rf_sched.live) > 1);
  if (contended_steps >= RF_CONTENDED_STEPS || position >= RF_MAX_FORKS - RF_THREAD_ROOM) {
    rf_sched.config.fair_from = rf_sched.config.log->steps + 1;
  }
}

static unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  unsigned next = pick_next(candidates, self);
  limit_run(candidates, self);
  rf_history_begin_step(&rf_sched.threads[next]);
  return next;
}

static uint32_t choose(const rf_choice *choice) {
  bool is_unfair = rf_choice_is_unfair(choice->kind);
  uint32_t outcome = is_unfair && budget == 0 ? 0 : branch(choice->outcomes, CHOICE, rf_self);
  budget -= is_unfair && outcome != 0;
  rf_history_add_to_step(rf_self, outcome);
  return outcome;
}

const rf_policy *rf_explore_policy(rf_tree *explored) {
  static const rf_policy policy = {
      .begin = begin, .disturb = disturb, .pick = pick, .choose = choose};
  tree = explored;
  return &policy;
}

bool rf_is_exploring(void) {
  return rf_sched.config.policy->pick == pick;
}

const rf_fork *rf_tree_advance(rf_tree *advanced) {
  advanced->cut = false;
  for (; advanced->length > 0; advanced->length--) {
    rf_fork *last = &advanced->path[advanced->length - 1];
    if (++last->taken < last->count) return last;
  }
  return NULL;
}
