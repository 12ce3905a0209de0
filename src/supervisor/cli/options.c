// The options that commands share.
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "protocol/strategies.h"
#include "supervisor/cli/command.h"
#include "supervisor/files.h"
#include "supervisor/process/child.h"

bool rf_parse_count(const char *option, const char *text, uint64_t min, uint64_t max,
                    uint64_t *count) {
  errno = 0;
  *count = strtoull(text, NULL, 10);
  bool is_number = text[0] != '\0' && text[strspn(text, "0123456789")] == '\0' && errno == 0;
  if (is_number && *count >= min && *count <= max) return true;
  rf_complain("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", option, min,
              max, text);
  return false;
}

bool rf_parse_duration(const char *option, const char *text, double *seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}};
  size_t digits = strspn(text, "0123456789.");
  char *end = NULL;
  double number = strtod(text, &end);
  for (size_t i = 0; i < RF_COUNT(units) && digits > 0 && end == text + digits; i++) {
    *seconds = number * units[i].seconds;
    if (strcmp(end, units[i].name) == 0 && *seconds < 1e9) return true;
  }
  rf_complain("--%s takes a duration such as 90s, 10m or 2h, not \"%s\"", option, text);
  return false;
}

static bool set_time(rf_options *options, const char *value) {
  return rf_parse_duration("time", value, &options->budget.time_s);
}
const rf_option rf_time_option = {"time", "DURATION", "for the whole command: 90s, 10m, 2h",
                                  set_time};

static bool set_max_delay(rf_options *options, const char *value) {
  const double most_h = 1000;
  double seconds = 0;
  if (!rf_parse_duration("max-delay", value, &seconds)) return false;
  if (seconds > most_h * 3600) {
    rf_complain("--max-delay takes %.0fh at most, not \"%s\"", most_h, value);
    return false;
  }
  options->workers.max_delay_ms = (uint32_t)fmax(1, round(seconds * 1000));
  return true;
}
const rf_option rf_max_delay_option = {"max-delay", "DURATION",
                                       "held up for longer, the subject may give up (default: 1s)",
                                       set_max_delay};

static bool set_runs(rf_options *options, const char *value) {
  return rf_parse_count("runs", value, 0, INT64_MAX, &options->budget.runs);
}
const rf_option rf_runs_option = {"runs", "N", "for each target, over all sanitizers and jobs",
                                  set_runs};

static bool set_seed(rf_options *options, const char *value) {
  return rf_parse_count("seed", value, 0, INT64_MAX, &options->budget.seed);
}
const rf_option rf_seed_option = {"seed", "N", "repeat a search (default: a new one, printed)",
                                  set_seed};

static bool set_jobs(rf_options *options, const char *value) {
  uint64_t jobs = 0;
  bool valid = rf_parse_count("jobs", value, 1, RF_MAX_JOBS, &jobs);
  options->workers.jobs = (uint32_t)jobs;
  return valid;
}
const rf_option rf_jobs_option = {"jobs", "N", "workers at once (default: 1)", set_jobs};

static bool set_sanitizer(rf_options *options, const char *value) {
  rf_sanitizer sanitizer = RF_ADDRESS;
  if (!rf_sanitizer_parse(value, &sanitizer)) {
    rf_complain("--sanitizer takes address, thread or none, not \"%s\"", value);
    return false;
  }
  options->sanitizers |= 1U << sanitizer;
  return true;
}
const rf_option rf_sanitizer_option = {
    "sanitizer", "NAME", "address, thread or none; may be repeated (default: the first two)",
    set_sanitizer};
const rf_option rf_case_sanitizer_option = {
    "sanitizer", "NAME", "address, thread or none; may be repeated (default: the case's own)",
    set_sanitizer};

static bool set_out(rf_options *options, const char *value) {
  static char *trimmed;
  free(trimmed);
  options->output.folder = trimmed = rf_format("%s", value);
  for (size_t end = strlen(value); end > 1 && value[end - 1] == '/'; end--) trimmed[end - 1] = '\0';
  if (value[0] != '\0' && (access(trimmed, F_OK) != 0 || rf_is_folder(trimmed))) return true;
  rf_complain("--out takes a folder, and \"%s\" is none", value);
  return false;
}
const rf_option rf_out_option = {"out", "DIR", "where cases and new inputs go (default: out)",
                                 set_out};

static bool set_corpus(rf_options *options, const char *value) {
  options->workers.corpus = value;
  if (rf_is_folder(value)) return true;
  rf_complain("--corpus takes a folder, and \"%s\" is none", value);
  return false;
}
const rf_option rf_corpus_option = {
    "corpus", "DIR", "start from DIR/TARGET, not the target's own corpus", set_corpus};

static bool set_fresh(rf_options *options, const char *value) {
  (void)value;
  return options->workers.fresh = true;
}
const rf_option rf_fresh_option = {"fresh", NULL, "read no corpus, and keep none", set_fresh};

static bool add_rule(rf_rule_list *list, const char *option, const char *rule) {
  if (!rf_rule_is_well_formed(rule)) {
    rf_complain("--%s takes a rule such as error-lost, not \"%s\"", option, rule);
    return false;
  }
  if (rf_rule_list_add(list, rule)) return true;
  rf_complain("--%s can be given %d times at most", option, RF_MAX_FILTER_RULES);
  return false;
}

static bool set_only(rf_options *options, const char *value) {
  return add_rule(&options->filter.only, "only", value);
}
const rf_option rf_only_option = {"only", "RULE", "pass over every other rule; may be repeated",
                                  set_only};

static bool set_ignore(rf_options *options, const char *value) {
  return add_rule(&options->filter.ignore, "ignore", value);
}
const rf_option rf_ignore_option = {"ignore", "RULE", "pass over this rule; may be repeated",
                                    set_ignore};

static bool set_keep_going(rf_options *options, const char *value) {
  (void)value;
  return options->budget.keep_going = true;
}
const rf_option rf_keep_going_option = {
    "keep-going", NULL, "use the whole budget, and report each finding once", set_keep_going};

static bool set_no_shrink(rf_options *options, const char *value) {
  (void)value;
  return options->output.no_shrink = true;
}
const rf_option rf_no_shrink_option = {
    "no-shrink", NULL, "report findings as they are found, with no timeline", set_no_shrink};

static bool set_json(rf_options *options, const char *value) {
  (void)value;
  return options->output.json = true;
}
const rf_option rf_json_option = {
    "json", NULL, "JSON lines on standard output, text on standard error", set_json};

static bool set_target(rf_options *options, const char *value) {
  options->target = rf_target_require(value);
  return options->target != NULL;
}
const rf_option rf_target_option = {"target", "TARGET", "use this target, whatever a case names",
                                    set_target};

static bool set_backend(rf_options *options, const char *value) {
  options->workers.has_backend = true;
  options->workers.backend = strcmp(value, "threads") == 0 ? RF_BACKEND_THREADS : RF_BACKEND_FIBERS;
  if (options->workers.backend == RF_BACKEND_THREADS || strcmp(value, "fibers") == 0) return true;
  rf_complain("--backend takes fibers or threads, not \"%s\"", value);
  return false;
}
const rf_option rf_backend_option = {"backend", "NAME", "fibers, or threads that take turns",
                                     set_backend};

static bool set_strategy(rf_options *options, const char *value) {
  for (unsigned i = 0; i < RF_STRATEGY_COUNT; i++) {
    options->workers.strategy = (uint8_t)i;
    if (strcasecmp(value, rf_strategy_names[i]) == 0) return true;
  }
  rf_complain("--strategy takes " RF_STRATEGY_LIST ", not \"%s\"", value);
  return false;
}
const rf_option rf_strategy_option = {"strategy", "NAME", RF_STRATEGY_LIST " (default: a mix)",
                                      set_strategy};
