// The options that inject faults and judge output.
#ifndef RIFFLE_SUPERVISOR_CLI_TERMS_H
#define RIFFLE_SUPERVISOR_CLI_TERMS_H

#include "supervisor/cli/command.h"

extern const rf_option rf_faults_option, rf_faults_in_option, rf_faults_on_option;
extern const rf_option rf_signal_option, rf_check_option, rf_same_output_option,
    rf_expect_exit_option, rf_memory_option;

#define RF_FAULT_OPTIONS &rf_faults_option, &rf_faults_in_option, &rf_faults_on_option

// Each of these complains and returns false if they do not suit.
bool rf_check_terms(const rf_terms *terms, const rf_target *target);
// A case keeps its own faults. One with none, such as a raw input, takes those that were asked for.
bool rf_fit_terms(rf_case *parsed, const char *path, const rf_terms *asked);

#endif
