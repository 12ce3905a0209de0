// The hooks for atomics and fences. Under TSan, they also make up for its ignoring fences.
#include <link.h>

#include "worker/races/shadow.h"
#include "worker/sched/memory/memory.h"

void RF_TSAN_HOOK(atomic_thread_fence)(int order) {
  if (rf_races_listen()) {
    rf_order_fence((unsigned)order);
  } else {
    rf_tsan_fence((unsigned)order);
  }
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

#if defined(__x86_64__)
// Bytes that only look like such a call cost nothing but time.
static bool calls_fence(const uint8_t *code, size_t size) {
  enum { CALL = 0xe8, JUMP = 0xe9, BYTES = 5 };
  typedef int32_t __attribute__((aligned(1), may_alias)) distance;
  for (const uint8_t *at = code; at + BYTES <= code + size; at++) {
    uintptr_t target = (uintptr_t)at + BYTES + (uintptr_t)*(const distance *)(at + 1);
    if (target == (uintptr_t)RF_TSAN_HOOK(atomic_thread_fence) && (*at == CALL || *at == JUMP)) {
      return true;
    }
  }
  return false;
}

static bool find_fence(void) {
  extern const ElfW(Ehdr) __ehdr_start;
  const ElfW(Phdr) *segments = (const void *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
  for (const ElfW(Phdr) *each = segments; each < segments + __ehdr_start.e_phnum; each++) {
    const uint8_t *code = (const void *)(_r_debug.r_map->l_addr + each->p_vaddr);
    bool is_code = each->p_type == PT_LOAD && (each->p_flags & PF_X) != 0;
    if (is_code && calls_fence(code, each->p_filesz)) return true;
  }
  return false;
}
#else
static bool find_fence(void) {
  return true;
}
#endif

// Fences make each relaxed atomic slow under TSan, and must be allowed for before the first is met.
static bool has_fences(void) {
  static enum { UNKNOWN, ABSENT, PRESENT } fences;
  if (fences == UNKNOWN) fences = find_fence() ? PRESENT : ABSENT;
  return fences == PRESENT;
}

typedef enum { LOAD, STORE, UPDATE, FAILED_UPDATE } effect;

// True if TSan is not to see the operation, which the caller must then carry out.
static bool takes_over(const void *address, size_t size, effect what, int given_order) {
  unsigned order = (unsigned)given_order;
  bool reads = what != STORE;
  bool writes = what == STORE || what == UPDATE;
  if (!rf_races_listen()) {
    return has_fences() && rf_tsan_pass_through_fences(address, reads, writes, order);
  }
  // As for TSan: a failed exchange is a write, a write comes before what it orders, and one that
  // leans on a fence is not seen.
  bool leans = writes && rf_racer_here()->has_fenced && !rf_order_releases(order) &&
               !(reads && rf_order_acquires(order));
  uintptr_t at = (uintptr_t)address;
  if (what != LOAD && !leans) rf_shadow_access(at, size, RF_RACE_ATOMIC | RF_RACE_WRITE);
  rf_order_atomic(at, reads, writes, order);
  if (what == LOAD) rf_shadow_access(at, size, RF_RACE_ATOMIC | RF_RACE_READ);
  return true;
}

#define SC __ATOMIC_SEQ_CST

#define UNLESS_TAKEN_OVER(name, arguments, what, order)       \
  extern __typeof__(RF_TSAN_HOOK(name)) __real___tsan_##name; \
  if (!takes_over(address, sizeof *address, what, order))     \
  RF_TAIL_CALL return __real___tsan_##name arguments

#define UPDATING(bits, name, builtin)                                                    \
  word##bits RF_TSAN_HOOK(atomic##bits##_##name)(word##bits * address, word##bits value, \
                                                 int order) {                            \
    UNLESS_TAKEN_OVER(atomic##bits##_##name, (address, value, order), UPDATE, order);    \
    return builtin(address, value, SC);                                                  \
  }

#define ATOMICS(bits)                                                                            \
  word##bits RF_TSAN_HOOK(atomic##bits##_load)(const word##bits *address, int order) {           \
    UNLESS_TAKEN_OVER(atomic##bits##_load, (address, order), LOAD, order);                       \
    return __atomic_load_n(address, SC);                                                         \
  }                                                                                              \
  void RF_TSAN_HOOK(atomic##bits##_store)(word##bits * address, word##bits value, int order) {   \
    UNLESS_TAKEN_OVER(atomic##bits##_store, (address, value, order), STORE, order);              \
    __atomic_store_n(address, value, SC);                                                        \
  }                                                                                              \
  word##bits RF_TSAN_HOOK(atomic##bits##_compare_exchange_val)(                                  \
      word##bits * address, word##bits expected, word##bits value, int order, int failed) {      \
    /* On free-running threads, one that would fail now may yet succeed. */                      \
    bool fails = rf_self != NULL && *address != expected;                                        \
    UNLESS_TAKEN_OVER(atomic##bits##_compare_exchange_val,                                       \
                      (address, expected, value, order, failed), fails ? FAILED_UPDATE : UPDATE, \
                      fails ? failed : order);                                                   \
    __atomic_compare_exchange_n(address, &expected, value, false, SC, SC);                       \
    return expected;                                                                             \
  }                                                                                              \
  UPDATING(bits, exchange, __atomic_exchange_n)                                                  \
  UPDATING(bits, fetch_add, __atomic_fetch_add)                                                  \
  UPDATING(bits, fetch_sub, __atomic_fetch_sub)                                                  \
  UPDATING(bits, fetch_and, __atomic_fetch_and)                                                  \
  UPDATING(bits, fetch_or, __atomic_fetch_or)                                                    \
  UPDATING(bits, fetch_xor, __atomic_fetch_xor)                                                  \
  UPDATING(bits, fetch_nand, __atomic_fetch_nand)

typedef uint8_t word8;
typedef uint16_t word16;
typedef uint32_t word32;
typedef uint64_t word64;
typedef unsigned __int128 word128;

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)
ATOMICS(128)
