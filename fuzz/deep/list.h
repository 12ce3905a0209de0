// The deep bugs: NAME.c defines rf_deep_NAME, and breaks RULE. `riffle bench deep` searches for
// them.
#ifndef RIFFLE_FUZZ_DEEP_LIST_H
#define RIFFLE_FUZZ_DEEP_LIST_H

// It holds a NAME, or for the correct form NAME-fixed.
#define RF_DEEP_VARIABLE "RIFFLE_DEEP_BUG"

#define RF_DEEP_BUGS(X)   \
  X(cache, "assertion")   \
  X(migrate, "assertion") \
  X(commit, "assertion")  \
  X(retire, "deadlock")   \
  X(cycle, "deadlock")    \
  X(drain, "assertion")   \
  X(stack, "assertion")   \
  X(hazard, "assertion")  \
  X(epoch, "assertion")   \
  X(buffers, "assertion")

#endif
