#include "worker/sched/model/native.h"

#include "worker/sched/model/held.h"
#include "worker/sched/model/layout.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_mutex_unlock);

static __attribute__((tls_model("initial-exec"))) _Thread_local struct {
  pthread_mutex_t *items[16];
  size_t count;
} held;

int rf_note_native_lock(pthread_mutex_t *mutex, int error) {
  if (error == 0 && held.count < RF_COUNT(held.items)) held.items[held.count++] = mutex;
  return error;
}

int rf_note_native_unlock(const pthread_mutex_t *mutex, int error) {
  for (size_t i = held.count; i-- > 0;) {
    if (held.items[i] != mutex) continue;
    held.items[i] = held.items[--held.count];
    break;
  }
  return error;
}

void rf_release_native_locks(void) {
  for (size_t i = 0; i < held.count; i++) RF_REAL(pthread_mutex_unlock)(held.items[i]);
}

void rf_adopt_native_locks(rf_thread *self) {
  for (; held.count > 0; held.count--) {
    pthread_mutex_t *mutex = held.items[held.count - 1];
    rf_object *model = rf_object_get(mutex);
    model->extra_holds += model->owner == self;
    model->owner = self;
    rf_mark_held(mutex, rf_layout.spare_mutex_byte);
  }
}
