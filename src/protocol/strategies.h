// The strategies by name, for code that runs none of them.
#ifndef RIFFLE_SCHED_STRATEGY_NAMES_H
#define RIFFLE_SCHED_STRATEGY_NAMES_H

enum {
  RF_STRATEGY_RANDOM,
  RF_STRATEGY_PCT,
  RF_STRATEGY_POS,
  RF_STRATEGY_SURW,
  RF_STRATEGY_SITE,
  RF_STRATEGY_AMBUSH,
  RF_STRATEGY_COUNT,
};

#define RF_STRATEGY_LIST "random, pct, pos, surw, site or ambush"

static const char *const rf_strategy_names[RF_STRATEGY_COUNT] = {"random", "pct",  "pos",
                                                                 "surw",   "site", "ambush"};

#endif
