// What the supervisor and the preloaded runtime agree on, beyond job.h.
#ifndef RIFFLE_PROTOCOL_PRELOAD_H
#define RIFFLE_PROTOCOL_PRELOAD_H

#include "protocol/job.h"

// In front of a variable's name, it keeps the user's own value while riffle's is in force.
#define RF_SAVED_PREFIX "RIFFLE_SAVED_"

// How the subject of a whole program's case begins.
#define RF_PROGRAM_SUBJECT "a whole program"

// For a program that cannot be preloaded into.
#define RF_UNLOADABLE_ADVICE                                                                   \
  "link it dynamically with glibc, and not setuid. Go schedules its own threads, so for that " \
  "use `go test -race`"

// A case with this draw counts points from the program's first instruction, as format 1 does.
#define RF_START_UP_DRAW "scheduler.start-up"
// Seeds its random numbers. Every other draw of a whole program begins with "scheduler.".
#define RF_ENTROPY_DRAW "entropy"

#endif
