// faults_test.py runs this, to show that a unit test that leaks turns the run red.
#include <criterion/criterion.h>
#include <stdlib.h>

static void *volatile block;

Test(leaky, leaks, .timeout = 300) {
  block = malloc(32);
  cr_assert_not_null(block);
  block = NULL;
}
