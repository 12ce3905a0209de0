// A file, whatever its names.
#ifndef RIFFLE_PROTOCOL_FILE_ID_H
#define RIFFLE_PROTOCOL_FILE_ID_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

typedef struct {
  uint64_t device, inode;
} rf_file_id;

static inline rf_file_id rf_id_of(const struct stat *status) {
  return (rf_file_id){status->st_dev, status->st_ino};
}

static inline bool rf_is_same_id(rf_file_id one, rf_file_id other) {
  return one.device == other.device && one.inode == other.inode;
}

#endif
