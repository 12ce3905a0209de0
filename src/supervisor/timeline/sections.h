// Whose code an address is. riffle's is linked into the subject, in sections of its own.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_SECTIONS_H
#define RIFFLE_SUPERVISOR_TIMELINE_SECTIONS_H

#include "protocol/job.h"

typedef enum {
  RF_SUBJECT_CODE,
  RF_SCENARIO_CODE,  // riffle's scenarios, checkers and adapters
  RF_RUNTIME_CODE,   // its scheduler and harness, the C and C++ libraries, and the sanitizers'
} rf_code_owner;

rf_code_owner rf_owner_of(const rf_module *module, uintptr_t offset);

#endif
