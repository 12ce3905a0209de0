#include "worker/preload/signals/masks.h"

#include <string.h>

#include "worker/preload/process.h"
#include "worker/preload/signals/actions.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(pthread_sigmask);
RF_DECLARE_REAL(pthread_attr_setsigmask_np);

static uint64_t blocked[RF_THREAD_ROOM];

static uint64_t bits_of(const sigset_t *mask) {
  uint64_t bits = 0;
  memcpy(&bits, mask, sizeof bits);
  return bits;
}

bool rf_blocks(const rf_thread *thread, int number) {
  return (blocked[thread->id] >> (number - 1) & 1) != 0;
}

// The child of a vfork comes here too, with a mask of its own.
void rf_note_mask(const sigset_t *mask) {
  sigset_t present;
  if (rf_self == NULL || !rf_is_runs_process()) return;
  if (mask == NULL) RF_REAL(pthread_sigmask)(SIG_BLOCK, NULL, &present);
  blocked[rf_self->id] = bits_of(mask != NULL ? mask : &present);
}

void rf_inherit_mask(const rf_thread *created, const pthread_attr_t *attributes) {
  sigset_t mask;
  if (attributes == NULL || pthread_attr_getsigmask_np(attributes, &mask) != 0) {
    RF_REAL(pthread_sigmask)(SIG_BLOCK, NULL, &mask);
  }
  blocked[created->id] = bits_of(&mask);
}

static const sigset_t *without_reserved(const sigset_t *mask, sigset_t *copy) {
  if (mask == NULL || rf_reserved_signal() == 0) return mask;
  *copy = *mask;
  sigdelset(copy, rf_reserved_signal());
  return copy;
}

void rf_unblock_reserved(void) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, rf_reserved_signal());
  RF_REAL(pthread_sigmask)(SIG_UNBLOCK, &one, NULL);
}

static int set_mask(int how, const sigset_t *mask, sigset_t *old) {
  sigset_t copy;
  int error = RF_REAL(pthread_sigmask)(how, without_reserved(mask, &copy), old);
  if (error == 0 && mask != NULL) rf_note_mask(NULL);
  return error;
}

bool rf_swap_mask(const sigset_t *mask, sigset_t *old) {
  unsigned before = rf_handlers_run();
  set_mask(SIG_SETMASK, mask, old);
  return rf_handlers_run() != before;
}

RF_INTERPOSE int pthread_sigmask(int how, const sigset_t *restrict mask, sigset_t *restrict old) {
  return set_mask(how, mask, old);
}

RF_INTERPOSE int sigprocmask(int how, const sigset_t *restrict mask, sigset_t *restrict old) {
  return rf_through_errno(set_mask(how, mask, old));
}

RF_INTERPOSE int pthread_attr_setsigmask_np(pthread_attr_t *attributes, const sigset_t *mask) {
  sigset_t copy;
  return RF_REAL(pthread_attr_setsigmask_np)(attributes, without_reserved(mask, &copy));
}
