// Plain reads and writes, and calls.
#include <dlfcn.h>
#include <string.h>

#include "worker/hooks/hooks.h"

#pragma weak rf_hooked
const rf_hooked_calls *rf_hooks_runtime;

// A linker may settle a weak name as absent for good, though a preloaded library will define it.
__attribute__((constructor(101))) static void find_runtime(void) {
  extern __attribute__((visibility("hidden"))) const char __start_riffle_hooks[],
      __stop_riffle_hooks[];
  rf_hooks_runtime = &rf_hooked;
  if (rf_hooks_runtime == NULL) {
    rf_hooks_runtime = dlsym(RTLD_DEFAULT, "rf_hooked");
    dlerror();  // the program must not find this failure there
  }
  if (rf_hooks_runtime != NULL)
    rf_hooks_runtime->has_hooks(__start_riffle_hooks, __stop_riffle_hooks);
}

#define ANNOUNCE(call, ...) \
  if (rf_hooks_runtime != NULL) rf_hooks_runtime->call(__VA_ARGS__, RF_HOOK_SITE)

#define ACCESS(name, access, bytes)                  \
  void RF_HOOK(name)(void *address) {                \
    ANNOUNCE(before_access, access, address, bytes); \
    RF_PASS_ON(name, (address), (void)0);            \
  }

#define ACCESSES(prefix, bytes)                      \
  ACCESS(prefix##read##bytes, RF_ACCESS_READ, bytes) \
  ACCESS(prefix##write##bytes, RF_ACCESS_WRITE, bytes)

ACCESSES(, 1)
ACCESSES(, 2)
ACCESSES(, 4)
ACCESSES(, 8)
ACCESSES(, 16)
ACCESSES(unaligned_, 2)
ACCESSES(unaligned_, 4)
ACCESSES(unaligned_, 8)
ACCESSES(unaligned_, 16)
ACCESS(vptr_read, RF_ACCESS_READ, sizeof(void *))

void RF_HOOK(vptr_update)(void **address, void *table) {
  (void)table;
  ANNOUNCE(before_access, RF_ACCESS_WRITE, address, sizeof *address);
  RF_PASS_ON(vptr_update, (address, table), (void)0);
}

#define COPY(name)                                               \
  void *RF_HOOK(name)(void *to, const void *from, size_t size) { \
    ANNOUNCE(before_copy, to, from, size);                       \
    RF_PASS_ON(name, (to, from, size), name(to, from, size));    \
  }

COPY(memcpy)
COPY(memmove)

void *RF_HOOK(memset)(void *to, int byte, size_t size) {
  ANNOUNCE(before_access, RF_ACCESS_WRITE, to, size);
  RF_PASS_ON(memset, (to, byte, size), memset(to, byte, size));
}

// It orders nothing between threads. As a call to any but a hook, it would seem to.
void RF_HOOK(atomic_signal_fence)(int order) {
  (void)order;
  ANNOUNCE(fence, __ATOMIC_RELAXED);
}

void RF_HOOK(func_entry)(void *caller) {
  if (rf_hooks_runtime != NULL && rf_hooks_runtime->enter != NULL) {
    rf_hooks_runtime->enter(RF_HOOK_SITE, caller);
  }
  RF_PASS_ON(func_entry, (caller), (void)caller);
}

void RF_HOOK(func_exit)(void) {
  if (rf_hooks_runtime != NULL && rf_hooks_runtime->leave != NULL) {
    rf_hooks_runtime->leave(RF_HOOK_SITE);
  }
  RF_PASS_ON(func_exit, (), (void)0);
}
