// `leak`, for mutexes and condition variables. glibc's hold nothing and work when merely zeroed, so
// no sanitizer sees a missing init or destroy, though other C libraries would suffer from it.
// It suits only code that, like ours, never gives one a static initialiser and then destroys it.
#ifndef RIFFLE_SUITE_CHUNK_ADAPTERS_LOCK_COUNT_H
#define RIFFLE_SUITE_CHUNK_ADAPTERS_LOCK_COUNT_H

void rf_lock_count_begin(void);
// Fails unless as many have been destroyed since then as were initialised.
void rf_lock_count_end(void);

#endif
