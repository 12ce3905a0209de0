// The values of options, and the options that commands share.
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
#include "supervisor/client/settings.h"
#include "supervisor/duration.h"
#include "supervisor/files.h"
#include "supervisor/process/child.h"

rf_options rf_asked;

static bool parse_count(const char *option, const char *text, uint64_t min, uint64_t max,
                        uint64_t *count) {
  errno = 0;
  *count = strtoull(text, NULL, 10);
  bool is_number = text[0] != '\0' && text[strspn(text, "0123456789")] == '\0' && errno == 0;
  if (is_number && *count >= min && *count <= max) return true;
  rf_complain("--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", option, min,
              max, text);
  return false;
}

static bool parse_duration(const char *option, const char *text, double *seconds) {
  if (rf_parse_duration(text, seconds)) return true;
  rf_complain("--%s takes a duration such as 90s, 10m or 2h, not \"%s\"", option, text);
  return false;
}

static bool parse_wait(const char *option, const char *text, uint32_t min_ms, uint32_t *wait_ms) {
  double seconds = 0;
  if (!parse_duration(option, text, &seconds)) return false;
  if (seconds * 1e3 < min_ms || seconds * 1e3 > (double)RF_CLIENT_MAX_WAIT_MS) {
    rf_complain("--%s takes from %ums to 24h, not \"%s\"", option, min_ms, text);
    return false;
  }
  *wait_ms = (uint32_t)lround(seconds * 1e3);
  return true;
}

static bool add_rule(rf_rule_list *list, const char *option, const char *rule) {
  if (!rf_rule_is_well_formed(rule)) {
    rf_complain("--%s takes a rule such as error-lost, not \"%s\"", option, rule);
    return false;
  }
  if (rf_rule_list_add(list, rule)) return true;
  rf_complain("--%s can be given %d times at most", option, RF_MAX_FILTER_RULES);
  return false;
}

bool rf_set_option(const rf_option *option, const char *value) {
  const char *name = option->name;
  if (option->on != NULL) *option->on = true;
  if (option->off != NULL) *option->off = false;
  if (option->text != NULL) *option->text = value;
  if (option->count != NULL) {
    uint64_t count = 0;
    if (!parse_count(name, value, option->min, option->max, &count)) return false;
    *option->count = (uint32_t)count;
  }
  return (option->large_count == NULL ||
          parse_count(name, value, 0, INT64_MAX, option->large_count)) &&
         (option->duration_s == NULL || parse_duration(name, value, option->duration_s)) &&
         (option->wait_ms == NULL || parse_wait(name, value, option->min, option->wait_ms)) &&
         (option->rules == NULL || add_rule(option->rules, name, value)) &&
         (option->set == NULL || option->set(value));
}

const rf_option rf_time_option = {"time", "DURATION", "for the whole command: 90s, 10m, 2h",
                                  .duration_s = &rf_asked.budget.time_s};

static bool set_max_delay(const char *value) {
  const double most_h = 1000;
  double seconds = 0;
  if (!parse_duration("max-delay", value, &seconds)) return false;
  if (seconds > most_h * 3600) {
    rf_complain("--max-delay takes %.0fh at most, not \"%s\"", most_h, value);
    return false;
  }
  rf_asked.workers.max_delay_ms = (uint32_t)fmax(1, round(seconds * 1000));
  return true;
}
const rf_option rf_max_delay_option = {"max-delay", "DURATION",
                                       "held up for longer, the subject may give up (default: 1s)",
                                       .set = set_max_delay};

const rf_option rf_runs_option = {"runs", "N", "for each target, over all sanitizers and jobs",
                                  .large_count = &rf_asked.budget.runs};

const rf_option rf_seed_option = {"seed", "N", "repeat a search (default: a new one, printed)",
                                  .large_count = &rf_asked.budget.seed};

const rf_option rf_jobs_option = {"jobs",
                                  "N",
                                  "workers at once (default: 1)",
                                  .count = &rf_asked.workers.jobs,
                                  .min = 1,
                                  .max = RF_MAX_JOBS};

static bool set_sanitizer(const char *value) {
  rf_sanitizer sanitizer = RF_ADDRESS;
  if (!rf_sanitizer_parse(value, &sanitizer)) {
    rf_complain("--sanitizer takes address, thread or none, not \"%s\"", value);
    return false;
  }
  rf_asked.sanitizers |= 1U << sanitizer;
  return true;
}
const rf_option rf_sanitizer_option = {
    "sanitizer", "NAME", "address, thread or none; may be repeated (default: the first two)",
    .set = set_sanitizer};
const rf_option rf_case_sanitizer_option = {
    "sanitizer", "NAME", "address, thread or none; may be repeated (default: the case's own)",
    .set = set_sanitizer};

static bool set_out(const char *value) {
  static char *trimmed;
  free(trimmed);
  rf_asked.output.folder = trimmed = rf_format("%s", value);
  for (size_t end = strlen(value); end > 1 && value[end - 1] == '/'; end--) trimmed[end - 1] = '\0';
  if (value[0] != '\0' && (access(trimmed, F_OK) != 0 || rf_is_folder(trimmed))) return true;
  rf_complain("--out takes a folder, and \"%s\" is none", value);
  return false;
}
const rf_option rf_out_option = {"out", "DIR", "where cases and new inputs go (default: out)",
                                 .set = set_out};

static bool set_corpus(const char *value) {
  rf_asked.workers.corpus = value;
  if (rf_is_folder(value)) return true;
  rf_complain("--corpus takes a folder, and \"%s\" is none", value);
  return false;
}
const rf_option rf_corpus_option = {
    "corpus", "DIR", "start from DIR/TARGET, not the target's own corpus", .set = set_corpus};

const rf_option rf_fresh_option = {"fresh", NULL, "read no corpus, and keep none",
                                   .on = &rf_asked.workers.fresh};

const rf_option rf_only_option = {"only", "RULE", "pass over every other rule; may be repeated",
                                  .rules = &rf_asked.filter.only};

const rf_option rf_ignore_option = {"ignore", "RULE", "pass over this rule; may be repeated",
                                    .rules = &rf_asked.filter.ignore};

const rf_option rf_keep_going_option = {"keep-going", NULL,
                                        "use the whole budget, and report each finding once",
                                        .on = &rf_asked.budget.keep_going};

const rf_option rf_real_files_option = {"real-files", NULL,
                                        "let a whole program's runs change the real files",
                                        .on = &rf_asked.real_files};

const rf_option rf_no_shrink_option = {"no-shrink", NULL,
                                       "report findings as they are found, with no timeline",
                                       .on = &rf_asked.output.no_shrink};

const rf_option rf_json_option = {"json", NULL,
                                  "JSON lines on standard output, text on standard error",
                                  .on = &rf_asked.output.json};

static bool set_target(const char *value) {
  rf_asked.target = rf_target_require(value);
  return rf_asked.target != NULL;
}
const rf_option rf_target_option = {"target", "TARGET", "use this target, whatever a case names",
                                    .set = set_target};

static bool set_backend(const char *value) {
  rf_asked.workers.has_backend = true;
  rf_asked.workers.backend = strcmp(value, "threads") == 0 ? RF_BACKEND_THREADS : RF_BACKEND_FIBERS;
  if (rf_asked.workers.backend == RF_BACKEND_THREADS || strcmp(value, "fibers") == 0) return true;
  rf_complain("--backend takes fibers or threads, not \"%s\"", value);
  return false;
}
const rf_option rf_backend_option = {"backend", "NAME", "fibers, or threads that take turns",
                                     .set = set_backend};

static bool set_strategy(const char *value) {
  for (unsigned i = 0; i < RF_STRATEGY_COUNT; i++) {
    rf_asked.workers.strategy = (uint8_t)i;
    if (strcasecmp(value, rf_strategy_names[i]) == 0) return true;
  }
  rf_complain("--strategy takes " RF_STRATEGY_LIST ", not \"%s\"", value);
  return false;
}
const rf_option rf_strategy_option = {"strategy", "NAME", RF_STRATEGY_LIST " (default: a mix)",
                                      .set = set_strategy};
