// A forked child runs natively until it starts a thread. From then on it has a scheduler of its
// own, beside its parent's. A draw of the run's decides that schedule, so it replays, though a case
// does not list it. Locks that other threads held at the fork stay held.
#ifndef RIFFLE_WORKER_PRELOAD_FORKED_H
#define RIFFLE_WORKER_PRELOAD_FORKED_H

#include <stdbool.h>

// In the parent, if it is scheduled.
void rf_prepare_child(void);
// Makes a finding of what has gone wrong in a child, or leaves the run unjudged.
void rf_report_childs_end(void);

// In a thread that is not scheduled, and is about to make another. It does nothing but in such a
// child.
void rf_schedule_forked_child(void);
bool rf_is_scheduled_child(void);
// It is about to wait for a lock whose holder it does not have.
__attribute__((noreturn)) void rf_hang_in_child(void);

#endif
