// Atomics, which the instrumentation leaves for these to carry out. Only a module that has some
// links this file.
#include "worker/hooks/hooks.h"

#define SC __ATOMIC_SEQ_CST
#define NOW(address) __atomic_load_n(address, __ATOMIC_RELAXED)

__attribute__((constructor(102))) static void announce(void) {
  if (rf_hooks_runtime != NULL) rf_hooks_runtime->has_atomics();
}

// The point comes first, so `stored` is worked out after it. It returns if TSan is to see no more.
#define SETTLE(access, what, stored, wanted, failed, itself, stale)                  \
  if (rf_hooks_runtime != NULL) {                                                    \
    rf_hooks_runtime->before_access(access, address, sizeof *address, RF_HOOK_SITE); \
    rf_atomic operation = {(__typeof__(*address))(stored),                           \
                           wanted,                                                   \
                           address,                                                  \
                           RF_HOOK_SITE,                                             \
                           what,                                                     \
                           sizeof *address,                                          \
                           (uint8_t)order,                                           \
                           (uint8_t)(failed)};                                       \
    rf_atomic_course course = rf_hooks_runtime->settle(&operation);                  \
    if (course == RF_IS_DONE) return stale;                                          \
    if (course == RF_CARRY_OUT_UNSEEN) return itself;                                \
  }

// `outcome` is what the operation would store, given the `old` value and its own `value`.
#define UPDATE(bits, name, builtin, outcome)                                                     \
  static word##bits name##bits(word##bits old, word##bits value) {                               \
    (void)old;                                                                                   \
    return (word##bits)(outcome);                                                                \
  }                                                                                              \
  word##bits RF_HOOK(atomic##bits##_##name)(word##bits * address, word##bits value, int order) { \
    word##bits old = rf_hooks_runtime != NULL ? NOW(address) : 0;                                \
    SETTLE(name##bits(old, value) == old ? RF_ACCESS_FUTILE : RF_ACCESS_STORE, RF_ATOMIC_UPDATE, \
           name##bits(NOW(address), value), 0, 0, builtin(address, value, SC), 0)                \
    RF_PASS_ON(atomic##bits##_##name, (address, value, order), builtin(address, value, SC));     \
  }

// TSan's release store replaces the address's clock, which a stale load may still need. Its
// exchange adds to it.
#ifdef RF_WRAP_TSAN
#define PASS_ON_STORE(bits)                                                                 \
  extern __typeof__(RF_HOOK_NAME(atomic##bits##_store)) __real___tsan_atomic##bits##_store, \
      exchange_only##bits __asm__("__real___tsan_atomic" #bits "_exchange");                \
  if (rf_hooks_runtime != NULL && order != __ATOMIC_RELAXED) {                              \
    RF_TAIL_CALL return exchange_only##bits(address, value, __ATOMIC_RELEASE);              \
  }                                                                                         \
  RF_TAIL_CALL return __real___tsan_atomic##bits##_store(address, value, order)
#else
#define PASS_ON_STORE(bits) __atomic_store_n(address, value, SC)
#endif

#define COMPARE (__atomic_compare_exchange_n(address, &expected, value, false, SC, SC), expected)

#define ATOMICS(bits)                                                                           \
  word##bits RF_HOOK(atomic##bits##_load)(const word##bits *address, int order) {               \
    SETTLE(RF_ACCESS_LOAD, RF_ATOMIC_LOAD, 0, 0, 0, __atomic_load_n(address, SC),               \
           (word##bits)operation.value)                                                         \
    RF_PASS_ON(atomic##bits##_load, (address, order), __atomic_load_n(address, SC));            \
  }                                                                                             \
  void RF_HOOK(atomic##bits##_store)(word##bits * address, word##bits value, int order) {       \
    SETTLE(RF_ACCESS_STORE, RF_ATOMIC_STORE, value, 0, 0, __atomic_store_n(address, value, SC), \
           (void)0)                                                                             \
    PASS_ON_STORE(bits);                                                                        \
  }                                                                                             \
  word##bits RF_HOOK(atomic##bits##_compare_exchange_val)(                                      \
      word##bits * address, word##bits expected, word##bits value, int order, int failed) {     \
    SETTLE(NOW(address) != expected ? RF_ACCESS_FUTILE : RF_ACCESS_STORE, RF_ATOMIC_COMPARE,    \
           value, expected, failed, COMPARE, (word##bits)operation.value)                       \
    RF_PASS_ON(atomic##bits##_compare_exchange_val, (address, expected, value, order, failed),  \
               COMPARE);                                                                        \
  }                                                                                             \
  UPDATE(bits, exchange, __atomic_exchange_n, value)                                            \
  UPDATE(bits, fetch_add, __atomic_fetch_add, old + value)                                      \
  UPDATE(bits, fetch_sub, __atomic_fetch_sub, old - value)                                      \
  UPDATE(bits, fetch_and, __atomic_fetch_and, (old & value))                                    \
  UPDATE(bits, fetch_or, __atomic_fetch_or, old | value)                                        \
  UPDATE(bits, fetch_xor, __atomic_fetch_xor, old ^ value)                                      \
  UPDATE(bits, fetch_nand, __atomic_fetch_nand, ~(old & value))

typedef uint8_t word8;
typedef uint16_t word16;
typedef uint32_t word32;
typedef uint64_t word64;
typedef rf_word word128;

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)
ATOMICS(128)

// See weak_exchange.h. A larger object's atomics are a library's, whose exchange does not fail so.
RF_AMONG_HOOKS int __riffle_exchange_fails(const volatile void *address,
                                           const volatile void *expected, size_t size, int order) {
  if (rf_hooks_runtime == NULL || size > sizeof(rf_word) || (size & (size - 1)) != 0) return false;
  rf_atomic exchange = {.address = (const void *)address,
                        .site = RF_HOOK_SITE,
                        .kind = RF_ATOMIC_COMPARE,
                        .size = (uint8_t)size,
                        .order = (uint8_t)order,
                        .failure_order = (uint8_t)order};
  for (size_t i = 0; i < size; i++) {
    ((uint8_t *)&exchange.expected)[i] = ((const volatile uint8_t *)expected)[i];
  }
  return rf_hooks_runtime->fails_weakly(&exchange);
}
