// riffle client
#include "supervisor/client/client.h"

#include <ctype.h>
#include <math.h>

#include "base/util.h"
#include "supervisor/cli/client.h"
#include "supervisor/cli/filter.h"
#include "supervisor/search/search.h"

enum { DEFAULT_RUNS = 100 };

static rf_client_settings settings = RF_CLIENT_DEFAULTS;
static bool jobs_given, caps_retry_after;

bool rf_parse_wait(const char *option, const char *text, uint32_t min_ms, uint32_t *wait_ms) {
  double seconds = 0;
  if (!rf_parse_duration(option, text, &seconds)) return false;
  if (seconds * 1e3 < min_ms || seconds * 1e3 > (double)RF_CLIENT_MAX_WAIT_MS) {
    rf_complain("--%s takes from %ums to 24h, not \"%s\"", option, min_ms, text);
    return false;
  }
  *wait_ms = (uint32_t)lround(seconds * 1e3);
  return true;
}

static bool set_count(const char *option, const char *text, uint32_t min, uint32_t *count) {
  uint64_t parsed = 0;
  bool valid = rf_parse_count(option, text, min, RF_CLIENT_MAX_ATTEMPTS - 1 + min, &parsed);
  *count = (uint32_t)parsed;
  return valid;
}

static bool set_retries(rf_options *options, const char *value) {
  (void)options;
  return set_count("retries", value, 0, &settings.retries);
}

static bool set_max_attempts(rf_options *options, const char *value) {
  (void)options;
  return set_count("max-attempts", value, 1, &settings.max_attempts);
}

static bool set_stall(rf_options *options, const char *value) {
  (void)options;
  return rf_parse_wait("stall", value, 0, &settings.stall_ms);
}

static bool set_timeout(rf_options *options, const char *value) {
  (void)options;
  return rf_parse_wait("timeout", value, 1, &settings.timeout_ms);
}

static bool set_close_early(rf_options *options, const char *value) {
  (void)options, (void)value;
  return settings.close_early = true;
}

static bool set_decoded_sizes(rf_options *options, const char *value) {
  (void)options, (void)value;
  return settings.decoded_sizes = true;
}

static bool set_caps_retry_after(rf_options *options, const char *value) {
  (void)options, (void)value;
  return caps_retry_after = true;
}

// A case must be able to hold the pattern exactly.
static bool set_fail_on(rf_options *options, const char *value) {
  enum { MAX_LENGTH = 500 };
  (void)options;
  if (settings.fail_on[0] != '\0') {
    rf_complain("--fail-on can be given once: join the patterns with |");
    return false;
  }
  size_t length = 0;
  while (value[length] != '\0' && !iscntrl((unsigned char)value[length])) length++;
  RF_SET_TEXT(settings.fail_on, value);
  if (length > 0 && length <= MAX_LENGTH && value[length] == '\0') return true;
  rf_complain("--fail-on takes a pattern of 1 to %d printable characters", MAX_LENGTH);
  return false;
}

static bool set_jobs(rf_options *options, const char *value) {
  jobs_given = true;
  return rf_jobs_option.set(options, value);
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->program == NULL || arguments->operand_count > 0) {
    return rf_complain("client takes its command after \"--\": riffle client [OPTIONS] -- COMMAND");
  }
  rf_options *options = &arguments->options;
  rf_budget *budget = &options->budget;
  if (budget->runs == RF_NO_RUN_LIMIT && budget->time_s < 0) budget->runs = DEFAULT_RUNS;
  settings.may_wait_a_day = !caps_retry_after;
  if (!rf_check_filter(&options->filter, NULL)) return RF_EXIT_USAGE;
  rf_exit exit = rf_check_client_filter(&options->filter, &settings);
  rf_builds builds = {.count = 1};
  if (exit == RF_EXIT_CLEAN) {
    exit = rf_open_client(arguments->program, &settings, &options->filter,
                          jobs_given ? options->workers.jobs : 0, builds.items);
  }
  if (exit != RF_EXIT_CLEAN) return exit;
  exit = rf_search_all("client", &builds, 1, *budget, options->output);
  rf_builds_close(&builds);
  return exit;
}

static const rf_option own[] = {
    {"retries", "N", "faults on one chunk or page that it must survive (default: 2)", set_retries},
    {"max-attempts", "N", "more requests for one are retry-unbounded (default: 20)",
     set_max_attempts},
    {"stall", "DURATION", "how long a stall lasts (default: 2s)", set_stall},
    {"timeout", "DURATION", "this long with no request or output is a hang (default: 30s)",
     set_timeout},
    {"close-early", NULL, "set RIFFLE_CLOSE_AFTER=N in some scenarios", set_close_early},
    {"decoded-sizes", NULL, "byte_count is never the size of an LZ4 body on the wire",
     set_decoded_sizes},
    {"caps-retry-after", NULL, "obeying a Retry-After for longer than --timeout is a hang",
     set_caps_retry_after},
    {"fail-on", "REGEX", "a matching line on standard error is an assertion", set_fail_on},
    {"jobs", "N", "commands at once (default: 4 for each CPU, up to 16)", set_jobs},
};

const rf_command rf_client_command = {
    .name = "client",
    .operands = "-- COMMAND...",
    .summary = "run any download client against the fault server",
    .details =
        "Runs COMMAND once for each scenario, 100 times unless --runs or --time says otherwise,\n"
        "with RIFFLE_URL and RIFFLE_TOKEN set. It must write the decoded chunks, in order, to\n"
        "standard output, and exit 0 only if it wrote them all. A finding is shrunk and saved as\n"
        "OUT/client/RULE.case. See docs/drivers.md.",
    .options =
        (const rf_option *const[]){&own[0], &own[1], &own[2], &own[3], &own[4], &own[5], &own[6],
                                   &own[7], &own[8], &rf_time_option, &rf_runs_option,
                                   &rf_seed_option, &rf_out_option, &rf_only_option,
                                   &rf_ignore_option, &rf_keep_going_option, &rf_json_option, NULL},
    .takes_program = true,
    .run = run};
