#include <criterion/criterion.h>
#include <criterion/new/assert.h>
#include <criterion/parameterized.h>
#include <criterion/redirect.h>
#include <signal.h>

#include "races.h"

static int buyers;

static void invite_two(void) {
  buyers = 2;
}

static void invite_another(void) {
  buyers++;
}

static void expect_oversold(void) {
  cr_expect_eq(tickets_sold(buyers, true), 1, "in teardown");
}

TestSuite(sound, .init = invite_two);
TestSuite(racy, .init = invite_two);

Test(plain, no_thread) {
  cr_assert_eq(1 + 1, 2);
}

Test(plain, not_yet, .disabled = true) {
  cr_assert(false);
}

Test(plain, skips_late) {
  tickets_sold(2, false);
  cr_skip_test("not here");
}

Test(sound, is_set_up, .init = invite_another) {
  cr_log_info("%d buyers", buyers);
  cr_assert_str_eq(criterion_current_test->name, "is_set_up");
  cr_assert_eq(buyers, 3);
  cr_assert_eq(tickets_sold(buyers, false), 1);
}

Test(sound, prints, .init = cr_redirect_stdout) {
  printf("%d\n", tickets_sold(buyers, false));
  fflush(stdout);
  cr_assert_stdout_eq_str("1\n");
}

Test(sound, aborts, .signal = SIGABRT) {
  if (tickets_sold(buyers, false) == 1) abort();
}

Test(sound, exits, .exit_code = 1) {
  exit(tickets_sold(buyers, false));
}

Test(racy, oversells) {
  cr_assert_eq(tickets_sold(buyers, true), 1, "it sold two");
}

Test(racy, new_style) {
  cr_expect(eq(int, tickets_sold(buyers, true), 1));
}

Test(racy, tears_down, .fini = expect_oversold) {}

Test(racy, aborts, .signal = SIGABRT) {
  if (tickets_sold(buyers, true) == 1) abort();
}

Test(racy, exits, .exit_code = 1) {
  if (tickets_sold(buyers, true) == 1) exit(1);
}

ParameterizedTestParameters(some, buyers) {
  int *counts = cr_malloc(2 * sizeof *counts);
  counts[0] = 1;
  counts[1] = 2;
  return cr_make_param_array(int, counts, 2);
}

ParameterizedTest(int *count, some, buyers) {
  cr_assert_eq(tickets_sold(*count, true), 1);
}

Test(broken, always) {
  cr_assert_eq(tickets_sold(2, false), 5);
}
