// A late start changes the process's id under the program. If that has already asked for it, it is
// shown the old one from then on, or it might take itself for a forked child.
#ifndef RIFFLE_WORKER_PRELOAD_IDS_H
#define RIFFLE_WORKER_PRELOAD_IDS_H

#include <stdbool.h>
#include <sys/types.h>

pid_t rf_real_process_id(void);
// The kernel's number for a process or thread that the program names.
pid_t rf_real_id(pid_t shown);
// A child could not reach the process by that one.
bool rf_shows_other_id(void);
// In a forked child.
void rf_forget_shown_id(void);

#endif
