// From return addresses to places in the subject's source, by way of llvm-symbolizer.
#ifndef RIFFLE_EXPLAIN_SYMBOLS_H
#define RIFFLE_EXPLAIN_SYMBOLS_H

#include "case/job.h"

typedef struct {
  char line[72];      // "merge.c:141"; or without debug information "xz+0x1f30"; or empty
  char function[72];  // or empty
} rf_site;

typedef struct rf_symbols rf_symbols;

// Looks up every frame of the trace at once. With no `symbolizer`, sites are offsets.
rf_symbols *rf_symbols_load(const rf_sched_log *log, const rf_identity *identity,
                            const char *symbolizer);
void rf_symbols_free(rf_symbols *symbols);

// The entry's innermost frame that is no lock wrapper or library, with a line if any has one.
rf_site rf_symbols_site(const rf_symbols *symbols, const rf_trace_entry *entry);

// Where the entry's site is in one of riffle's scenarios: the subject's call to it, if any.
rf_site rf_symbols_caller(const rf_symbols *symbols, const rf_trace_entry *entry);

// The site of a sanitizer's report or of a failed assertion, which name their frames themselves.
rf_site rf_report_site(const char *report);

// "Merge::Pull" for "ns::Merge<int>::Pull(bool) const".
void rf_shorten_function(const char *name, char *shortened, size_t size);

#endif
