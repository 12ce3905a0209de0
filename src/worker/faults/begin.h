// What the harness tells the faults before each run.
#ifndef RIFFLE_WORKER_FAULTS_BEGIN_H
#define RIFFLE_WORKER_FAULTS_BEGIN_H

#include "worker/faults/aim.h"

// In the worker, before any fork.
void rf_faults_begin(uint32_t kinds, const rf_aims *aims);

// Its parts.
void rf_calls_set_up(void);
void rf_calls_begin(void);
void rf_stacks_set_up(void);
void rf_streams_set_up(void);

#endif
