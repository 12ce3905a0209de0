#include <criterion/criterion.h>
#include <criterion/parameterized.h>
#include <stdlib.h>

#include "../../suites/races.h"

#ifndef IS_RACY
#define IS_RACY true
#endif

Test(tickets, no_thread) {}

Test(tickets, slow) {}

ParameterizedTestParameters(tickets, sell) {
  static int buyers[] = {1, 2};
  return cr_make_param_array(int, buyers, getenv("ONE") && getenv("TWO") ? 2 : 0);
}

ParameterizedTest(int *buyers, tickets, sell) {
  cr_assert_eq(tickets_sold(*buyers, IS_RACY), 1, "it sold two");
}
