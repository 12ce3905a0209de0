// What scheduled and free-running threads share: observer sections, names and failed calls.
#ifndef RIFFLE_WORKER_SCHED_OBSERVE_H
#define RIFFLE_WORKER_SCHED_OBSERVE_H

#include <stdbool.h>
#include <stdint.h>

// A checker's section: no scheduling point, no failed call, no other section, and nothing for TSan.
void rf_quiet_begin(void);
void rf_quiet_end(void);

// The calling thread's id in its run, or RF_NO_THREAD.
uint16_t rf_current_thread(void);
void rf_name_current_thread(const char *name);

// A failure that strikes once, on the nth call by any thread of the run outside a section.
typedef struct {
  uint32_t calls_left;
  bool struck;
} rf_countdown;

extern rf_countdown rf_thread_creation_countdown;
// Counts one call. True if it is the one to fail.
bool rf_count_down(rf_countdown *countdown);

// The calling thread's next pthread_create is the tester's own: it has this name and cannot fail.
void rf_own_next_creation(const char *name);
// That name, once, or NULL.
const char *rf_take_creation_name(void);

#endif
