// Faults are aimed at call sites, not at calls, so that a rare call is failed as soon as one that
// is made a million times. A worker learns the sites as its runs reach them.
#ifndef RIFFLE_WORKER_FAULTS_AIM_H
#define RIFFLE_WORKER_FAULTS_AIM_H

#include "protocol/record.h"
#include "protocol/sites.h"
#include "worker/sched/sched.h"

enum { RF_MAX_AIMS = 6 };

typedef struct {
  rf_aim items[RF_MAX_AIMS];
  uint32_t count;
  bool as_given;  // in place of those, the faults of the job's case
} rf_aims;

// For a new run. It goes by the seed and by what earlier runs have reached.
rf_aims rf_take_aim(uint64_t seed);
void rf_aims_begin(const rf_aims *aims);

// See `aim` and `allows` in rf_sched_config.
uint32_t rf_aimed_outcome(const rf_choice *choice);
bool rf_allows_fault(const rf_choice *choice);
// The call that was last allowed to fail.
const rf_struck *rf_struck_call(void);
// Whether a search has come to a call that it might fail, in this process.
bool rf_has_met_fault_site(void);

#endif
