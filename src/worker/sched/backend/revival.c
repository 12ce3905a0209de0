#include "worker/sched/backend/revival.h"

#include <sched.h>
#include <sys/prctl.h>

// Below the parking, past all that its thread still needs.
enum { CLEARANCE_BYTES = 4096 };

static rf_parking *parked[RF_THREAD_ROOM];

void rf_park(const rf_thread *self, rf_parking *parking) {
  *parking = (rf_parking){.storage = __builtin_thread_pointer()};
  prctl(PR_GET_TID_ADDRESS, &parking->id);
  prctl(PR_GET_NAME, parking->name);
  parked[self->id] = parking;
}

bool rf_can_revive_threads(void) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    bool has_parked = rf_sched.threads[id].op != RF_OP_START;
    if (id != 0 && (!has_parked || parked[id]->id == NULL)) return false;
  }
  return true;
}

static int come_back(void *argument) {
  rf_parking *parking = argument;
  prctl(PR_SET_NAME, parking->name);
  parking->is_revived = true;
  return setcontext(&parking->context);
}

bool rf_revive_threads(void) {
  const int like_pthread = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SYSVSEM | CLONE_SIGHAND |
                           CLONE_THREAD | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    if (id == 0) continue;
    rf_parking *parking = parked[id];
    char *stack = (char *)parking - CLEARANCE_BYTES;
    if (clone(come_back, stack, like_pthread, parking, parking->id, parking->storage, parking->id) <
        0)
      return false;
  }
  return true;
}
