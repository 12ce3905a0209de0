// The strategies by name, for code that runs none of them.
#ifndef RIFFLE_SCHED_STRATEGY_NAMES_H
#define RIFFLE_SCHED_STRATEGY_NAMES_H

enum { RF_STRATEGY_RANDOM, RF_STRATEGY_PCT, RF_STRATEGY_POS, RF_STRATEGY_COUNT };
#define RF_STRATEGY_LIST "random, pct or pos"

static const char *const rf_strategy_names[RF_STRATEGY_COUNT] = {
    [RF_STRATEGY_RANDOM] = "random", [RF_STRATEGY_PCT] = "pct", [RF_STRATEGY_POS] = "pos"};

#endif
