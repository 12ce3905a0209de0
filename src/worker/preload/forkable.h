// Whether forks of this process would each have all that it has, and share none of it.
#ifndef RIFFLE_WORKER_PRELOAD_FORKABLE_H
#define RIFFLE_WORKER_PRELOAD_FORKABLE_H

#include <stdbool.h>

unsigned rf_count_real_threads(void);
// What the process has now is not the program's doing, and is shared in any case.
void rf_note_inheritance(void);
// False if it has since come by a child, shared memory, or a descriptor of any but a plain file
// that it reads or a device.
bool rf_is_forkable(void);

// Where each file that the program reads stands now, and how much output it has written.
void rf_note_positions(void);
// Puts all that back. False and errno on failure.
bool rf_restore_positions(void);

#endif
