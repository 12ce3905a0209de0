// The files that a failing run changed, on their way from its keeper to a folder beside its case.
#ifndef RIFFLE_SUPERVISOR_LEFT_FILES_H
#define RIFFLE_SUPERVISOR_LEFT_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "protocol/keeper.h"

enum { RF_MAX_LEFT_FILES = 1000, RF_MAX_LEFT_MIB = 64 };

typedef struct {
  char *path;  // absolute, as the run saw it
  rf_change change;
  mode_t mode;
  char *bytes;  // a file's, or a symlink's target; NULL if they did not fit or could not be read
  size_t size;
} rf_left_file;

typedef struct {
  rf_left_file *items;
  size_t count;
  size_t unlisted;  // changes beyond RF_MAX_LEFT_FILES
} rf_left_files;

typedef struct {
  int file;
  size_t count, size;
} rf_packer;

// Appends a change to the packer's file. Its bytes are read from `host`, unless that is NULL.
void rf_pack_left_file(rf_packer *packer, const char *path, rf_change change, const char *host);
// All that was packed in `file`.
rf_left_files rf_unpack_left_files(int file);
void rf_left_files_free(rf_left_files *files);

#endif
