// From a stack of return addresses to the one place in it that a reader cares about.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_SYMBOLS_H
#define RIFFLE_SUPERVISOR_TIMELINE_SYMBOLS_H

#include "supervisor/timeline/symbolizer.h"

typedef struct {
  const rf_identity *identity;
  const char *symbolizer;  // its path, or NULL
} rf_symbols;

// Each gives the innermost frame that suits it, with a line if any has one; or an empty place.

// Of a step: no lock wrapper and no library.
rf_place rf_place_of_step(const rf_symbols *symbols, const rf_trace_entry *entry);
// Of a failure, whose RF_FINDING_FRAMES end at a 0: no library, and nothing that only reports it.
rf_place rf_place_of_failure(const rf_symbols *symbols, const uintptr_t *frames);
// Of an access that a sanitizer reports, likewise: no library.
rf_place rf_place_of_access(const rf_symbols *symbols, const uintptr_t *frames);
// Where a step is in one of riffle's scenarios: the subject's call to it, if any.
rf_place rf_place_of_caller(const rf_symbols *symbols, const rf_trace_entry *entry);
// Up to `most` places of a step's stack, innermost first, inlined calls too. Gives their number.
size_t rf_stack_of_step(const rf_symbols *symbols, const rf_trace_entry *entry, rf_place *places,
                        size_t most);

#endif
