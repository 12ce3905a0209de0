// From a path to what it names in the view, one name at a time, as the kernel goes.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_WALK_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_WALK_H

#include "supervisor/program/files/call.h"

// With AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH: a slash after the last name does not follow it.
enum { RF_WALK_TO_NAME = 1 };

typedef enum { RF_ENDS_IN_NAME, RF_ENDS_IN_DOT, RF_ENDS_IN_DOTS, RF_ENDS_IN_ROOT } rf_path_ending;

typedef struct {
  rf_entry entry;
  bool is_plain;  // no change lay on the way, so the kernel would get as far, and to the same file
  rf_path_ending ending;
  bool has_slash;  // after the last name
  int folder;
  char path[PATH_MAX];
} rf_walk;

// These give 0 or -errno, and set `is_plain` either way. The last name may be free.
int rf_walk_text(const rf_call *call, int folder, const char *path, int flags, rf_walk *walk);
// The path is in the caller's memory, or is RF_NO_PATH.
int rf_walk_path(const rf_call *call, long folder, long path, int flags, rf_walk *walk);
// For a file that must exist, named by the call's first two words.
int rf_find(const rf_call *call, int flags, rf_walk *walk);

// Whether the kernel, given the same path, would come to the file at `host`.
bool rf_kernel_finds(const rf_call *call, const rf_walk *walk, const char *host);

// The flag with which an *at call on `host` reaches the entry itself.
int rf_host_flags(const rf_entry *entry);

#endif
