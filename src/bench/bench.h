// `riffle bench`: each section is a file that measures some figures, each ratio within one run.
#ifndef RIFFLE_BENCH_BENCH_H
#define RIFFLE_BENCH_BENCH_H

#include "supervisor/options.h"
#include "supervisor/outcome.h"

enum { RF_BENCH_DIGITS = 6 };

typedef struct {
  bool json;
  uint32_t seeds;  // for each median
  uint64_t first_seed;
  double scale;         // of every other count and size: 1, or far less for a quick look
  const char *scratch;  // a folder of its own, removed afterwards
  const char *section;  // the one that is running
  bool incomplete;
} rf_bench;

typedef struct {
  const char *name;
  const char *summary;
  void (*run)(rf_bench *bench);
} rf_section;

// Ended by NULL. NAME.c defines rf_NAME_section, and is listed in this folder's CMakeLists.txt.
extern const rf_section *const rf_sections[];

typedef struct {
  const char *key;  // for scripts
  const char *label;
  double value;
  const char *unit;
  double at_least, at_most;  // the goal; 0 for none
} rf_figure;

void rf_bench_report(rf_bench *bench, rf_figure figure);
// A figure that cannot be taken here, and why.
__attribute__((format(printf, 2, 3))) void rf_bench_skip(rf_bench *bench, const char *format, ...);
// One that should have been, and was not: the command exits 3.
__attribute__((format(printf, 2, 3))) void rf_bench_fail(rf_bench *bench, const char *format, ...);

// `count` times the scale, and at least 1.
uint64_t rf_bench_scaled(const rf_bench *bench, uint64_t count);
// Sorts the values.
double rf_median(double *values, size_t count);

// A program or a target's folder in libexec/riffle-bench. The caller frees it.
char *rf_bench_path(const char *name);

// Runs a program to its end, and gives its peak memory in kB, or NAN unless it exits 0.
double rf_bench_spawn(char *const *words, char *const *environment, int output);
// The same. If it exits 0 and prints a JSON object, gives that, or else NULL.
json_t *rf_bench_ask(char *const *words);
double rf_json_number(const json_t *object, const char *key);

// Options for a silent search from a fresh corpus that only counts findings.
rf_options rf_bench_options(const rf_bench *bench, rf_sanitizer sanitizer);
// rf_search, silently. The result lasts until the next call.
const rf_outcome *rf_bench_search(const rf_target *target, rf_job_kind kind,
                                  const rf_options *options);

#endif
