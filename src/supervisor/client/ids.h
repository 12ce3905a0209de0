// The ids that a command prints, one a line, against the rows that it should.
#ifndef RIFFLE_SUPERVISOR_CLIENT_IDS_H
#define RIFFLE_SUPERVISOR_CLIENT_IDS_H

#include "server/content.h"

// Rows that share a fault, and the first stretch of them.
typedef struct {
  uint64_t count;
  uint64_t first, last;
} rf_id_set;

typedef struct {
  uint64_t total;
  bool *seen;
  uint64_t reached;  // one past the highest
  uint64_t lines;
  rf_id_set repeated, misplaced;  // the second came after a higher one
  uint64_t foreign;               // lines that are no id of the result
  char first_foreign[256];
  char line[256];  // so far
  size_t length;
} rf_ids;

rf_ids rf_ids_begin(uint64_t total);
void rf_ids_hear(rf_ids *ids, const char *bytes, size_t size);
// Takes a last line that has no newline. A command that failed may have been cut off in it.
void rf_ids_hear_end(rf_ids *ids);
void rf_ids_free(rf_ids *ids);

// Whether they have been 0, 1, 2 and so on.
bool rf_ids_are_in_order(const rf_ids *ids);
// Those that never came, though they are below `due` or below one that did.
rf_id_set rf_ids_lost(const rf_ids *ids, uint64_t due);
// A sentence for each fault, such as "Rows 200 to 399 (chunk 1) were lost.", for the caller to
// free. `plan` says where the chunks begin.
char *rf_ids_describe(const rf_ids *ids, uint64_t due, const rf_plan *plan);

#endif
