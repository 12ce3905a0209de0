// Random calls on a small tree of files, which must answer alike natively and under a keeper.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_RANDOM_CALLS_TEST_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_RANDOM_CALLS_TEST_H

#include <stdint.h>
#include <stdio.h>

// No path climbs further than this above the folder that the calls are made in.
enum { RF_HIGHEST_CLIMB = 48 };

// Makes the calls in `root`, and writes a line for each, with what it gave.
void rf_make_random_calls(uint64_t seed, unsigned count, const char *root, FILE *transcript);

// A line for each file below `folder`, sorted: its path, a space, and all that can be told of it.
void rf_describe_tree(const char *folder, FILE *description);

#endif
