// riffle client
#include "supervisor/client/client.h"

#include <ctype.h>

#include "base/util.h"
#include "supervisor/cli/command.h"
#include "supervisor/cli/filter.h"
#include "supervisor/cli/subject.h"
#include "supervisor/process/child.h"
#include "supervisor/search/search.h"

enum { DEFAULT_RUNS = 100 };

static rf_client_settings settings = RF_CLIENT_DEFAULTS;
static bool caps_retry_after, max_attempts_given, tls;
static const char *protocol;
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

static bool set_driver(const char *value) {
  return rf_choose_driver(value, &rf_asked.driver);
}

const rf_option rf_driver_option = {"driver", "NAME[@VERSION]",
                                    "fetch a real driver, and run riffle's adapter for it",
                                    .set = set_driver};

// An adapter of riffle's own does all that a command can be asked to. A download of an object is
// one call, so there is nothing to fetch again.
static bool settle_driver(const rf_driver *driver) {
  if (rf_is_for_driver(&settings) && strcmp(settings.protocol, driver->protocol) != 0) {
    rf_complain("%s speaks %s, not %s", driver->name, driver->protocol, settings.protocol);
    return false;
  }
  RF_SET_TEXT(settings.protocol, driver->protocol);
  settings.tls |= driver->tls;
  settings.close_early = true;
  settings.fetch_again |= strcmp(driver->protocol, "s3") != 0;
  if (!max_attempts_given && driver->max_attempts > 0) settings.max_attempts = driver->max_attempts;
  return true;
}

static rf_exit run(rf_arguments *arguments) {
  rf_options *options = &arguments->options;
  const rf_client_subject subject = {arguments->program, options->driver};
  if ((subject.command == NULL) == (subject.driver.driver == NULL) ||
      arguments->operand_count > 0) {
    return rf_complain(
        "client takes a command or a driver: riffle client [OPTIONS] -- COMMAND, or "
        "riffle client [OPTIONS] --driver NAME");
  }
  if (protocol != NULL && protocol[0] == '\0') return rf_complain("--protocol takes a name");
  if (protocol != NULL) RF_SET_TEXT(settings.protocol, protocol);
  settings.tls = tls;
  if (subject.driver.driver != NULL && !settle_driver(subject.driver.driver)) return RF_EXIT_USAGE;
  rf_budget *budget = &options->budget;
  if (budget->runs == RF_NO_RUN_LIMIT && budget->time_s < 0) budget->runs = DEFAULT_RUNS;
  settings.may_wait_a_day = !caps_retry_after;
  if (!rf_check_filter(&options->filter, NULL)) return RF_EXIT_USAGE;
  rf_exit exit = rf_check_client_filter(&options->filter, &settings);
  if (exit != RF_EXIT_CLEAN) return exit;
  rf_builds builds = {.count = 1};
  exit = rf_open_client(&subject, &settings, &options->filter, jobs, builds.items);
  if (exit != RF_EXIT_CLEAN) return exit;
  exit = rf_search_all("client", &builds, 1, *budget, options->output);
  rf_builds_close(&builds);
  return exit;
}

static const rf_option own[] = {
    {"protocol", "NAME", "databricks, databricks-thrift, snowflake or s3", .text = &protocol},
    {"tls", NULL, "serve HTTPS, with RIFFLE_CA naming the authority to trust", .on = &tls},
    {"fetch-again", NULL, "set RIFFLE_FETCH_AGAIN=1 in some scenarios",
     .on = &settings.fetch_again},
    {"retries", "N", "faults on one chunk or page that it must survive (default: 2)",
     .count = &settings.retries, .max = RF_CLIENT_MAX_ATTEMPTS - 1},
    {"max-attempts", "N", "more requests for one are retry-unbounded (default: 20)",
     .on = &max_attempts_given, .count = &settings.max_attempts, .min = 1,
     .max = RF_CLIENT_MAX_ATTEMPTS},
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
    {"jobs", "N", "commands at once (default: 4 for each CPU, or 16 for a driver)", .count = &jobs,
     .min = 1, .max = RF_MAX_JOBS},
};

const rf_command rf_client_command = {
    .name = "client",
    .operands = "[-- COMMAND...]",
    .summary = "run any download client against the fault server",
    .details =
        "Runs COMMAND once for each scenario, 100 times unless --runs or --time says otherwise,\n"
        "with RIFFLE_URL and RIFFLE_TOKEN set. It must write the decoded chunks, in order, to\n"
        "standard output, and exit 0 only if it wrote them all. With --protocol it prints an id a\n"
        "line, or for s3 the object, and is confined to loopback. --driver takes the place of\n"
        "both. A finding is shrunk and saved as OUT/client/RULE.case. See docs/drivers.md.",
    .options = (const rf_option *const[]){&rf_driver_option,
                                          &own[0],
                                          &own[1],
                                          &own[2],
                                          &own[3],
                                          &own[4],
                                          &own[5],
                                          &own[6],
                                          &own[7],
                                          &own[8],
                                          &own[9],
                                          &own[10],
                                          &own[11],
                                          &rf_time_option,
                                          &rf_runs_option,
                                          &rf_seed_option,
                                          &rf_out_option,
                                          &rf_only_option,
                                          &rf_ignore_option,
                                          &rf_keep_going_option,
                                          &rf_no_shrink_option,
                                          &rf_json_option,
                                          NULL},
    .takes_program = true,
    .run = run};
