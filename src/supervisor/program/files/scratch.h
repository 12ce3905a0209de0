// The private folder, under TMPDIR, that holds what one worker's runs write.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_SCRATCH_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_SCRATCH_H

#include <stdbool.h>

#define RF_SCRATCH_PREFIX "riffle-files-"

// Gives its full path, for the caller to free; or NULL and errno. While `*lock` or a copy of it is
// open, rf_scratch_sweep leaves the folder alone.
char *rf_scratch_make(int *lock);
// False if it was gone already.
bool rf_scratch_remove(const char *path);
// Removes those that are left from when all of riffle's processes were killed at once.
void rf_scratch_sweep(void);

#endif
