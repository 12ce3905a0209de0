// What the supervisor and the preloaded runtime agree on, beyond job.h.
#ifndef RIFFLE_PROTOCOL_PRELOAD_H
#define RIFFLE_PROTOCOL_PRELOAD_H

#include "protocol/job.h"

// In front of a variable's name, it keeps the user's own value while riffle's is in force.
#define RF_SAVED_PREFIX "RIFFLE_SAVED_"

// How the subject of a whole program's case begins.
#define RF_PROGRAM_SUBJECT "a whole program"

#endif
