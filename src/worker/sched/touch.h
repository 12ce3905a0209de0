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

static inline uint32_t rf_touch_count(const rf_sched_log *log) {
  return log->steps < RF_MAX_TOUCHES ? log->steps : RF_MAX_TOUCHES;
}

#endif
