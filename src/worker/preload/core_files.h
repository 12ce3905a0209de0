// The files under /proc and /sys from which programs count cores.
#ifndef RIFFLE_WORKER_PRELOAD_CORE_FILES_H
#define RIFFLE_WORKER_PRELOAD_CORE_FILES_H

// A descriptor on a copy that lists the cores shown, or -1 if `path` should be opened as it is.
int rf_open_core_file(const char *path);

#endif
