// Getting ready to run a command: its settings, its network, and how many copies at once.
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/client/confine.h"
#include "supervisor/client/run.h"
#include "supervisor/console.h"

// A client spends most of a run waiting out stalls and its own backoff, and a driver far more.
enum {
  JOBS_PER_CPU = 4,
  MAX_DEFAULT_JOBS = 16,
  DRIVER_FACTOR = 4,
  MIB_PER_DRIVER = 512,
  DESCRIPTORS_PER_JOB = 32
};

static uint32_t count_cpus(void) {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (uint32_t)CPU_COUNT(&cpus) : 1;
}

static uint32_t default_jobs(const rf_client_settings *settings) {
  uint32_t jobs = MIN(count_cpus() * JOBS_PER_CPU, MAX_DEFAULT_JOBS);
  if (!rf_is_for_driver(settings)) return jobs;
  long memory_mib = sysconf(_SC_PHYS_PAGES) / ((1 << 20) / sysconf(_SC_PAGESIZE));
  return MAX(MIN(jobs * DRIVER_FACTOR, (uint32_t)(memory_mib / MIB_PER_DRIVER)), 1);
}

// A server that ran out of descriptors would look like a fault that nobody planned.
static uint32_t affordable_jobs(uint32_t jobs) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur / DESCRIPTORS_PER_JOB >= jobs) {
    return jobs;
  }
  jobs = MAX((uint32_t)(limit.rlim_cur / DESCRIPTORS_PER_JOB), 1);
  rf_say("note: the limit on open files allows only %u at once\n", jobs);
  return jobs;
}

rf_exit rf_prepare_to_serve(rf_client_settings *settings, rf_authority *authority) {
  const rf_protocol *protocol = rf_protocol_named(settings->protocol);
  if (protocol == NULL) {
    RF_SCOPED char *names = NULL;
    for (const rf_protocol *each = rf_protocols + 1; each->name != NULL; each++) {
      rf_append(&names, "%s%s", names != NULL ? ", " : "", each->name);
    }
    return rf_complain("there is no protocol \"%s\": riffle speaks %s", settings->protocol, names);
  }
  settings->tls |= protocol->needs_tls;
  const char *cause = settings->tls ? rf_authority_make(authority) : NULL;
  if (cause == NULL) return RF_EXIT_CLEAN;
  rf_complain("cannot make a certificate: %s", cause);
  return RF_EXIT_UNJUDGED;
}

static bool compile_pattern(rf_client *client) {
  const char *pattern = client->settings.fail_on;
  int error = pattern[0] != '\0' ? regcomp(&client->fail_on, pattern, REG_EXTENDED) : 0;
  if (error == 0) return true;
  char cause[128];
  regerror(error, &client->fail_on, cause, sizeof cause);
  rf_complain("--fail-on takes an extended regular expression, not \"%s\": %s", pattern, cause);
  return false;
}

rf_exit rf_client_open(rf_client *client) {
  rf_client_settings *settings = &client->settings;
  if (settings->max_attempts <= settings->retries) {
    return rf_complain(
        "--max-attempts %u leaves no room for the %u --retries that a command must make",
        settings->max_attempts, settings->retries);
  }
  rf_exit exit = rf_prepare_to_serve(settings, &client->authority);
  if (exit != RF_EXIT_CLEAN) return exit;
  if (!compile_pattern(client)) return RF_EXIT_USAGE;
  client->jobs = affordable_jobs(client->jobs != 0 ? client->jobs : default_jobs(settings));
  client->starts = rf_is_for_driver(settings) ? count_cpus() + 1 : client->jobs;
  client->confines = rf_is_for_driver(settings) && rf_confinement_prepare();
  if (rf_is_for_driver(settings) && !client->confines) {
    rf_complain(
        "note: this system allows no network namespace (%s), so the command is NOT confined to "
        "loopback: a driver may send telemetry, or probe for cloud metadata",
        strerror(errno));
  }
  return RF_EXIT_CLEAN;
}

void rf_client_close(rf_client *client) {
  if (client->settings.fail_on[0] != '\0') regfree(&client->fail_on);
}
