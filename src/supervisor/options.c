#include "supervisor/options.h"

#include <time.h>
#include <unistd.h>

#include "base/random.h"

rf_options rf_default_options(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  uint64_t noise =
      rf_hash_number((uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec, (uint64_t)getpid());
  return (rf_options){.time_s = -1,
                      .runs = RF_NO_RUN_LIMIT,
                      .seed = noise % 1000000000,
                      .jobs = 1,
                      .out = "out",
                      .strategy = RF_ANY_STRATEGY};
}
