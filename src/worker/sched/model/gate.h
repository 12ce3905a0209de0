// Waiting for something that is not an exclusive lock: try, and block until it may have changed.
#ifndef RIFFLE_WORKER_SCHED_MODEL_GATE_H
#define RIFFLE_WORKER_SCHED_MODEL_GATE_H

#include "worker/sched/core.h"
#include "worker/sched/object.h"

typedef struct {
  rf_op op;
  void *address;
  bool (*pass)(rf_thread *self, void *address);
  const void *site;
} rf_gate;

// A point, and then as many as it takes to pass. False if the deadline came first, or for a
// semaphore a signal: the thread's `wake_reason` says which.
static inline bool rf_gate_wait(rf_thread *self, rf_gate gate, uint64_t deadline_ns) {
  if (self->observing == 0) rf_step(self, gate.op, gate.address, gate.site);
  for (bool timed_out = false; !gate.pass(self, gate.address);) {
    if (timed_out) return false;
    if (self->observing != 0) rf_abandon(RF_RUN_UNMODELLED, "a wait inside a peek");
    rf_object *object = rf_object_get(gate.address);
    rf_wake_reason reason = rf_block(self, gate.op, object, deadline_ns, gate.site);
    bool restarts = gate.op != RF_OP_SEM_WAIT || (self->restarts_call && deadline_ns == RF_NEVER);
    timed_out = reason == RF_TIMED_OUT || (reason == RF_INTERRUPTED && !restarts);
  }
  return true;
}

// A point and one try. A thread that keeps failing is spinning.
static inline bool rf_gate_try(rf_thread *self, rf_gate gate) {
  if (self->observing == 0) rf_step_to_look(self, gate.op, gate.address, gate.site);
  if (!gate.pass(self, gate.address)) return false;
  rf_end_spin(self);
  return true;
}

#endif
