// The busy loops that a search has met in a program: see worker/preload/traps/loops.h.
#ifndef RIFFLE_PROTOCOL_LOOPS_H
#define RIFFLE_PROTOCOL_LOOPS_H

#include <string.h>

#include "protocol/record.h"

// A draw's name goes on with the module's, ".x" and an instruction's offset in hexadecimal.
#define RF_LOOP_DRAW_PREFIX "scheduler.loop."

enum { RF_MAX_LOOPS = 16 };

typedef struct {
  uint32_t count;
  uint32_t proven;  // the rest are on trial
  bool has_erred;   // one that was on trial was no busy loop
  char draws[RF_MAX_LOOPS][RF_DRAW_NAME_SIZE];
} rf_loops;

static inline bool rf_is_loop_draw(const char *name) {
  return strncmp(name, RF_LOOP_DRAW_PREFIX, strlen(RF_LOOP_DRAW_PREFIX)) == 0;
}

#endif
