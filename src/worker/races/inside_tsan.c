// TSan's interceptors and annotations all come to a few of its own functions, which the linker can
// wrap too. So the check hears of memcpy, malloc and descriptors, whichever library calls them.
#include "worker/races/shadow.h"

typedef uintptr_t word;
typedef struct tsan_thread tsan_thread;

// Another release of TSan may lack the name, which is then never called.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a parameter list
#define WRAP(name, symbol, parameters)                                         \
  __attribute__((weak)) void real_##name parameters __asm__("__real_" symbol); \
  void rf_wrap_##name parameters __asm__("__wrap_" symbol);                    \
  void rf_wrap_##name parameters
// NOLINTEND(bugprone-macro-parentheses)

#define PASS_ON_UNLESS_LISTENING(name, arguments) \
  if (!rf_races_listen()) RF_TAIL_CALL return real_##name arguments

#define AT_ADDRESS (tsan_thread * thread, word pc, word address)
#define OVER_RANGE (tsan_thread * thread, word pc, word address, word size)

WRAP(access, "_ZN6__tsan12MemoryAccessEPNS_11ThreadStateEmmmm",
     (tsan_thread * thread, word pc, word address, word size, word kind)) {
  PASS_ON_UNLESS_LISTENING(access, (thread, pc, address, size, kind));
  rf_shadow_access_range(address, size, kind & (RF_RACE_READ | RF_RACE_ATOMIC));
}

WRAP(read, "_ZN6__tsan18MemoryAccessRangeTILb1EEEvPNS_11ThreadStateEmmm", OVER_RANGE) {
  PASS_ON_UNLESS_LISTENING(read, (thread, pc, address, size));
  rf_shadow_access_range(address, size, RF_RACE_READ);
}

WRAP(write, "_ZN6__tsan18MemoryAccessRangeTILb0EEEvPNS_11ThreadStateEmmm", OVER_RANGE) {
  PASS_ON_UNLESS_LISTENING(write, (thread, pc, address, size));
  rf_shadow_access_range(address, size, RF_RACE_WRITE);
}

WRAP(acquire, "_ZN6__tsan7AcquireEPNS_11ThreadStateEmm", AT_ADDRESS) {
  PASS_ON_UNLESS_LISTENING(acquire, (thread, pc, address));
  rf_order_acquire(address);
}

WRAP(release, "_ZN6__tsan7ReleaseEPNS_11ThreadStateEmm", AT_ADDRESS) {
  PASS_ON_UNLESS_LISTENING(release, (thread, pc, address));
  rf_order_release(address);
}

WRAP(destroy, "_ZN6__tsan12MutexDestroyEPNS_11ThreadStateEmmj",
     (tsan_thread * thread, word pc, word address, uint32_t flags)) {
  if (rf_races_listen()) {
    rf_shadow_access_range(address, 1, RF_RACE_WRITE);
    rf_clear_race_clock(rf_shadow_clock(rf_shadow_page_of(address), address, true));
  }
  RF_TAIL_CALL return real_destroy(thread, pc, address, flags);
}

// ---- Memory that changes hands

WRAP(reset, "_ZN6__tsan16MemoryResetRangeEPNS_11ThreadStateEmmm", OVER_RANGE) {
  if (rf_races_listen()) rf_shadow_renew(address, size, RF_RANGE_RESET);
  RF_TAIL_CALL return real_reset(thread, pc, address, size);
}

// The block may outlive the run, so TSan must not go on taking it for freed.
static void note_allocation(tsan_thread *thread, word pc, word address, word size) {
  rf_shadow_renew(address, size, RF_RANGE_ALLOCATED);
  real_reset(thread, pc, address, size);
}

WRAP(allocate, "_ZN6__tsan23MemoryRangeImitateWriteEPNS_11ThreadStateEmmm", OVER_RANGE) {
  PASS_ON_UNLESS_LISTENING(allocate, (thread, pc, address, size));
  note_allocation(thread, pc, address, size);
}

WRAP(map, "_ZN6__tsan35MemoryRangeImitateWriteOrResetRangeEPNS_11ThreadStateEmmm", OVER_RANGE) {
  PASS_ON_UNLESS_LISTENING(map, (thread, pc, address, size));
  note_allocation(thread, pc, address, size);
}

WRAP(free, "_ZN6__tsan16MemoryRangeFreedEPNS_11ThreadStateEmmm", OVER_RANGE) {
  PASS_ON_UNLESS_LISTENING(free, (thread, pc, address, size));
  rf_shadow_renew(address, size, RF_RANGE_FREED);
}

// ---- Sections that TSan is to ignore. Given a `pc`, it would save the stack at each.

#define IGNORING(depth, begin_symbol, end_symbol)                      \
  WRAP(begin_##depth, begin_symbol, (tsan_thread * thread, word pc)) { \
    (void)pc;                                                          \
    PASS_ON_UNLESS_LISTENING(begin_##depth, (thread, 0));              \
    rf_racer_here()->depth++;                                          \
  }                                                                    \
  WRAP(end_##depth, end_symbol, (tsan_thread * thread)) {              \
    PASS_ON_UNLESS_LISTENING(end_##depth, (thread));                   \
    rf_racer_here()->depth--;                                          \
  }

IGNORING(ignores_accesses, "_ZN6__tsan17ThreadIgnoreBeginEPNS_11ThreadStateEm",
         "_ZN6__tsan15ThreadIgnoreEndEPNS_11ThreadStateE")
IGNORING(ignores_order, "_ZN6__tsan21ThreadIgnoreSyncBeginEPNS_11ThreadStateEm",
         "_ZN6__tsan19ThreadIgnoreSyncEndEPNS_11ThreadStateE")
