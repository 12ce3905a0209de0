// Plain reads and writes.
#include <dlfcn.h>
#include <string.h>

#include "worker/hooks/hooks.h"

#pragma weak rf_before_access
__typeof__(rf_before_access) *rf_hooks_scheduler;

// A linker may settle a weak name as absent for good, though a preloaded library will define it.
__attribute__((constructor(101))) static void find_scheduler(void) {
  rf_hooks_scheduler = rf_before_access;
  if (rf_hooks_scheduler != NULL) return;
  rf_hooks_scheduler = (__typeof__(rf_hooks_scheduler))dlsym(RTLD_DEFAULT, "rf_before_access");
  dlerror();  // the program must not find this failure there
}

#define ACCESS(name, access)              \
  void RF_HOOK(name)(void *address) {     \
    RF_ANNOUNCE(access, address);         \
    RF_PASS_ON(name, (address), (void)0); \
  }

#define ACCESSES(prefix, bytes)               \
  ACCESS(prefix##read##bytes, RF_ACCESS_READ) \
  ACCESS(prefix##write##bytes, RF_ACCESS_WRITE)

ACCESSES(, 1)
ACCESSES(, 2)
ACCESSES(, 4)
ACCESSES(, 8)
ACCESSES(, 16)
ACCESSES(unaligned_, 2)
ACCESSES(unaligned_, 4)
ACCESSES(unaligned_, 8)
ACCESSES(unaligned_, 16)
ACCESS(vptr_read, RF_ACCESS_READ)

void RF_HOOK(vptr_update)(void **address, void *table) {
  (void)table;
  RF_ANNOUNCE(RF_ACCESS_WRITE, address);
  RF_PASS_ON(vptr_update, (address, table), (void)0);
}

// A copy happens all at once, after both of its points.
#define COPY(name)                                               \
  void *RF_HOOK(name)(void *to, const void *from, size_t size) { \
    RF_ANNOUNCE(RF_ACCESS_READ, from);                           \
    RF_ANNOUNCE(RF_ACCESS_WRITE, to);                            \
    RF_PASS_ON(name, (to, from, size), name(to, from, size));    \
  }

COPY(memcpy)
COPY(memmove)

void *RF_HOOK(memset)(void *to, int byte, size_t size) {
  RF_ANNOUNCE(RF_ACCESS_WRITE, to);
  RF_PASS_ON(memset, (to, byte, size), memset(to, byte, size));
}
