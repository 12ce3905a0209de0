// The hooks for plain reads and writes, and for calls.
#include "worker/races/shadow.h"

#define ACCESS(name, size, kind)                      \
  void RF_TSAN_HOOK(name)(void *address) {            \
    RF_UNLESS_LISTENING(name, (address));             \
    rf_shadow_access((uintptr_t)address, size, kind); \
  }

#define ACCESSES(prefix, size)                   \
  ACCESS(prefix##read##size, size, RF_RACE_READ) \
  ACCESS(prefix##write##size, size, RF_RACE_WRITE)

ACCESSES(, 1)
ACCESSES(, 2)
ACCESSES(, 4)
ACCESSES(, 8)
ACCESSES(, 16)
ACCESSES(unaligned_, 2)
ACCESSES(unaligned_, 4)
ACCESSES(unaligned_, 8)
ACCESSES(unaligned_, 16)
ACCESS(vptr_read, sizeof(void *), RF_RACE_READ)

// The scheduler's, for a lock or the like that it models.
void RF_TSAN_HOOK(read1_pc)(void *address, void *pc) {
  RF_UNLESS_LISTENING(read1_pc, (address, pc));
  rf_shadow_access((uintptr_t)address, 1, RF_RACE_READ);
}

// gcc's, for a structure.
#define RANGE(name, kind)                                   \
  void RF_TSAN_HOOK(name)(void *address, size_t size) {     \
    RF_UNLESS_LISTENING(name, (address, size));             \
    rf_shadow_access_range((uintptr_t)address, size, kind); \
  }

RANGE(read_range, RF_RACE_READ)
RANGE(write_range, RF_RACE_WRITE)

// Storing the table that is there already is no write.
void RF_TSAN_HOOK(vptr_update)(void **address, void *table) {
  RF_UNLESS_LISTENING(vptr_update, (address, table));
  if (*address != table) rf_shadow_access((uintptr_t)address, sizeof table, RF_RACE_WRITE);
}

// Only a report needs the stack.
void RF_TSAN_HOOK(func_entry)(void *caller) {
  RF_UNLESS_LISTENING(func_entry, (caller));
}

void RF_TSAN_HOOK(func_exit)(void) {
  RF_UNLESS_LISTENING(func_exit, ());
}
