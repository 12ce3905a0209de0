// Fences. Only a module that has some links this file.
#include "worker/hooks/hooks.h"

__attribute__((constructor(102))) static void announce(void) {
  if (rf_hooks_runtime != NULL) rf_hooks_runtime->has_fences();
}

void RF_HOOK(atomic_thread_fence)(int order) {
  if (rf_hooks_runtime != NULL) rf_hooks_runtime->fence((unsigned)order, RF_HOOK_SITE);
  RF_PASS_ON(atomic_thread_fence, (order), __atomic_thread_fence(__ATOMIC_SEQ_CST));
}
