#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "worker/harness/run.h"
#include "worker/harness/testing.h"
#include "worker/harness/trial.h"
#include "worker/sched/core.h"
#include "worker/sched/policy/search.h"

TestSuite(scheduler, .timeout = 300);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static int shared;

static void run_threads(void *(*first)(void *), void *(*second)(void *)) {
  shared = 0;
  pthread_t threads[] = {rf_spawn(first, NULL, "first"), rf_spawn(second, NULL, "second")};
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}

static int add(int amount) {
  pthread_mutex_lock(&mutex);
  int sum = shared += amount;
  pthread_cond_signal(&cond);
  pthread_mutex_unlock(&mutex);
  return sum;
}

static void *add_one(void *unused) {
  add(1);
  return unused;
}

static void assert_finds(void (*test)(void), const char *rule) {
  const rf_record *record = rf_testing_search(test, 2000);
  cr_assert_not_null(rf_record_find(record, rule));
}

static void assert_clean(void (*test)(void), uint32_t runs) {
  const rf_record *record = rf_testing_search(test, runs);
  cr_assert_eq(record->finding_count, 0, "%s", record->findings[0].message);
}

static int published;

static void *publish_after_unlock(void *unused) {
  published = 0;
  add(1);
  published = 1;
  return unused;
}

static void *expect_published(void *unused) {
  pthread_mutex_lock(&mutex);
  rf_assert(shared == 0 || published == 1);
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void store_after_unlock(void) {
  run_threads(publish_after_unlock, expect_published);
}

Test(scheduler, preempts_after_an_unlock) {
  assert_finds(store_after_unlock, "assertion");
}

static void *wait_without_a_loop(void *unused) {
  pthread_mutex_lock(&mutex);
  if (shared == 0)
    pthread_cond_wait(&cond, &mutex);  // NOLINT(bugprone-spuriously-wake-up-functions)
  rf_assert(shared == 1);
  pthread_mutex_unlock(&mutex);
  return unused;
}

static void trusts_a_wakeup(void) {
  run_threads(wait_without_a_loop, add_one);
}

Test(scheduler, wakes_a_waiter_spuriously) {
  assert_finds(trusts_a_wakeup, "assertion");
}

static void *wait_an_hour(void *unused) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += 3600;
  int error = 0;
  pthread_mutex_lock(&mutex);
  while (shared == 0 && error == 0) error = pthread_cond_timedwait(&cond, &mutex, &deadline);
  pthread_mutex_unlock(&mutex);
  if (error == ETIMEDOUT) rf_fail("timed-out", "At %ld.", (long)(time(NULL) - deadline.tv_sec));
  return unused;
}

static void trusts_a_long_timeout(void) {
  run_threads(wait_an_hour, add_one);
}

Test(scheduler, fires_a_timer_early_and_moves_the_clock_to_it) {
  cr_assert_eq(rf_testing_search(trusts_a_long_timeout, 500)->finding_count, 0);
  rf_share->job.max_delay_ms = RF_ANY_DELAY;
  const rf_finding *late =
      rf_record_find(rf_testing_search(trusts_a_long_timeout, 2000), "timed-out");
  cr_assert_str_eq(late->message, "At 0.");
  cr_assert_eq(late->mark.delay.held_ns / 1000000000, 3600);
}

Test(scheduler, fires_no_timer_early_in_the_fair_phase) {
  cr_assert_eq(rf_testing_once(trusts_a_long_timeout)->finding_count, 0);
}

static void *take_a_turn(void *id) {
  pthread_mutex_lock(&mutex);
  while (shared == 0) pthread_cond_wait(&cond, &mutex);
  if (shared++ == 1 && id != NULL) rf_fail("second-woke", "The later waiter woke first.");
  pthread_cond_signal(&cond);
  pthread_mutex_unlock(&mutex);
  return NULL;
}

static void signal_two_waiters(void) {
  shared = 0;
  pthread_t first = rf_spawn(take_a_turn, NULL, "first");
  rf_wait_quiet();
  pthread_t second = rf_spawn(take_a_turn, &shared, "second");
  rf_wait_quiet();
  add(1);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
}

Test(scheduler, wakes_the_longest_waiter_unless_told_otherwise) {
  cr_assert_eq(rf_testing_case(signal_two_waiters, "")->finding_count, 0);
  const rf_record *record = rf_testing_case(signal_two_waiters, "wake 0:6 signal -> 2");
  cr_assert_not_null(rf_record_find(record, "second-woke"));
}

Test(scheduler, replays_an_old_wake_line_as_the_choice_that_it_stands_for) {
  const rf_sched_log *log = &rf_testing_case(signal_two_waiters, "wake 0:6 signal -> 2")->log;
  uint64_t hash = rf_share->record.hash;
  uint32_t steps = log->steps;
  const rf_decision *choice = log->decisions;
  while (choice < log->decisions + log->decision_count && choice->kind != RF_DECIDE_CHOICE)
    choice++;
  cr_assert(choice->op == RF_CHOICE_WAITER && choice->point == 1 && choice->target == 1);
  const rf_record *record = rf_testing_case(signal_two_waiters, "choose 0:1 waiter -> 1");
  cr_assert_not_null(rf_record_find(record, "second-woke"));
  cr_assert(record->hash == hash && log->steps == steps);
}

static uint32_t outcomes[4];

static void choose_four_times(void) {
  outcomes[0] = rf_choose(RF_CHOICE_ALLOC, 3, NULL);
  rf_observe_begin();
  outcomes[1] = rf_choose(RF_CHOICE_ALLOC, 3, NULL);
  rf_observe_end();
  outcomes[2] = rf_choose(RF_CHOICE_WAITER, 3, NULL);
  rf_point();
  outcomes[3] = rf_choose(RF_CHOICE_ALLOC, 3, NULL);
}

Test(scheduler, counts_choices_by_kind_and_not_inside_a_section) {
  const rf_record *record = rf_testing_case(choose_four_times, "choose 0:2 alloc -> 2");
  cr_assert_arr_eq(outcomes, ((uint32_t[]){0, 0, 0, 2}), sizeof outcomes);
  cr_assert(record->log.decision_count == 1 && record->log.diverged_at == 0);
}

Test(scheduler, gives_the_plain_outcome_for_one_that_is_out_of_range_or_in_the_fair_phase) {
  cr_assert_neq(rf_testing_case(choose_four_times, "choose 0:1 alloc -> 3")->log.diverged_at, 0);
  cr_assert_eq(outcomes[0], 0);
  rf_testing_case(choose_four_times, "choose 0:2 alloc -> 1\nfair 1");
  cr_assert_eq(outcomes[3], 0);
}

enum { BUSY_CALLS = 200000 };
static const char sites[2];

static void ignores_a_rare_failure(void) {
  for (int i = 0; i < BUSY_CALLS; i++) rf_choose(RF_CHOICE_ALLOC, 2, &sites[0]);
  rf_assert(rf_choose(RF_CHOICE_ALLOC, 2, &sites[1]) == 0);
}

Test(scheduler, fails_a_rare_call_beside_a_busy_one_and_logs_no_plain_outcome) {
  const rf_record *record = rf_testing_search(ignores_a_rare_failure, 300);
  cr_assert_not_null(rf_record_find(record, "assertion"));
  cr_assert_leq(record->log.decision_count, 3);
  cr_assert_eq(record->log.decisions[record->log.decision_count - 1].point, BUSY_CALLS + 1);
  record = rf_testing_case(ignores_a_rare_failure, "");
  cr_assert(record->log.decision_count == 0 && record->log.trace_count < 100);
}

static unsigned pick_the_first_thread(const rf_thread_set *candidates, rf_thread *self) {
  (void)candidates, (void)self;
  return 0;
}

Test(scheduler, ends_unjudged_if_a_policy_picks_a_blocked_thread, .exit_code = 3,
     .init = cr_redirect_stderr) {
  rf_share_privately();
  rf_run_plan plan = rf_plan_script(store_after_unlock, (rf_draw_source){0}, NULL, 0, 1000);
  rf_policy broken = *plan.policy;
  broken.pick = pick_the_first_thread;
  plan.policy = &broken;
  rf_execute(&plan);
}

static void sleep_for_a_year(void) {
  time_t before = time(NULL);
  sleep(365 * 24 * 3600);
  rf_assert(time(NULL) - before == 365L * 24 * 3600);
  rf_assert(rf_idle_jumps() == 1);
}

Test(scheduler, sleeps_in_virtual_time) {
  cr_assert_eq(rf_testing_once(sleep_for_a_year)->finding_count, 0);
}

static void *add_after_an_hour(void *unused) {
  sleep(3600);
  return add_one(unused);
}

static void *spin_on_the_lock(void *unused) {
  while (add(0) == 0) continue;
  return unused;
}

static void *poll_every_millisecond(void *unused) {
  while (add(0) == 0) usleep(1000);
  return unused;
}

static void spin_for_a_sleeper(void) {
  run_threads(spin_on_the_lock, add_after_an_hour);
}

static void poll_for_a_sleeper(void) {
  run_threads(poll_every_millisecond, add_after_an_hour);
}

static void poll_for_nobody(void) {
  run_threads(poll_every_millisecond, poll_every_millisecond);
}

Test(scheduler, calls_no_wait_for_a_sleeper_a_livelock) {
  assert_clean(spin_for_a_sleeper, 20);
  assert_clean(poll_for_a_sleeper, 20);
}

Test(scheduler, calls_a_wait_for_nobody_a_livelock_though_timers_fire) {
  assert_finds(poll_for_nobody, "livelock");
}

static void lock_twice(void) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_lock(&mutex);
}

Test(scheduler, says_who_waits_for_whom_at_a_deadlock) {
  cr_assert_str_eq(rf_record_find(rf_testing_once(lock_twice), "deadlock")->message,
                   "No thread can run: main wants a lock held by main.");
}

static void destroy_a_held_mutex(void) {
  pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&held);
  pthread_mutex_destroy(&held);
  pthread_mutex_unlock(&held);
}

static void destroy_a_free_mutex(void) {
  pthread_mutex_t released = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&released);
  pthread_mutex_unlock(&released);
  pthread_mutex_destroy(&released);
}

Test(scheduler, reports_destroying_a_mutex_only_while_it_is_in_use) {
  cr_assert_not_null(rf_record_find(rf_testing_once(destroy_a_held_mutex), "lock-misuse"));
  cr_assert_eq(rf_testing_once(destroy_a_free_mutex)->finding_count, 0);
}

static void start_many_threads(void) {
  shared = 0;
  for (int round = 0; round < 3; round++) {
    pthread_t threads[150];
    for (int i = 0; i < 150; i++) threads[i] = rf_spawn(add_one, NULL, "t-%d", i);
    for (int i = 0; i < 150; i++) pthread_join(threads[i], NULL);
  }
  rf_assert(shared == 450);
}

Test(scheduler, reuses_ids_when_a_run_starts_more_threads_than_it_can_hold) {
  assert_clean(start_many_threads, 6);
}

static void *spin_then_sleep(void *unused) {
  for (int i = 0; i < 30; i++) {
    if (shared != 0) return unused;
    sched_yield();
  }
  rf_fail("assertion", "It went to sleep.");
  return unused;
}

static void *set_flag(void *unused) {
  shared = 1;
  return unused;
}

// The setter is there from the start, so any yield that is heeded ends the spin.
static void spin_on_a_ready_thread(void) {
  run_threads(set_flag, spin_then_sleep);
}

Test(scheduler, lets_a_thread_spin_until_it_would_sleep_and_records_that) {
  assert_finds(spin_on_a_ready_thread, "assertion");
  rf_case recorded = rf_case_from_record(&rf_share->record, NULL);
  cr_assert_str_eq(recorded.draws[0].name, "scheduler.spins");
  rf_run_plan plan = rf_plan_case(spin_on_a_ready_thread, &recorded);
  rf_execute(&plan);
  cr_assert_not_null(rf_record_find(&rf_share->record, "assertion"));
  rf_case_free(&recorded);
}

static void *work_then_wait_a_second(void *unused) {
  for (int i = 0; i < 50; i++) add(0);
  sleep(1);
  rf_assert(add(0) != 0);
  return unused;
}

// The other thread has to stand still through a hundred steps, and then through the sleep.
static void trusts_a_long_head_start(void) {
  run_threads(add_one, work_then_wait_a_second);
}

Test(scheduler, stalls_a_thread_while_time_passes_whatever_the_strategy) {
  rf_share_privately();
  for (uint64_t seed = 0; seed < 100 && rf_share->record.finding_count == 0; seed++) {
    rf_search_plan search = {.seed = seed, .disturb_every = 2, .stalls = true};
    rf_execute(&(rf_run_plan){.test = trusts_a_long_head_start,
                              .policy = rf_search_policy(&search),
                              .fair_from = 5000,
                              .max_delay_ms = RF_ANY_DELAY});
  }
  cr_assert_not_null(rf_record_find(&rf_share->record, "assertion"));
}

static void crowd(void) {
  pthread_t threads[70];
  for (int i = 0; i < 70; i++) threads[i] = rf_spawn(add_one, NULL, "t-%d", i);
  for (int i = 0; i < 70; i++) pthread_join(threads[i], NULL);
}

// A traced run takes no short cut, so it is the measure of those that an untraced one takes.
Test(scheduler, picks_alike_traced_or_not_as_a_run_grows_past_64_threads) {
  rf_share_privately();
  const rf_sched_log *log = &rf_share->record.log;
  for (rf_share->job.seed = 0; rf_share->job.seed < 100; rf_share->job.seed++) {
    rf_run_plan plan = rf_plan_next_seeded(crowd);
    rf_execute(&plan);
    rf_case quick = rf_case_from_record(&rf_share->record, NULL);
    plan.trace = true;
    rf_execute(&plan);
    cr_assert_eq(log->decision_count, quick.decision_count);
    for (uint32_t i = 0; i < quick.decision_count; i++) {
      cr_assert_eq(log->decisions[i].target, quick.decisions[i].target);
    }
    rf_case_free(&quick);
  }
}

// Far more than the table has buckets, so that idle models are taken over next to held ones.
static void hold_some_of_many_locks(void) {
  static pthread_mutex_t locks[6000];
  for (int i = 0; i < 6000; i++) {
    pthread_mutex_lock(&locks[i]);
    if (i % 3 != 0) pthread_mutex_unlock(&locks[i]);
  }
  for (int i = 0; i < 6000; i++) {
    rf_assert(pthread_mutex_trylock(&locks[i]) == (i % 3 != 0 ? 0 : EBUSY));
    pthread_mutex_unlock(&locks[i]);
  }
}

Test(scheduler, keeps_thousands_of_locks_apart) {
  assert_clean(hold_some_of_many_locks, 3);
}

static void *add_and_tell(void *unused) {
  for (int i = 0; i < 3; i++) rf_event("sum %d", add(1));
  usleep(10);
  sched_yield();
  rf_event("done");
  return unused;
}

static void busy_test(void) {
  pthread_t waiter = rf_spawn(wait_an_hour, NULL, "waiter");
  run_threads(add_and_tell, add_and_tell);
  pthread_join(waiter, NULL);
  shared = 0;
}

Test(scheduler, gives_the_same_run_on_both_back_ends_and_from_the_recorded_decisions) {
  rf_testing_use(RF_BACKEND_FIBERS);
  const rf_record *record = &rf_share->record;
  rf_sketch distinct = {0};
  for (rf_share->job.seed = 0; rf_share->job.seed < 200; rf_share->job.seed++) {
    rf_run_plan plan = rf_plan_next_seeded(busy_test);
    rf_execute(&plan);
    rf_case recorded = rf_case_from_record(record, NULL);
    rf_sketch_add(&distinct, recorded.hash);

    plan.backend = RF_BACKEND_THREADS;
    rf_execute(&plan);
    cr_assert_eq(record->hash, recorded.hash);

    plan = rf_plan_case(busy_test, &recorded);
    rf_execute(&plan);
    cr_assert_eq(record->hash, recorded.hash);
    cr_assert_eq(record->log.diverged_at, 0);
    rf_case_free(&recorded);
  }
  cr_assert_gt(rf_sketch_count(&distinct), 100);
}

Test(scheduler, says_at_which_step_a_script_stops_fitting) {
  const rf_record *record =
      rf_testing_case(store_after_unlock, "preempt 0:1 create -> 1\npreempt 1:1 unlock -> 0");
  cr_assert_eq(record->log.diverged_at, 2);
}

static void peek_at_a_held_lock(void) {
  pthread_mutex_lock(&mutex);
  rf_observe_begin();
  add(1);
  rf_observe_end();
  pthread_mutex_unlock(&mutex);
}

Test(scheduler, adds_no_point_inside_an_observer_section) {
  const rf_record *record = rf_testing_once(peek_at_a_held_lock);
  cr_assert_eq(record->finding_count, 0);
  cr_assert_eq(record->log.steps, 2);
}

static void fail_the_second_of_each(void) {
  rf_fail_allocation(2);
  void *volatile blocks[] = {malloc(1), calloc(1, 1), malloc(1)};
  rf_assert(blocks[0] != NULL && blocks[1] == NULL && blocks[2] != NULL && rf_allocation_failed());
  for (int i = 0; i < 3; i++) free(blocks[i]);

  rf_fail_thread_creation(1);
  pthread_t thread = rf_spawn(add_one, NULL, "exempt");
  pthread_join(thread, NULL);
  rf_assert(!rf_thread_creation_failed());
  rf_assert(pthread_create(&thread, NULL, add_one, NULL) == EAGAIN);
}

Test(scheduler, fails_the_chosen_allocation_and_thread_creation) {
  const rf_record *record = rf_testing_once(fail_the_second_of_each);
  cr_assert_eq(record->finding_count, 0, "%s", record->findings[0].message);
}
