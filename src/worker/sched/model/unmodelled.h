// Refusing a call that has no model. Passed through, it would stop every thread or let the run go
// by unscheduled. The supervisor's watchdog names any blocking call that is not refused.
#ifndef RIFFLE_WORKER_SCHED_MODEL_UNMODELLED_H
#define RIFFLE_WORKER_SCHED_MODEL_UNMODELLED_H

#include "worker/sched/core.h"
#include "worker/sched/real.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define RF_ABANDON_IF(end, cause, condition, name, parameters, arguments) \
  RF_DECLARE_REAL(name);                                                  \
  RF_INTERPOSE int name parameters {                                      \
    if (rf_self != NULL && (condition)) rf_abandon(end, cause);           \
    return RF_REAL(name) arguments;                                       \
  }                                                                       \
  struct rf_needs_a_semicolon
// NOLINTEND(bugprone-macro-parentheses)

#define RF_REFUSE_IF(condition, name, parameters, arguments) \
  RF_ABANDON_IF(RF_RUN_UNMODELLED, "a call to " #name, condition, name, parameters, arguments)
#define RF_REFUSE(name, parameters, arguments) RF_REFUSE_IF(true, name, parameters, arguments)

#endif
