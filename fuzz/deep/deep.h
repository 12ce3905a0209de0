// A deep bug needs three to five switches in one order, among thousands of steps. Four threads keep
// up ordinary traffic, and three of them each do one rarer thing on the way. In each file's first
// comment, `|` stands for a switch.
#ifndef RIFFLE_FUZZ_DEEP_DEEP_H
#define RIFFLE_FUZZ_DEEP_DEEP_H

#include <riffle/test.h>

#include "base/lock.h"

enum { RF_DEEP_ROLES = 3 };

typedef struct {
  void (*set_up)(void);
  void (*traffic)(void);
  void (*roles[RF_DEEP_ROLES])(void);  // any may be NULL
  void (*check)(void);                 // once all have ended; may be NULL
} rf_deep_bug;

// Whether the run is of the correct form. A call, so that asking is no scheduling point.
bool rf_deep_is_fixed(void);

#endif
