// The names in a folder of the view: first those that the run added, in an order that depends on
// the names alone, and then the real ones that are left, in their own order.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_LISTING_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_LISTING_H

#include "supervisor/program/files/call.h"

typedef struct {
  const char *name;
  unsigned char type;  // as in a dirent
  uint64_t inode;
  off_t next;  // the position after it
} rf_listed;

// Gives false to stop before this name.
typedef bool rf_name_visitor(const rf_listed *listed, void *context);

// Lists from `*position`, which starts at 0, and moves it on. Gives 0 or -errno.
int rf_list_names(const rf_node *folder, off_t *position, rf_name_visitor *visit, void *context);

bool rf_is_dots(const char *name);
// Gives 0 or -ENOTEMPTY, or refuses.
int rf_check_empty(const rf_call *call, const rf_entry *folder);

#endif
