#include "supervisor/options.h"

#include <unistd.h>

rf_options rf_default_options(void) {
  uint64_t noise = (uint64_t)getpid();
  getentropy(&noise, sizeof noise);
  return (rf_options){.budget = {.time_s = -1, .runs = RF_NO_RUN_LIMIT, .seed = noise % 1000000000},
                      .output = {.folder = "out"},
                      .workers = {.jobs = 1, .strategy = RF_ANY_STRATEGY}};
}

rf_builds rf_open_builds(const rf_target *target, unsigned sanitizers, const rf_options *options) {
  rf_worker_settings settings = options->workers;
  settings.out = options->output.folder;
  settings.sanitizers = sanitizers;
  rf_builds builds = {0};
  for (unsigned left = sanitizers; left != 0; left &= left - 1) {
    builds.items[builds.count++] =
        rf_open_workers(target, rf_first_sanitizer(left), &settings, &options->filter);
  }
  return builds;
}
