// Which files' calls may fail: none of the kernel's own, and with --faults-on, only those named.
#ifndef RIFFLE_WORKER_FAULTS_PATHS_H
#define RIFFLE_WORKER_FAULTS_PATHS_H

#include <stdbool.h>

void rf_paths_set_up(void);
bool rf_is_wanted_path(int folder, const char *path);
bool rf_is_wanted_file(int file);

#endif
