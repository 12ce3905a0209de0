// Reading one result folder.
#ifndef RIFFLE_SUPERVISOR_REPORT_SHARD_H
#define RIFFLE_SUPERVISOR_REPORT_SHARD_H

#include <jansson.h>

// Gives all that can be read of it, for the caller to release:
//   folder    as given
//   problems  sentences on why it is incomplete
//   notes     sentences on what else deserves a look, if there are any
//   unlisted  if it is incomplete, the cases in it that no record names
//   results   the last record of each search of a target
//   canaries  the planted bugs that were found
//   id, shard, shards, seed, started, commit, known   if a nightly job wrote it
json_t *rf_read_shard(const char *folder);

#endif
