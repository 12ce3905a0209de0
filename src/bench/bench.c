#include "bench/bench.h"

#include <math.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/files.h"
#include "supervisor/search/search.h"

#define RF_SECTION(name) extern const rf_section rf_##name##_section;
#include "sections.inc"
#undef RF_SECTION

const rf_section *const rf_sections[] = {
#define RF_SECTION(name) &rf_##name##_section,
#include "sections.inc"  // NOLINT(readability-duplicate-include): expanded a second way
#undef RF_SECTION
    NULL};

static bool meets_goal(const rf_figure *figure) {
  return figure->value >= figure->at_least &&
         (figure->at_most == 0 || figure->value <= figure->at_most);
}

static void print_json(const rf_bench *bench, const rf_figure *figure) {
  json_t *line = json_pack("{s:s,s:s,s:s,s:o,s:s}", "section", bench->section, "figure",
                           figure->key, "label", figure->label, "value",
                           isfinite(figure->value) ? json_real(figure->value) : json_null(), "unit",
                           figure->unit);
  if (figure->at_least != 0) rf_json_set(&line, "at_least", json_real(figure->at_least));
  if (figure->at_most != 0) rf_json_set(&line, "at_most", json_real(figure->at_most));
  if (figure->at_least != 0 || figure->at_most != 0) {
    rf_json_set(&line, "met", json_boolean(meets_goal(figure)));
  }
  rf_json_print(line, RF_BENCH_DIGITS);
}

void rf_bench_report(rf_bench *bench, rf_figure figure) {
  if (bench->json) print_json(bench, &figure);
  rf_say("  %-62s ", figure.label);
  if (isinf(figure.value)) {
    rf_say("%10s", "not found");
  } else {
    rf_say(figure.value >= 100 ? "%10.0f %s" : "%10.3g %s", figure.value, figure.unit);
  }
  if (figure.at_least != 0) rf_say("  (goal: at least %g", figure.at_least);
  if (figure.at_most != 0) rf_say("  (goal: at most %g", figure.at_most);
  if (figure.at_least != 0 || figure.at_most != 0) rf_say(meets_goal(&figure) ? ")" : ", MISSED)");
  rf_say("\n");
}

static void report_absence(rf_bench *bench, const char *key, const char *format,
                           va_list arguments) {
  char reason[RF_MESSAGE_SIZE];
  vsnprintf(reason, sizeof reason, format, arguments);
  rf_say("  %s: %s\n", key, reason);
  if (!bench->json) return;
  json_t *line = json_pack("{s:s,s:o}", "section", bench->section, key, rf_json_text(reason));
  rf_json_print(line, RF_BENCH_DIGITS);
}

void rf_bench_skip(rf_bench *bench, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_absence(bench, "skipped", format, arguments);
  va_end(arguments);
}

void rf_bench_fail(rf_bench *bench, const char *format, ...) {
  bench->incomplete = true;
  va_list arguments;
  va_start(arguments, format);
  report_absence(bench, "failed", format, arguments);
  va_end(arguments);
}

uint64_t rf_bench_scaled(const rf_bench *bench, uint64_t count) {
  return (uint64_t)ceil((double)count * bench->scale);
}

static int by_value(const void *one, const void *other) {
  double a = *(const double *)one;
  double b = *(const double *)other;
  return (a > b) - (a < b);
}

double rf_median(double *values, size_t count) {
  qsort(values, count, sizeof *values, by_value);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

char *rf_bench_path(const char *name) {
  RF_SCOPED char *relative = rf_format("libexec/riffle-bench/%s", name);
  return rf_beside_riffle(relative);
}

double rf_bench_spawn(char *const *words, char *const *environment, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t pid = 0;
  int status = -1;
  struct rusage usage = {0};
  int error = posix_spawnp(&pid, words[0], &actions, NULL, words, environment);
  if (error == 0) wait4(pid, &status, 0, &usage);
  posix_spawn_file_actions_destroy(&actions);
  return status == 0 ? (double)usage.ru_maxrss : NAN;
}

json_t *rf_bench_ask(char *const *words) {
  int output = memfd_create("answer", MFD_CLOEXEC);
  bool ran = !isnan(rf_bench_spawn(words, environ, output)) && lseek(output, 0, SEEK_SET) == 0;
  json_t *answer = ran ? json_loadfd(output, 0, NULL) : NULL;
  close(output);
  return answer;
}

double rf_json_number(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  return json_is_number(value) ? json_number_value(value) : NAN;
}

rf_options rf_bench_options(const rf_bench *bench, rf_sanitizer sanitizer) {
  rf_options options = rf_default_options();
  options.budget.seed = bench->first_seed;
  options.sanitizers = 1U << sanitizer;
  options.output.folder = bench->scratch;
  options.workers.fresh = true;
  options.output.count_only = options.workers.no_places = true;
  return options;
}

const rf_outcome *rf_bench_search(const rf_target *target, rf_job_kind kind,
                                  const rf_options *options) {
  static rf_outcome outcome;
  rf_outcome_free(&outcome);
  rf_console_mute(true);
  rf_options chosen = *options;
  chosen.workers.kind = kind;
  rf_builds builds = rf_open_builds(target, rf_sanitizers_for(options, target), &chosen);
  rf_search(&builds, &options->budget, &options->output, &outcome);
  rf_builds_close(&builds);
  rf_console_mute(false);
  return &outcome;
}
