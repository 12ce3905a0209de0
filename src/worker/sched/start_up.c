// A whole program's start-up: all that comes before it makes a thread of its own. There is nothing
// to decide in it, so only its waits and yields are points, and an edit to it moves no decision.
// A thread that a library starts as it is loaded runs at once, until it waits. Cases do not list
// those switches, so changing how they are picked changes what cases replay.
#include "worker/sched/model/process.h"

enum {
  // Past these it may be a livelock, which only the fair phase can tell.
  MOST_STEPS = 20000,
  MOST_SKIPPED_POINTS = 1 << 24,
  MAIN_TURN_STEPS = 1024,  // a library's thread may spin until the loading is done
};

bool rf_skips_point(const rf_thread *self, bool is_enabled, rf_op op) {
  rf_sched_log *log = rf_sched.config.log;
  bool gives_way = self->id == 0 && rf_set_count(&rf_sched.enabled) > (is_enabled ? 1U : 0U);
  if (log->steps >= MOST_STEPS || ++log->skipped_points >= MOST_SKIPPED_POINTS ||
      (gives_way && !rf_process.is_loading())) {
    rf_process.end_start_up();
    return false;
  }
  return is_enabled && op != RF_OP_YIELD && !gives_way;
}

unsigned rf_start_up_pick(const rf_thread *self) {
  rf_thread_set candidates = rf_sched.enabled;
  bool is_mains_turn = rf_sched.config.log->steps % MAIN_TURN_STEPS == 0;
  if (is_mains_turn && rf_set_has(&candidates, 0)) return 0;
  if (rf_set_count(&candidates) > 1) rf_set_remove(&candidates, 0);
  if (self->op == RF_OP_YIELD && rf_set_count(&candidates) > 1)
    rf_set_remove(&candidates, self->id);
  return rf_default_pick(&candidates, self);
}
