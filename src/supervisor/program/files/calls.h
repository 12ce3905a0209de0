// The system calls that the filter does not simply allow.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_CALLS_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_CALLS_H

#include <linux/seccomp.h>

#include "supervisor/program/files/call.h"

typedef enum {
  RF_LOOKS,    // it is passed on until the run has changed something
  RF_HANDLED,  // always
  RF_REFUSED,  // it leaves the run unjudged
  RF_ABSENT,   // it fails as on a kernel that lacks it
} rf_call_role;

typedef struct {
  const char *name;
  long number;
  rf_call_role role;
  rf_handler *handler;
  long words[7];  // what the handler is given: constants, and stand-ins for the call's arguments
} rf_call_kind;

// Ended by one with no name.
extern const rf_call_kind rf_call_kinds[];

// Fills in the call's words, and gives what its handler does.
long rf_handle(rf_call *call, const struct seccomp_data *made);

#endif
