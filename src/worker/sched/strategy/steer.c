// Steering, after RFF (Wolff and others, 2024) and Maple (Yu and others, 2012). Each of a few
// orders asks that a thread at one place see what another has just done at another. Threads wait at
// those places until that can happen, and everything else is scheduled at random.
#include "worker/sched/strategy/strategy.h"

typedef struct {
  rf_order order;
  uint32_t passes[2];     // visits to each place that are still to go by
  rf_thread_set at[2];    // the threads that wait at each
  bool meets;             // `first` waits until a thread is at `then`
  bool dawdles;           // once `first` is passed, the other threads go before the one at `then`
  bool repeats;           // it is asked for again once it is met
  uint32_t lead, lag;     // steps, once it is met, for which one thread runs on and the other waits
  unsigned opener;        // who has been by `first`, while nobody has followed; or RF_NO_THREAD
  const void *held_lock;  // that it took there and still holds
  unsigned leader, lagger;
  uint32_t met_at;
} goal;

// Of the threads that can run, one of the first class that has any does.
enum { DUE, LEADING, FREE, LAGGING, EARLY, OPENING, WAITING, CLASSES };

static rf_dice dice;
static goal goals[RF_MAX_ORDERS];
static uint32_t goal_count;
static uint32_t give_up_at;
static uint32_t switch_one_in;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define FOR_EACH_GOAL(name) for (goal *name = goals; (name) < goals + goal_count; (name)++)

// An order has dice of its own, so that adding another to an input leaves it as it was.
static goal plan_goal(rf_order order, uint64_t seed) {
  static const uint32_t spans[] = {0, 3, 12, 48, 48, INT32_MAX};
  rf_dice own = {
      rf_hash_number(seed, (uint64_t)order.places[RF_FIRST] << 16 | order.places[RF_THEN])};
  goal made = {.order = order, .opener = RF_NO_THREAD, .leader = RF_NO_THREAD};
  made.passes[order.late_side] = rf_roll(&own, 1U << order.lateness);
  if (order.lateness > 0 && rf_roll(&own, 4) == 0) made.passes[order.late_side] = UINT32_MAX;
  made.dawdles = rf_roll(&own, 5) == 0;
  made.meets = rf_roll(&own, 4) != 0;
  made.repeats = rf_roll(&own, 2) == 0;
  made.lead = spans[rf_roll(&own, RF_COUNT(spans))];
  made.lag = spans[rf_roll(&own, RF_COUNT(spans))];
  return made;
}

static void begin(const rf_search_plan *plan) {
  dice.state = plan->seed;
  goal_count = plan->orders.count;
  for (uint32_t i = 0; i < goal_count; i++) goals[i] = plan_goal(plan->orders.items[i], plan->seed);
  switch_one_in = plan->depth < 4 ? 1 : 1U << (plan->depth - 3);
  // A thread may be polling for one that waits.
  give_up_at = 200 + 3 * plan->length;
}

RF_INLINE void note_arrival(goal *each, const rf_thread *self) {
  bool lets_go =
      self->op == RF_OP_BLOCK || (self->op == RF_OP_UNLOCK && self->address == each->held_lock);
  if (self->id == each->opener && lets_go) each->held_lock = NULL;
  if (!rf_may_race(self->op, self->address)) return;
  uint16_t place = rf_place_code(self->site, self->op);
  for (int side = RF_FIRST; side <= RF_THEN; side++) {
    if (place != each->order.places[side]) continue;
    rf_set_add_if(&each->at[side], self->id, each->passes[side] == 0);
    each->passes[side] -= each->passes[side] > 0;
  }
}

RF_INLINE bool has_partner(const goal *each, unsigned id) {
  RF_FOR_EACH_ID(other, &each->at[RF_THEN]) {
    if (other != id && rf_sched.threads[other].address == rf_sched.threads[id].address) return true;
  }
  return false;
}

RF_INLINE void sort_threads(const goal *each, rf_thread_set *classes) {
  uint32_t since = rf_sched.config.log->steps - each->met_at;
  if (each->leader != RF_NO_THREAD) {
    rf_set_add_if(&classes[LEADING], each->leader, since <= each->lead);
    rf_set_add_if(&classes[LAGGING], each->lagger, since <= each->lag);
  }
  if (each->opener != RF_NO_THREAD) {
    RF_FOR_EACH_ID(id, &each->at[RF_THEN]) {
      rf_set_add_if(&classes[each->dawdles ? LAGGING : DUE], id, id != each->opener);
    }
    rf_set_add(&classes[each->held_lock != NULL ? LEADING : OPENING], each->opener);
    return;
  }
  rf_set_add_all(&classes[WAITING], &each->at[RF_THEN]);
  RF_FOR_EACH_ID(id, &each->at[RF_FIRST]) {
    rf_set_add_if(&classes[DUE], id, has_partner(each, id));
    rf_set_add_if(&classes[EARLY], id, each->meets);
  }
}

// A thread in several classes is due if any order says so, and otherwise as slow as any says.
RF_INLINE rf_thread_set foremost(const rf_thread_set *candidates, rf_thread_set *classes) {
  rf_thread_set best = *candidates;
  rf_thread_set rest = *candidates;
#pragma GCC unroll 4
  for (int slow = WAITING; slow > FREE; slow--) {
    rest = rf_set_without(&rest, &classes[slow]);
    best = rf_set_either(rf_set_empty(&rest), &best, &rest);
  }
  rf_thread_set leading = rf_set_within(&best, &classes[LEADING]);
  best = rf_set_either(rf_set_empty(&leading), &best, &leading);
  rf_thread_set due = rf_set_within(candidates, &classes[DUE]);
  return rf_set_either(rf_set_empty(&due), &best, &due);
}

RF_INLINE void note_departure(goal *each, const rf_thread *next) {
  bool is_first = rf_set_has(&each->at[RF_FIRST], next->id);
  bool is_then = rf_set_has(&each->at[RF_THEN], next->id);
  rf_set_remove(&each->at[RF_FIRST], next->id);
  rf_set_remove(&each->at[RF_THEN], next->id);
  if (each->opener == next->id && each->held_lock == NULL) each->opener = RF_NO_THREAD;
  if (each->opener == RF_NO_THREAD) {
    if (!is_first) return;
    each->opener = next->id;
    each->held_lock = rf_op_takes_lock(next->op) ? next->address : NULL;
  } else if (is_then && each->opener != next->id) {
    each->leader = next->id;
    each->lagger = each->opener;
    each->met_at = rf_sched.config.log->steps;
    each->opener = RF_NO_THREAD;
    if (each->repeats) return;
    each->passes[RF_FIRST] = each->passes[RF_THEN] = UINT32_MAX;
    each->at[RF_FIRST] = each->at[RF_THEN] = (rf_thread_set){0};
  }
}

RF_INLINE unsigned pick(const rf_thread_set *candidates, rf_thread *self) {
  if (RF_UNLIKELY(rf_sched.config.log->steps > give_up_at)) goal_count = 0;
  rf_thread_set classes[CLASSES] = {0};
  FOR_EACH_GOAL(each) {
    note_arrival(each, self);
    sort_threads(each, classes);
  }
  // A thread that yields may be spinning on one that waits.
  bool is_patient = self->op != RF_OP_YIELD || rf_roll(&dice, 16) != 0;
  rf_thread_set allowed = is_patient ? foremost(candidates, classes) : *candidates;
  bool stays = rf_roll(&dice, switch_one_in) != 0 && rf_set_has(&allowed, self->id);
  unsigned next = stays ? self->id : rf_random_member(&dice, &allowed);
  FOR_EACH_GOAL(each) note_departure(each, &rf_sched.threads[next]);
  return next;
}

RF_DEFINE_STRATEGY(rf_steering_strategy);
