// The back ends and strategies by name, for code that runs none of them.
#ifndef RIFFLE_PROTOCOL_STRATEGIES_H
#define RIFFLE_PROTOCOL_STRATEGIES_H

typedef enum { RF_BACKEND_FIBERS, RF_BACKEND_THREADS } rf_backend_kind;

#if defined(__x86_64__)
#define RF_HAVE_FIBERS 1
#else
#define RF_HAVE_FIBERS 0
#endif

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
