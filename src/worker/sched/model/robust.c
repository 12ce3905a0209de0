#include "worker/sched/model/robust.h"

#include "worker/sched/model/held.h"
#include "worker/sched/model/mutex.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_mutex_consistent);

// One that is taken while it is inconsistent was unlocked so, and is of no more use.
typedef enum { SOUND, ORPHANED, INCONSISTENT } health;

typedef struct {
  const pthread_mutex_t *mutex;
  health health;
} entry;

static entry entries[1024];
static size_t entry_count;

void rf_robust_begin_run(void) {
  entry_count = 0;
}

static bool is_spare(const entry *each) {
  return each->health == SOUND && rf_object_find(each->mutex) == NULL;
}

static entry *entry_of(const pthread_mutex_t *mutex) {
  entry *spare = entries + entry_count;
  for (entry *each = entries; each < entries + entry_count; each++) {
    if (each->mutex == mutex) return each;
    if (is_spare(each)) spare = each;
  }
  if (spare == entries + RF_COUNT(entries)) {
    rf_abandon(RF_RUN_UNMODELLED, "more than 1,024 robust mutexes in use at once");
  }
  entry_count += spare == entries + entry_count;
  *spare = (entry){mutex, SOUND};
  return spare;
}

int rf_robust_acquired(pthread_mutex_t *mutex) {
  entry *known = entry_of(mutex);
  if (((const uint8_t *)mutex)[rf_layout.spare_mutex_byte] != RF_HELD_MARK) known->health = SOUND;
  if (known->health == SOUND) return 0;
  if (known->health == ORPHANED) {
    known->health = INCONSISTENT;
    return EOWNERDEAD;
  }
  rf_announce_release(mutex, rf_self->site);
  rf_lock_release(rf_object_get(mutex));
  return ENOTRECOVERABLE;
}

void rf_robust_end_thread(const rf_thread *self) {
  for (entry *each = entries; each < entries + entry_count; each++) {
    rf_object *model = rf_object_find(each->mutex);
    if (model == NULL || model->owner != self) continue;
    each->health = ORPHANED;
    model->extra_holds = 0;
    rf_announce_release(each->mutex, NULL);
    rf_lock_release(model);
    rf_sched.touched_shared = true;
  }
}

RF_INTERPOSE int pthread_mutex_consistent(pthread_mutex_t *mutex) {
  if (rf_self == NULL) return RF_REAL(pthread_mutex_consistent)(mutex);
  const rf_object *model = rf_object_find(mutex);
  if (!rf_is_robust(mutex) || model == NULL || model->owner == NULL) return EINVAL;
  entry *known = entry_of(mutex);
  if (known->health != INCONSISTENT) return EINVAL;
  known->health = SOUND;
  return 0;
}

RF_ALIAS(pthread_mutex_consistent, pthread_mutex_consistent_np);
