// What the supervisor and the preloaded runtime agree on, beyond case/job.h.
#ifndef RIFFLE_PROGRAM_PROTOCOL_H
#define RIFFLE_PROGRAM_PROTOCOL_H

#include "case/job.h"

// In front of a variable's name, it keeps the user's own value while riffle's is in force.
#define RF_SAVED_PREFIX "RIFFLE_SAVED_"

// How the subject of a whole program's case begins.
#define RF_PROGRAM_SUBJECT "a whole program"

#endif
