// riffle client
#include "supervisor/client/client.h"

#include <ctype.h>

#include "base/util.h"
#include "supervisor/cli/command.h"
#include "supervisor/cli/filter.h"
#include "supervisor/process/child.h"
#include "supervisor/search/search.h"

enum { DEFAULT_RUNS = 100 };

static rf_client_settings settings = RF_CLIENT_DEFAULTS;
static bool caps_retry_after;
static uint32_t jobs;  // 0 if not given

// A case must be able to hold the pattern exactly.
static bool set_fail_on(const char *value) {
  enum { MAX_LENGTH = 500 };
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
  if (exit != RF_EXIT_CLEAN) return exit;
  rf_builds builds = {.count = 1};
  exit = rf_open_client(arguments->program, &settings, &options->filter, jobs, builds.items);
  if (exit != RF_EXIT_CLEAN) return exit;
  exit = rf_search_all("client", &builds, 1, *budget, options->output);
  rf_builds_close(&builds);
  return exit;
}

static const rf_option own[] = {
    {"retries", "N", "faults on one chunk or page that it must survive (default: 2)",
     .count = &settings.retries, .max = RF_CLIENT_MAX_ATTEMPTS - 1},
    {"max-attempts", "N", "more requests for one are retry-unbounded (default: 20)",
     .count = &settings.max_attempts, .min = 1, .max = RF_CLIENT_MAX_ATTEMPTS},
    {"stall", "DURATION", "how long a stall lasts (default: 2s)", .wait_ms = &settings.stall_ms},
    {"timeout", "DURATION", "this long with no request or output is a hang (default: 30s)",
     .wait_ms = &settings.timeout_ms, .min = 1},
    {"close-early", NULL, "set RIFFLE_CLOSE_AFTER=N in some scenarios",
     .on = &settings.close_early},
    {"decoded-sizes", NULL, "byte_count is never the size of an LZ4 body on the wire",
     .on = &settings.decoded_sizes},
    {"caps-retry-after", NULL, "obeying a Retry-After for longer than --timeout is a hang",
     .on = &caps_retry_after},
    {"fail-on", "REGEX", "a matching line on standard error is an assertion", .set = set_fail_on},
    {"jobs", "N", "commands at once (default: 4 for each CPU, up to 16)", .count = &jobs, .min = 1,
     .max = RF_MAX_JOBS},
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
