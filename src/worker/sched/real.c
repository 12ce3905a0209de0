#include "worker/sched/real.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

RF_DECLARE_REAL(syscall);

_Thread_local bool rf_is_looking_up;

rf_any_function rf_find_next(const char *name) {
  rf_is_looking_up = true;
  void *found = NULL;
  // Plain dlsym may give the condition variables of before glibc 2.3.2, with another layout.
  if (strncmp(name, "pthread_cond_", 13) == 0) found = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  if (found == NULL) found = dlsym(RTLD_NEXT, name);
  rf_is_looking_up = false;
  return (rf_any_function)found;
}

static void futex(uint32_t *word, int operation, uint32_t value) {
  RF_KEEP_ERRNO;
  RF_REAL(syscall)(SYS_futex, word, operation, value, NULL, NULL, 0);
}

void rf_futex_wait(uint32_t *word, uint32_t expected) {
  futex(word, FUTEX_WAIT_PRIVATE, expected);
}

void rf_futex_wake(uint32_t *word) {
  futex(word, FUTEX_WAKE_PRIVATE, 1);
}
