// Small programs whose outcomes can be counted by hand.
#include "worker/harness/explore.h"

#include <criterion/criterion.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "worker/harness/run.h"
#include "worker/harness/testing.h"
#include "worker/sched/model/access.h"

TestSuite(explore, .timeout = 300);

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static bool seen[1 << 16];
static unsigned value[2];

typedef struct {
  unsigned outcomes;
  uint64_t runs;
} totals;

static totals explore_once(void (*test)(void), uint32_t preemptions, bool reduce) {
  rf_share_privately();
  memset(&rf_share->exploration, 0, sizeof rf_share->exploration);
  memset(&rf_share->tally, 0, sizeof rf_share->tally);
  memset(seen, 0, sizeof seen);
  rf_share->job.run_limit = UINT64_MAX;
  rf_share->job.bounds = (rf_bounds){.preemptions = preemptions,
                                     .reduce = reduce,
                                     .shares = 1,
                                     .range_count = 2,
                                     .ranges = {{"pinned", 1, 1}, {"size.*", 0, 2}}};
  rf_explore(test);
  cr_assert_eq(rf_share->tally.explored.bounds_done, preemptions + 1);
  totals found = {.runs = rf_share->tally.runs};
  for (size_t i = 0; i < sizeof seen; i++) found.outcomes += seen[i];
  return found;
}

static void assert_outcomes(void (*test)(void), uint32_t preemptions, unsigned outcomes) {
  totals full = explore_once(test, preemptions, false);
  totals reduced = explore_once(test, preemptions, true);
  cr_assert_eq(full.outcomes, outcomes, "%u, with %u preemptions", full.outcomes, preemptions);
  cr_assert_eq(reduced.outcomes, outcomes, "%u, with %u, reduced", reduced.outcomes, preemptions);
  cr_assert_leq(reduced.runs, full.runs);
}

static void run_threads(void *(*main)(void *), uintptr_t count) {
  pthread_t threads[3];
  value[0] = value[1] = 0;
  for (uintptr_t id = 0; id < count; id++) threads[id] = rf_spawn(main, (void *)id, "thread");
  for (uintptr_t id = 0; id < count; id++) pthread_join(threads[id], NULL);
  seen[value[0] * 256 + value[1]] = true;
}

static void append(unsigned list, uintptr_t id) {
  pthread_mutex_lock(&locks[list]);
  value[list] = value[list] * 3 + (unsigned)id;
  pthread_mutex_unlock(&locks[list]);
}

static void *append_twice(void *id) {
  append(1, (uintptr_t)id);
  append(1, (uintptr_t)id);
  return NULL;
}

static void two_append_twice(void) {
  run_threads(append_twice, 2);
}

// AABB and BBAA; then ABBA and BAAB; then ABAB and BABA.
Test(explore, each_preemption_allows_two_more_orders_of_two_pairs) {
  assert_outcomes(two_append_twice, 0, 2);
  assert_outcomes(two_append_twice, 1, 4);
  assert_outcomes(two_append_twice, 2, 6);
  assert_outcomes(two_append_twice, 3, 6);
}

static void *append_once(void *id) {
  append(1, (uintptr_t)id);
  return NULL;
}

static void three_append_once(void) {
  run_threads(append_once, 3);
}

Test(explore, three_threads_come_in_six_orders_with_no_preemption) {
  assert_outcomes(three_append_once, 0, 6);
}

static void choose_fairly_and_not(void) {
  unsigned fair = rf_choose(RF_CHOICE_WAITER, 3, NULL);
  unsigned unfair = rf_choose(RF_CHOICE_ALLOC, 2, NULL);
  seen[fair * 4 + unfair * 2 + rf_choose(RF_CHOICE_ALLOC, 2, NULL)] = true;
}

Test(explore, only_an_unfair_choice_costs_a_preemption) {
  assert_outcomes(choose_fairly_and_not, 0, 3);
  assert_outcomes(choose_fairly_and_not, 1, 9);
  assert_outcomes(choose_fairly_and_not, 2, 12);
}

static void *append_to_both(void *id) {
  append(0, (uintptr_t)id);
  append(1, (uintptr_t)id);
  return NULL;
}

static void two_append_to_both(void) {
  run_threads(append_to_both, 2);
}

Test(explore, two_locks_are_won_by_different_threads_only_with_a_preemption) {
  assert_outcomes(two_append_to_both, 0, 2);
  assert_outcomes(two_append_to_both, 1, 4);
}

static void *append_to_own(void *id) {
  for (int i = 0; i < 4; i++) append((unsigned)(uintptr_t)id, 1);
  return NULL;
}

static void two_keep_apart(void) {
  run_threads(append_to_own, 2);
}

Test(explore, threads_that_share_nothing_need_far_fewer_runs_when_reduced) {
  assert_outcomes(two_keep_apart, 4, 1);
  uint64_t reduced = explore_once(two_keep_apart, 4, true).runs;
  uint64_t full = explore_once(two_keep_apart, 4, false).runs;
  cr_assert_lt(5 * reduced, full, "%lu and %lu", reduced, full);
}

static unsigned late;

static void *store_late_or_look(void *id) {
  pthread_mutex_lock(&locks[0]);
  if (id == NULL) value[0] = 1;
  if (id != NULL) value[1] = value[0] + late;
  pthread_mutex_unlock(&locks[0]);
  if (id == NULL) late = 1;
  return NULL;
}

static void store_after_unlock(void) {
  late = 0;
  run_threads(store_late_or_look, 2);
}

// The looker sees neither store, both, or with a preemption the first alone.
Test(explore, a_store_just_after_an_unlock_is_not_reduced_away) {
  assert_outcomes(store_after_unlock, 0, 2);
  assert_outcomes(store_after_unlock, 1, 3);
}

static void *count_wakeups_or_signal(void *id) {
  if (id != NULL) sleep(1);
  pthread_mutex_lock(&locks[0]);
  if (id != NULL) value[0] = 1;
  for (; value[0] == 0; value[1]++) pthread_cond_wait(&cond, &locks[0]);
  pthread_cond_signal(&cond);
  pthread_mutex_unlock(&locks[0]);
  return NULL;
}

static void count_wakeups(void) {
  run_threads(count_wakeups_or_signal, 2);
}

// One wakeup; none if the timer fires early; and one more for each spurious wakeup.
Test(explore, an_early_timer_or_a_spurious_wakeup_costs_one_preemption) {
  assert_outcomes(count_wakeups, 0, 1);
  assert_outcomes(count_wakeups, 1, 3);
  assert_outcomes(count_wakeups, 2, 4);
}

static void draw_sizes(void) {
  unsigned outcome = rf_draw(9, "pinned") * 1000 + rf_draw(9, "unlisted") * 100;
  if (rf_draw(1, "size.%d", 0) == 1) outcome += 10 + rf_draw_rare(50, 9, "size.%d", 1);
  seen[outcome] = true;
}

Test(explore, tries_each_draw_over_its_range_and_holds_the_rest_at_zero) {
  assert_outcomes(draw_sizes, 0, 4);
  cr_assert(seen[1000] && seen[1010] && seen[1011] && seen[1012]);
  cr_assert_eq(rf_share->tally.explored.scenarios, 4);
}

// ---- Random programs, in which all that threads share is a point or is under a lock.

enum { LOCKED, TRIED, READ, WRITE, POST, TAKE, SIGNAL, WAIT, LOOK, CHANGE, YIELD, ACTIONS };
enum { PROGRAMS = 90, MOST_THREADS = 3, MOST_ACTIONS = 3 };

static struct {
  uintptr_t thread_count;
  unsigned length;
  uint8_t actions[MOST_THREADS][MOST_ACTIONS], objects[MOST_THREADS][MOST_ACTIONS];
} program;

static struct {
  uint64_t words[2], guarded[2], read_mostly, observed[MOST_THREADS];
  sem_t semaphore;
} world;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;

static uint64_t mix_in(uint64_t *word, uintptr_t id) {
  return *word = rf_hash_number(*word, id + 1);
}

static uint64_t act_under_mutex(unsigned action, unsigned object, uintptr_t id) {
  if (action == WAIT) object = 0;
  if (action != TRIED) pthread_mutex_lock(&locks[object]);
  if (action == TRIED && pthread_mutex_trylock(&locks[object]) != 0) return 0;
  struct timespec soon = {.tv_sec = action == WAIT ? time(NULL) + 2 : 0};
  int error = action == WAIT ? pthread_cond_timedwait(&cond, &locks[0], &soon) : 0;
  uint64_t result = mix_in(&world.guarded[object], id) + (uint64_t)error;
  pthread_mutex_unlock(&locks[object]);
  return result;
}

static uint64_t act_under_rwlock(bool changes, uintptr_t id) {
  (changes ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&rwlock);
  uint64_t result = changes ? mix_in(&world.read_mostly, id) : world.read_mostly;
  pthread_rwlock_unlock(&rwlock);
  return result;
}

static uint64_t act(unsigned action, unsigned object, uintptr_t id) {
  uint64_t *word = &world.words[object];
  switch (action) {
    case READ:
      rf_before_access(RF_ACCESS_LOAD, word, NULL);
      return *word;
    case WRITE:
      rf_before_access(RF_ACCESS_STORE, word, NULL);
      return mix_in(word, id);
    case POST:
      return (uint64_t)sem_post(&world.semaphore);
    case TAKE:
      return (uint64_t)sem_trywait(&world.semaphore);
    case SIGNAL:
      return (uint64_t)pthread_cond_signal(&cond);
    case LOOK:
    case CHANGE:
      return act_under_rwlock(action == CHANGE, id);
    case YIELD:
      return (uint64_t)sched_yield();
    default:
      return act_under_mutex(action, object, id);
  }
}

static void *follow_program(void *argument) {
  uintptr_t id = (uintptr_t)argument;
  for (unsigned i = 0; i < program.length; i++) {
    uint64_t result = act(program.actions[id][i], program.objects[id][i], id);
    world.observed[id] = rf_hash_number(world.observed[id], result);
  }
  return NULL;
}

static void run_program(void) {
  memset(&world, 0, sizeof world);
  sem_init(&world.semaphore, 0, 0);
  run_threads(follow_program, program.thread_count);
  uint64_t outcome = 0;
  for (unsigned id = 0; id < MOST_THREADS; id++)
    outcome = rf_hash_number(outcome, world.observed[id]);
  seen[rf_scramble(outcome) % sizeof seen] = true;
}

// A few neighbouring kinds of action at a time, so that they meet.
static void draw_program(rf_random *dice) {
  program.thread_count = 2 + rf_random_next(dice) % 2;
  program.length = program.thread_count == 2 ? 3 : 2;
  uint64_t first = rf_random_next(dice) % ACTIONS;
  uint64_t kinds = 2 + rf_random_next(dice) % 6;
  for (unsigned id = 0; id < MOST_THREADS; id++) {
    for (unsigned i = 0; i < MOST_ACTIONS; i++) {
      program.actions[id][i] = (uint8_t)((first + rf_random_next(dice) % kinds) % ACTIONS);
      program.objects[id][i] = rf_random_next(dice) % 2;
    }
  }
}

Test(explore, the_reduction_keeps_every_outcome_of_random_programs) {
  static bool unreduced[sizeof seen];
  totals full = {0};
  uint64_t reduced_runs = 0;
  for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
    draw_program(&(rf_random){seed});
    uint32_t preemptions = seed % 3;
    totals one = explore_once(run_program, preemptions, false);
    full = (totals){full.outcomes + one.outcomes, full.runs + one.runs};
    memcpy(unreduced, seen, sizeof seen);
    reduced_runs += explore_once(run_program, preemptions, true).runs;
    cr_assert_arr_eq(seen, unreduced, sizeof seen, "seed %lu", seed);
  }
  cr_assert_gt(full.outcomes, 4 * PROGRAMS);
  cr_assert_lt(reduced_runs, full.runs);
}
