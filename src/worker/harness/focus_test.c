#include "worker/harness/focus.h"

#include <criterion/criterion.h>

#include "worker/harness/harness.h"

TestSuite(focus, .timeout = 300);

// Each object's address serves as the site that uses it, too.
static char objects[4];
static char *const own = objects, *const busy = objects + 1, *const seldom = objects + 2,
                   *const unshared = objects + 3;
static rf_sched_log last_run;

static void touch(const char *object, int times, int threads) {
  for (int i = 0; i < times; i++) {
    last_run.touches[last_run.steps++] = (rf_touch){object, object, i % threads, RF_OP_LOCK};
  }
}

static int times_chosen(const char *object) {
  rf_random dice = {1};
  int times = 0;
  for (int i = 0; i < 1000; i++) {
    rf_focus focus = rf_focus_on_busy_object(&dice, &last_run);
    times += rf_focus_has(&focus, object);
  }
  return times;
}

Test(focus, an_ambush_favours_the_busiest_shared_object_that_is_not_scaffolding) {
  touch(own, 40, 2);
  touch(busy, 24, 2);
  touch(seldom, 8, 2);
  touch(unshared, 20, 1);
  cr_assert_gt(times_chosen(own), 500);
  rf_mark_scaffolding(own, 1);
  cr_assert_gt(times_chosen(busy), 750);
  cr_assert_gt(times_chosen(seldom), 0);
  cr_assert_lt(times_chosen(own), 30);
  cr_assert_eq(times_chosen(unshared), 0);
}
