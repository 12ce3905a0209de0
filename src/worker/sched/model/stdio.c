// A stream's lock is also taken inside printf, where no interposer sees it. So a thread that holds
// one is not preempted.
#include <stdio.h>

#include "worker/sched/core.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(flockfile);
RF_DECLARE_REAL(ftrylockfile);
RF_DECLARE_REAL(funlockfile);

RF_INTERPOSE void flockfile(FILE *stream) {
  RF_REAL(flockfile)(stream);
  if (rf_self != NULL) rf_self->shielded++;
}

RF_INTERPOSE int ftrylockfile(FILE *stream) {
  int busy = RF_REAL(ftrylockfile)(stream);
  if (rf_self != NULL && busy == 0) rf_self->shielded++;
  return busy;
}

RF_INTERPOSE void funlockfile(FILE *stream) {
  RF_REAL(funlockfile)(stream);
  if (rf_self != NULL && rf_self->shielded > 0) rf_self->shielded--;
}

RF_ALIAS(flockfile, _IO_flockfile);
RF_ALIAS(ftrylockfile, _IO_ftrylockfile);
RF_ALIAS(funlockfile, _IO_funlockfile);
