// Truncated tables from a pyarrow script: looping natively, with random sleeps, and under riffle.
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "bench/bench.h"
#include "supervisor/files.h"
#include "supervisor/program/program.h"

enum { NATIVE_SCANS = 8000, JITTERED_SCANS = 2000, RUNS = 600 };

typedef struct {
  char *python, *script, *folder;
} subject;

static double childrens_cpu_s(void) {
  struct rusage used = {0};
  getrusage(RUSAGE_CHILDREN, &used);
  return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

// Tables a CPU-second. The script prints a line for each.
static double loop_natively(const rf_bench *bench, const subject *scan, uint64_t scans,
                            char *variable) {
  RF_SCOPED char *count = rf_format("%" PRIu64, rf_bench_scaled(bench, scans));
  RF_SCOPED char *path = rf_format("%s/truncated", bench->scratch);
  int output = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (output < 0) return NAN;
  double before_s = childrens_cpu_s();
  rf_bench_spawn((char *[]){scan->python, scan->script, scan->folder, count, NULL},
                 (char *[]){variable, NULL}, output);
  double spent_s = childrens_cpu_s() - before_s;
  close(output);
  RF_SCOPED char *text = rf_read_file(path, 1 << 20, &(size_t){0});
  double tables = 0;
  for (const char *at = text; at != NULL && (at = strstr(at, "truncated")) != NULL; at++) tables++;
  return tables / spent_s;
}

// Each a CPU-second. A run that fails counts as one table, however many it printed.
typedef struct {
  double tables, runs;
} rates;

static rates search(rf_bench *bench, const subject *scan, char *scans_a_run, uint64_t runs) {
  char *words[] = {scan->python, scan->script, scan->folder, scans_a_run, NULL};
  rf_options options = rf_bench_options(bench, RF_NO_SANITIZER);
  options.budget.runs = rf_bench_scaled(bench, runs);
  options.budget.keep_going = true;
  if (rf_choose_program_without_input(words, false, &options.target) != RF_EXIT_CLEAN) {
    rf_bench_fail(bench, "%s cannot be run", scan->python);
    return (rates){NAN, NAN};
  }
  double before_s = childrens_cpu_s();
  const rf_outcome *outcome = rf_bench_search(options.target, RF_JOB_SEEDS, &options);
  double spent_s = childrens_cpu_s() - before_s;
  if (outcome->unjudged[0] != '\0') {
    rf_bench_fail(bench, "%s", outcome->unjudged);
    return (rates){NAN, NAN};
  }
  double tables = outcome->finding_count > 0 ? (double)outcome->findings[0].hits : 0;
  return (rates){tables / spent_s, (double)outcome->runs / spent_s};
}

static void report_searches(rf_bench *bench, const subject *scan, double jittered) {
  rates once = search(bench, scan, "1", RUNS);
  if (isnan(once.runs)) return;
  rf_bench_report(bench, (rf_figure){"riffle", "under `riffle run`", once.tables, "a CPU-second",
                                     .at_least = jittered});
  rf_bench_report(bench,
                  (rf_figure){"runs", "its runs", once.runs, "a CPU-second", .at_least = 100});
  rates looping = search(bench, scan, "20", RUNS / 2);
  if (isnan(looping.runs)) return;
  rf_bench_report(bench, (rf_figure){"riffle-looping", "under `riffle run`, 20 scans a run",
                                     looping.tables, .unit = "a CPU-second"});
}

static void run(rf_bench *bench) {
  RF_SCOPED char *python = rf_find_program("python3");
  RF_SCOPED char *script = rf_bench_path("scan.py");
  RF_SCOPED char *folder = rf_format("%s/scanned", bench->scratch);
  RF_SCOPED char *library = rf_bench_path("libjitter.so");
  RF_SCOPED char *preload = rf_format("LD_PRELOAD=%s", library);
  char *has_pyarrow[] = {python, "-c",
                         "import importlib.util as u; exit(not u.find_spec('pyarrow'))", NULL};
  if (python == NULL || isnan(rf_bench_spawn(has_pyarrow, environ, STDERR_FILENO))) {
    rf_bench_skip(bench, "python3 has no pyarrow");
    return;
  }
  if (isnan(rf_bench_spawn((char *[]){python, script, "make", folder, NULL}, environ,
                           STDERR_FILENO))) {
    rf_bench_fail(bench, "%s did not write its files", script);
    return;
  }
  const subject scan = {python, script, folder};
  double jittered = loop_natively(bench, &scan, JITTERED_SCANS, preload);
  rf_bench_report(
      bench, (rf_figure){"native", "looping natively",
                         loop_natively(bench, &scan, NATIVE_SCANS, NULL), .unit = "a CPU-second"});
  rf_bench_report(
      bench, (rf_figure){"jitter", "looping with random sleeps", jittered, .unit = "a CPU-second"});
  report_searches(bench, &scan, jittered);
}

const rf_section rf_scan_section = {"scan", "truncated tables from a pyarrow script", run};
