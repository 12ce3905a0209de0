#include "supervisor/client/open.h"

#include <sched.h>
#include <sys/resource.h>

#include "supervisor/console.h"

// A client spends most of a run waiting out stalls and its own backoff.
enum { JOBS_PER_CPU = 4, MAX_DEFAULT_JOBS = 16, DESCRIPTORS_PER_JOB = 32 };

static uint32_t default_jobs(void) {
  cpu_set_t cpus;
  int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
  return count * JOBS_PER_CPU < MAX_DEFAULT_JOBS ? (uint32_t)count * JOBS_PER_CPU
                                                 : MAX_DEFAULT_JOBS;
}

// A server that ran out of descriptors would look like a fault that nobody planned.
static uint32_t affordable_jobs(uint32_t jobs) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur / DESCRIPTORS_PER_JOB >= jobs) {
    return jobs;
  }
  jobs =
      limit.rlim_cur > DESCRIPTORS_PER_JOB ? (uint32_t)(limit.rlim_cur / DESCRIPTORS_PER_JOB) : 1;
  rf_say("note: the limit on open files allows only %u at once\n", jobs);
  return jobs;
}

bool rf_client_open(rf_client *client, char *const *command, const rf_client_settings *settings,
                    const rf_options *options, uint32_t jobs) {
  if (settings->max_attempts <= settings->retries) {
    rf_complain("--max-attempts %u leaves no room for the %u --retries that a command must make",
                settings->max_attempts, settings->retries);
    return false;
  }
  *client = (rf_client){.command = command, .settings = *settings, .filter = &options->filter};
  client->jobs = affordable_jobs(jobs != 0 ? jobs : default_jobs());
  rf_catch_interrupts();
  return settings->fail_on[0] == '\0' ||
         rf_client_compile_pattern(&client->fail_on, settings->fail_on);
}

void rf_client_close(rf_client *client) {
  if (client->settings.fail_on[0] != '\0') regfree(&client->fail_on);
}
