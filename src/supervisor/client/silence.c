#include "supervisor/client/silence.h"

#include <math.h>

#include "supervisor/console.h"
#include "supervisor/process/processes.h"

// A JVM may compute for many seconds before its first request.
enum { SAMPLES = 20, START_UP_FACTOR = 10 };
static const double min_interval_s = 0.05;

rf_silence rf_silence_begin(pid_t group, double limit_s) {
  return (rf_silence){.group = group, .limit_s = limit_s, .sampled_s = rf_now_s(), .cpu_s = -1};
}

void rf_silence_break(rf_silence *silence, double excused_s) {
  double silent_s = fmin(silence->silent_s, -excused_s);
  *silence = rf_silence_begin(silence->group, silence->limit_s);
  silence->started = true;
  silence->silent_s = silent_s;
}

// A command that sleeps is charged the time that passed; one that wants a CPU, only what it got.
bool rf_silence_is_too_long(rf_silence *silence) {
  double interval_s = fmax(silence->limit_s / (double)SAMPLES, min_interval_s);
  double passed_s = rf_now_s() - silence->sampled_s;
  if (passed_s < interval_s) return false;
  rf_group_activity activity = rf_read_group_activity(silence->group);
  double charged_s = fmin(passed_s, 2 * interval_s);
  if (activity.busy) {
    double used_s = silence->cpu_s < 0 ? 0 : fmax(activity.cpu_s - silence->cpu_s, 0);
    charged_s = fmin(charged_s, used_s) / (silence->started ? 1 : START_UP_FACTOR);
  }
  silence->silent_s += charged_s;
  silence->sampled_s += passed_s;
  silence->cpu_s = activity.cpu_s;
  return silence->silent_s >= silence->limit_s;
}
