// Which operations meet: what strategies and exploration ask about a step.
#ifndef RIFFLE_WORKER_SCHED_TOUCH_H
#define RIFFLE_WORKER_SCHED_TOUCH_H

#include <stddef.h>

#include "protocol/log.h"

// After an unlock the address is past: its memory may be freed, and reused in some processes only.
static inline bool rf_is_about_to_touch(uint8_t op, const void *address) {
  const uint64_t past = 1U << RF_OP_UNLOCK | 1U << RF_OP_CREATE | 1U << RF_OP_EXIT;
  return (address != NULL) & ((past >> op & 1) == 0);
}

// A thread's own start and join have only one order.
static inline bool rf_may_race(uint8_t op, const void *address) {
  return rf_is_about_to_touch(op, address) && op != RF_OP_START && op != RF_OP_JOIN;
}

// A condition waiter takes its mutex as it leaves RF_OP_BLOCK.
static inline bool rf_op_takes_lock(uint8_t op) {
  return op == RF_OP_LOCK || op == RF_OP_TRYLOCK || op == RF_OP_BLOCK || op == RF_OP_READ_LOCK ||
         op == RF_OP_WRITE_LOCK;
}

static inline bool rf_op_only_reads(uint8_t op) {
  return op == RF_OP_READ || op == RF_OP_LOAD;
}

static inline bool rf_op_is_access(uint8_t op) {
  return rf_op_only_reads(op) || op == RF_OP_WRITE || op == RF_OP_STORE;
}

// A site's offset in its page, which is the same in every process of one build. It is never 0.
static inline uint16_t rf_site_code(const void *site) {
  return (uint16_t)(((uintptr_t)site & 0xfff) | 0x1000);
}

// Likewise, but from 1 to below RF_PLACES, and the two points of a wait differ.
enum { RF_PLACES = 1 << 12 };
static inline uint16_t rf_place_code(const void *site, uint8_t op) {
  uint16_t code = ((uintptr_t)site + (op == RF_OP_BLOCK)) % RF_PLACES;
  return code != 0 ? code : 1;
}

static inline uint32_t rf_touch_count(const rf_sched_log *log) {
  return log->steps < RF_MAX_TOUCHES ? log->steps : RF_MAX_TOUCHES;
}

#endif
