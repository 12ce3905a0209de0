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

// A point, and then as many as it takes to pass. False if the deadline came first.
static inline bool rf_gate_wait(rf_thread *self, rf_gate gate, uint64_t deadline_ns) {
  if (self->observing == 0) rf_step(self, gate.op, gate.address, gate.site);
  for (bool timed_out = false; !gate.pass(self, gate.address);) {
    if (timed_out) return false;
    if (self->observing != 0) rf_abandon(RF_RUN_UNMODELLED, "a wait inside a peek");
    rf_object *object = rf_object_get(gate.address);
    timed_out = rf_block(self, gate.op, object, deadline_ns, gate.site) == RF_TIMED_OUT;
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
