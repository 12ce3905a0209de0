// How the rest of the worker uses the quick race check, which races.h explains.
#ifndef RIFFLE_WORKER_RACES_CHECK_H
#define RIFFLE_WORKER_RACES_CHECK_H

#include <stdbool.h>

// Only a build that has the check defines these.
#define RF_OPTIONAL __attribute__((weak))

// False if this TSan is not built as the check expects. Call it outside a run.
RF_OPTIONAL bool rf_races_can_check(void);

// Between these, TSan hears nothing of the scheduled threads. `*is_suspected` is set at once.
RF_OPTIONAL void rf_races_begin(bool *is_suspected);
RF_OPTIONAL void rf_races_end(void);

// A read of the lock's first byte, and an acquire or a release there, as the scheduler would
// otherwise tell TSan in two calls.
RF_OPTIONAL void rf_races_lock(const void *lock);
RF_OPTIONAL void rf_races_unlock(const void *lock);

#endif
