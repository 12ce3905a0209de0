// Turning the record of a worker's last run into evidence.
#ifndef RIFFLE_SUPERVISOR_PROCESS_TESTIMONY_H
#define RIFFLE_SUPERVISOR_PROCESS_TESTIMONY_H

#include "supervisor/evidence.h"
#include "supervisor/process/runner.h"

// `spare` makes a run that the quick race check suspects again, under TSan. If that reports, this
// gives its worker; otherwise `child`.
const rf_child *rf_best_witness(const rf_child *child, const rf_launch *launch, rf_runner *spare);

// Replaces `*evidence`, with a witness for each of the record's findings, in the same order.
// They are placed unless `locator` is NULL. That is opened if need be, and the caller closes it.
void rf_take_testimony(const rf_child *child, const rf_launch *launch, rf_runner *locator,
                       rf_evidence *evidence);
// Adds what the trace and the worker's output say of the finding.
void rf_add_account(const rf_child *child, const rf_finding *finding, rf_witness *witness);
// Of a traced run. It anchors the witnesses too.
void rf_add_route(const rf_child *child, rf_evidence *evidence);
rf_symbols rf_symbols_of(const rf_child *child);

// The step at which the run left the case's course, or 0. A run that a finding stopped sooner, on
// course, has not diverged.
uint32_t rf_divergence(const rf_record *record, const rf_case *replayed);

#endif
