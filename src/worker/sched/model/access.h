// The point before an access by code built with preemption. Such programs outlive a release of
// riffle, so neither the function nor these numbers may change.
#ifndef RIFFLE_WORKER_SCHED_MODEL_ACCESS_H
#define RIFFLE_WORKER_SCHED_MODEL_ACCESS_H

typedef enum {
  RF_ACCESS_READ = 0,
  RF_ACCESS_WRITE = 1,
  RF_ACCESS_LOAD = 2,    // an atomic read
  RF_ACCESS_STORE = 3,   // an atomic write, or a read-modify-write
  RF_ACCESS_FUTILE = 4,  // the same, which would change nothing if it ran now
} rf_access;

// Called just before the access. Outside a run it does nothing.
__attribute__((visibility("default"))) void rf_before_access(rf_access access, const void *address,
                                                             const void *site);

#endif
