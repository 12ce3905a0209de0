#include "supervisor/client/patience.h"

#include <math.h>

#include "supervisor/console.h"
#include "supervisor/process/processes.h"

// A JVM may compute for many seconds before its first request.
enum { SAMPLES = 20, START_UP_FACTOR = 10 };
static const double min_interval_s = 0.05;

rf_patience rf_patience_begin(pid_t group, double limit_s) {
  return (rf_patience){.group = group, .limit_s = limit_s, .sampled_s = rf_now_s(), .cpu_s = -1};
}

void rf_patience_renew(rf_patience *patience, double excused_s) {
  double silent_s = fmin(patience->silent_s, -excused_s);
  *patience = rf_patience_begin(patience->group, patience->limit_s);
  patience->started = true;
  patience->silent_s = silent_s;
}

// A command that sleeps is charged the time that passed; one that wants a CPU, only what it got.
bool rf_patience_is_over(rf_patience *patience) {
  double interval_s = fmax(patience->limit_s / (double)SAMPLES, min_interval_s);
  double passed_s = rf_now_s() - patience->sampled_s;
  if (passed_s < interval_s) return false;
  rf_group_activity activity = rf_read_group_activity(patience->group);
  double charged_s = fmin(passed_s, 2 * interval_s);
  if (activity.busy) {
    double used_s = patience->cpu_s < 0 ? 0 : fmax(activity.cpu_s - patience->cpu_s, 0);
    charged_s = fmin(charged_s, used_s) / (patience->started ? 1 : START_UP_FACTOR);
  }
  patience->silent_s += charged_s;
  patience->sampled_s += passed_s;
  patience->cpu_s = activity.cpu_s;
  return patience->silent_s >= patience->limit_s;
}
