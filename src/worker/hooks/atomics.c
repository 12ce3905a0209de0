// Atomics, which the instrumentation leaves for these to carry out. All are sequentially
// consistent.
#include <stdbool.h>
#include <stdint.h>

#include "worker/hooks/hooks.h"

#define SC __ATOMIC_SEQ_CST
#define NOW(address) __atomic_load_n(address, __ATOMIC_RELAXED)

// `outcome` is what the operation would store, given the `old` value and its own `value`.
#define UPDATE(bits, name, builtin, outcome)                                                     \
  word##bits RF_HOOK(atomic##bits##_##name)(word##bits * address, word##bits value, int order) { \
    (void)order;                                                                                 \
    word##bits old = rf_hooks_scheduler != NULL ? NOW(address) : 0;                              \
    RF_ANNOUNCE((word##bits)(outcome) == old ? RF_ACCESS_FUTILE : RF_ACCESS_STORE, address);     \
    RF_PASS_ON(atomic##bits##_##name, (address, value, order), builtin(address, value, SC));     \
  }

#define ATOMICS(bits)                                                                              \
  word##bits RF_HOOK(atomic##bits##_load)(const word##bits *address, int order) {                  \
    (void)order;                                                                                   \
    RF_ANNOUNCE(RF_ACCESS_LOAD, address);                                                          \
    RF_PASS_ON(atomic##bits##_load, (address, order), __atomic_load_n(address, SC));               \
  }                                                                                                \
  void RF_HOOK(atomic##bits##_store)(word##bits * address, word##bits value, int order) {          \
    (void)order;                                                                                   \
    RF_ANNOUNCE(RF_ACCESS_STORE, address);                                                         \
    RF_PASS_ON(atomic##bits##_store, (address, value, order),                                      \
               __atomic_store_n(address, value, SC));                                              \
  }                                                                                                \
  word##bits RF_HOOK(atomic##bits##_compare_exchange_val)(                                         \
      word##bits * address, word##bits expected, word##bits value, int order, int failed) {        \
    (void)order, (void)failed;                                                                     \
    RF_ANNOUNCE(NOW(address) != expected ? RF_ACCESS_FUTILE : RF_ACCESS_STORE, address);           \
    RF_PASS_ON(atomic##bits##_compare_exchange_val, (address, expected, value, order, failed),     \
               (__atomic_compare_exchange_n(address, &expected, value, false, SC, SC), expected)); \
  }                                                                                                \
  UPDATE(bits, exchange, __atomic_exchange_n, value)                                               \
  UPDATE(bits, fetch_add, __atomic_fetch_add, old + value)                                         \
  UPDATE(bits, fetch_sub, __atomic_fetch_sub, old - value)                                         \
  UPDATE(bits, fetch_and, __atomic_fetch_and, (old & value))                                       \
  UPDATE(bits, fetch_or, __atomic_fetch_or, old | value)                                           \
  UPDATE(bits, fetch_xor, __atomic_fetch_xor, old ^ value)                                         \
  UPDATE(bits, fetch_nand, __atomic_fetch_nand, ~(old & value))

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
