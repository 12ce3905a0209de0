#include "worker/sched/policy/contention.h"

#include <string.h>
#include <sys/mman.h>

#include "worker/sched/policy/chance.h"
#include "worker/sched/strategy/strategy.h"

enum { PLACES = 1 << 12, OBJECTS = 1 << 10, CERTAIN = 1 << 16 };

// By a hash of a site and its operation. Two places that share one only share their odds.
typedef struct {
  uint32_t visits;  // at which another thread could have run
  bool is_contended;
} place;

static place *seen;  // by the latest run, and shared with its process
static place known[PLACES];
static uint32_t contended_count;
static uint64_t run_seed;
static rf_lingering plan;

static struct {
  rf_dice dice;
  uint32_t switches_per_place;
  bool skips_locks;    // the point after an unlock does as well, but for accesses that are not seen
  bool always_leaves;  // a switch is to another thread
  uint32_t lingers;
  uint32_t suspect_odds[RF_PREEMPTION_SIDES];
  rf_thread_set lingering;
  uint32_t since[RF_THREAD_ROOM];
  // The last to use each object, and from where.
  struct {
    const void *address;
    uint16_t thread, place;
    bool is_shared;
  } objects[OBJECTS];
} run;

static void learn(void) {
  contended_count = 0;
  for (size_t i = 0; i < PLACES; i++) {
    if (seen[i].visits > 0) {
      known[i].visits =
          known[i].visits == 0 ? seen[i].visits : (3 * known[i].visits + seen[i].visits + 2) / 4;
    }
    known[i].is_contended |= seen[i].is_contended;
    contended_count += known[i].is_contended && known[i].visits > 0;
  }
  memset(seen, 0, PLACES * sizeof *seen);
}

static uint16_t place_of(const void *site, uint8_t op) {
  return (uint16_t)(rf_hash_number(rf_site_code(site), op) % PLACES);
}

static const place *suspect(size_t side) {
  return &known[place_of(plan.suspect.sides[side].site, plan.suspect.sides[side].op)];
}

static void begin(void) {
  static const uint32_t switches[] = {2, 4, 16, UINT32_MAX};
  run.dice.state = rf_scramble(run_seed);
  run.switches_per_place = switches[rf_roll(&run.dice, RF_COUNT(switches))];
  run.skips_locks = rf_roll(&run.dice, 2) == 0;
  run.always_leaves = rf_roll(&run.dice, 2) == 0;
  run.lingers = 0;
  run.lingering = (rf_thread_set){0};
  for (size_t i = 0; i < RF_COUNT(run.suspect_odds); i++) {
    run.suspect_odds[i] = CERTAIN / (1 + rf_roll(&run.dice, suspect(i)->visits + 1));
    if (i > 0 && rf_roll(&run.dice, 3) == 0) run.suspect_odds[i] = 0;
  }
}

static uint16_t note_place(const rf_thread *self) {
  uint16_t index = place_of(self->site, self->op);
  if (self->address == NULL) return index;
  __typeof__(*run.objects) *last = &run.objects[rf_scramble((uintptr_t)self->address) % OBJECTS];
  bool is_same = last->address == self->address;
  bool is_shared = is_same && (last->is_shared || last->thread != self->id);
  if (is_shared) seen[index].is_contended = seen[last->place].is_contended = true;
  *last = (__typeof__(*last)){self->address, self->id, index, is_shared};
  return index;
}

// The caller's place, if it could go on and so could another. Otherwise NULL.
static const place *open_place(const rf_thread_set *candidates, const rf_thread *self) {
  uint16_t index = note_place(self);
  if (!rf_set_has(candidates, self->id) || rf_set_count(candidates) == 1) return NULL;
  seen[index].visits++;
  return &known[index];
}

// A new place counts as contended, and so does a thread's start.
static unsigned pick_to_walk(const rf_thread_set *candidates, rf_thread *self) {
  const place *here = open_place(candidates, self);
  if (here == NULL) return rf_random_member(&run.dice, candidates);
  bool is_dull = here->visits > 0 && !here->is_contended && self->op != RF_OP_CREATE;
  if (is_dull || (run.skips_locks && self->op == RF_OP_LOCK) ||
      rf_roll(&run.dice, here->visits) >= run.switches_per_place) {
    return self->id;
  }
  rf_thread_set others = *candidates;
  rf_set_remove_if(&others, self->id, run.always_leaves);
  return rf_random_member(&run.dice, &others);
}

// A place that no run has reached may be a rare one. One where no object was ever shared may still
// lie between accesses that are not seen.
static uint32_t odds_at(const place *here) {
  enum { FIRST_GUESS = 64, UNCONTENDED_SHARE = 8, NEW_PLACE_VISITS = 4 };
  for (size_t i = 0; i < RF_COUNT(run.suspect_odds); i++) {
    if (plan.suspect.sides[i].site != NULL && here == suspect(i)) return run.suspect_odds[i];
  }
  uint32_t each = CERTAIN / (contended_count > 0 ? contended_count : FIRST_GUESS) * plan.usual;
  if (here->visits == 0) return each / NEW_PLACE_VISITS;
  return each / here->visits / (here->is_contended ? 1 : UNCONTENDED_SHARE);
}

static unsigned longest_lingering(const rf_thread_set *candidates) {
  unsigned longest = rf_set_next(candidates, 0);
  RF_FOR_EACH_ID(id, candidates) {
    if (run.since[id] < run.since[longest]) longest = id;
  }
  return longest;
}

static unsigned pick_to_linger(const rf_thread_set *candidates, rf_thread *self) {
  const place *here = open_place(candidates, self);
  if (here != NULL) {
    if (run.lingers == plan.most || rf_roll(&run.dice, CERTAIN) >= odds_at(here)) return self->id;
    run.lingers++;
    run.since[self->id] = rf_sched.config.log->steps;
    rf_set_add(&run.lingering, self->id);
  }
  // A thread that yields may be spinning on one that lingers.
  bool is_patient = self->op != RF_OP_YIELD || rf_roll(&run.dice, 8) != 0;
  rf_thread_set others = is_patient ? rf_set_without(candidates, &run.lingering) : *candidates;
  unsigned next =
      rf_set_empty(&others) ? longest_lingering(candidates) : rf_random_member(&run.dice, &others);
  rf_set_remove(&run.lingering, next);
  return next;
}

static void disturb(rf_thread *self) {
  (void)self;
}

static uint32_t choose(const rf_choice *choice) {
  return rf_outcome_by_chance(choice, &run.dice, run_seed);
}

static void prepare(uint64_t seed) {
  if (seen == NULL) {
    seen = mmap(NULL, PLACES * sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
                0);
    RF_INVARIANT(seen != MAP_FAILED);
  }
  learn();
  run_seed = seed;
}

const rf_policy *rf_contended_walk_policy(uint64_t seed) {
  static const rf_policy policy = {
      .begin = begin, .disturb = disturb, .pick = pick_to_walk, .choose = choose};
  prepare(seed);
  return &policy;
}

const rf_policy *rf_linger_policy(uint64_t seed, const rf_lingering *lingering) {
  static const rf_policy policy = {
      .begin = begin, .disturb = disturb, .pick = pick_to_linger, .choose = choose};
  prepare(seed);
  plan = *lingering;
  return &policy;
}
