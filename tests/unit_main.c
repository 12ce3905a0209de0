// Criterion passes a test that leaks, since LeakSanitizer speaks only after the verdict. Unit tests
// are linked with this wrapper, which asks while the test is still running.
#include <criterion/criterion.h>
#include <sanitizer/lsan_interface.h>

void __real_criterion_internal_test_main(void (*test)(void));
void __wrap_criterion_internal_test_main(void (*test)(void));

static void (*wrapped_test)(void);

// Stale pointers on the stack would make leaked blocks look reachable.
__attribute__((noinline)) static void wipe_stack(void) {
  volatile char scratch[1 << 15];
  for (size_t i = 0; i < sizeof scratch; i++) scratch[i] = 0;
}

static void test_then_check_leaks(void) {
  wrapped_test();
  wipe_stack();
  cr_assert(__lsan_do_recoverable_leak_check() == 0, "the test leaked memory");
}

void __wrap_criterion_internal_test_main(void (*test)(void)) {
  wrapped_test = test;
  __real_criterion_internal_test_main(test_then_check_leaks);
}
