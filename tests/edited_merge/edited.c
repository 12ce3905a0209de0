// The planted merge, which now counts each stop under a lock of its own.
#include "lib/stream/stage.h"

static pthread_mutex_t statistics_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned stops;

static void count_stop(void) {
  pthread_mutex_lock(&statistics_lock);
  stops++;
  pthread_mutex_unlock(&statistics_lock);
}

#define rf_stage_stop_locked(stage, error) (count_stop(), rf_stage_stop_locked(stage, error))
#include PLANTED_SOURCE  // NOLINT(bugprone-suspicious-include): the code to edit
