// The executor of a target or a whole program, whose runs are made by worker processes.
#ifndef RIFFLE_SUPERVISOR_PROCESS_EXECUTOR_H
#define RIFFLE_SUPERVISOR_PROCESS_EXECUTOR_H

#include "supervisor/executor.h"
#include "supervisor/process/settings.h"
#include "supervisor/process/target.h"

rf_executor *rf_open_workers(const rf_target *target, rf_sanitizer sanitizer,
                             const rf_worker_settings *settings, const rf_filter *filter);

#endif
