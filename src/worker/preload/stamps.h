// The times of files, on the run's clock. The kernel stamps files with the real time, and too
// coarsely to work back from. So a change is dated when it is made through a modelled call, or
// else when it is first seen. Files that have not changed since the worker started keep their
// times.
#ifndef RIFFLE_WORKER_PRELOAD_STAMPS_H
#define RIFFLE_WORKER_PRELOAD_STAMPS_H

#include <stdio.h>
#include <sys/stat.h>

// Once, in the server.
void rf_stamps_set_up(void);

// These do nothing outside a run, and leave errno alone.

// Replaces the kernel's times in `status` with the run's, and a changed file's inode too.
void rf_show_stamps(struct stat *status);
// The same for the time at which the file was made, before its `status` is shown.
void rf_show_birth(const struct stat *status, struct timespec *birth);
// The file's contents change now.
void rf_stamp_change(const struct stat *status);
void rf_stamp_change_of(int file);
void rf_stamp_change_at(int folder, const char *path);
// The stream, which may be NULL, is about to be flushed.
void rf_stamp_flush(FILE *stream);
// `file` has just been opened as `path`, which may have made it.
void rf_stamp_creation(int file, int folder, const char *path);
// An entry called `path` has just been made or removed, which changes the folder that holds it.
void rf_stamp_parent(int folder, const char *path);

typedef enum { RF_STAMP_KEPT, RF_STAMP_NOW, RF_STAMP_GIVEN } rf_stamp_setting;

// The program has just set the times of the file that now has the real `status`.
void rf_stamp_setting_of(const struct stat *status, rf_stamp_setting accessed,
                         rf_stamp_setting modified);

#endif
