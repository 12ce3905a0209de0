// riffle bench
#include "bench/bench.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/cli/command.h"
#include "supervisor/temporary.h"

enum { SEEDS = 20, QUICK_SEEDS = 1 };

static bool quick;

static bool is_named(const rf_arguments *arguments, const char *name) {
  for (size_t i = 0; i < arguments->operand_count; i++) {
    if (strcmp(arguments->operands[i], name) == 0) return true;
  }
  return false;
}

static bool check_names(const rf_arguments *arguments) {
  for (size_t i = 0; i < arguments->operand_count; i++) {
    const rf_section *const *each = rf_sections;
    while (*each != NULL && strcmp((*each)->name, arguments->operands[i]) != 0) each++;
    if (*each != NULL) continue;
    rf_complain("unknown section \"%s\". These are the sections:", arguments->operands[i]);
    for (each = rf_sections; *each != NULL; each++) {
      fprintf(stderr, "  %-10s %s\n", (*each)->name, (*each)->summary);
    }
    return false;
  }
  return true;
}

static void run_sections(const rf_arguments *arguments, rf_bench *bench) {
  for (const rf_section *const *each = rf_sections; *each != NULL && !rf_interrupted(); each++) {
    if (arguments->operand_count > 0 && !is_named(arguments, (*each)->name)) continue;
    bench->section = (*each)->name;
    rf_say("%s%s%s: %s\n", rf_paint(RF_BOLD), (*each)->name, rf_paint(RF_PLAIN), (*each)->summary);
    (*each)->run(bench);
  }
}

static rf_exit run(rf_arguments *arguments) {
  if (!check_names(arguments)) return RF_EXIT_USAGE;
  // A program under test would be given ours, read to its end.
  if (freopen("/dev/null", "r", stdin) == NULL) return rf_complain("cannot open /dev/null");
  RF_SCOPED_BY(rf_remove_temporary_folder) char *scratch = rf_make_temporary_folder("bench");
  rf_bench bench = {.json = arguments->options.output.json,
                    .seeds = quick ? QUICK_SEEDS : SEEDS,
                    .first_seed = 1,
                    .scale = quick ? 0.01 : 1,
                    .scratch = scratch};
  if (bench.scratch == NULL) {
    rf_complain("cannot make a folder in %s: %s", rf_temporary_folder(), strerror(errno));
  } else {
    rf_catch_interrupts();
    run_sections(arguments, &bench);
  }
  bool complete = bench.scratch != NULL && !bench.incomplete && !rf_interrupted();
  return complete ? RF_EXIT_CLEAN : RF_EXIT_UNJUDGED;
}

static const rf_option quick_option = {"quick", NULL, "one seed and small counts: rough figures",
                                       .on = &quick};

const rf_command rf_bench_command = {
    .name = "bench",
    .operands = "[SECTION...]",
    .summary = "measure every published figure",
    .details =
        "Measures the figures in docs/benchmarks.md, which lists the sections. All of them take\n"
        "about 20 minutes, on a machine that is otherwise idle. A missed goal is\n"
        "marked, and does not change the exit status.",
    .options = (const rf_option *const[]){&quick_option, &rf_json_option, NULL},
    .run = run};
