#include "worker/harness/mix.h"

#include <sys/param.h>

#include "worker/sched/core.h"
#include "worker/sched/policy/search.h"

enum { STRATEGIES = RF_STRATEGY_STEER + 1 };

static const float priors[STRATEGIES] = {
    [RF_STRATEGY_RANDOM] = 3, [RF_STRATEGY_PCT] = 1,  [RF_STRATEGY_POS] = 1,
    [RF_STRATEGY_SURW] = 1,   [RF_STRATEGY_SITE] = 1, [RF_STRATEGY_AMBUSH] = 4,
    [RF_STRATEGY_STEER] = 5};

static struct {
  float yield, runs;  // both fade
  float credit;
} accounts[STRATEGIES];
static float all_yield, all_runs;

// Novelty is only a hint of where bugs are, so no strategy is ever dropped.
static float share_of(uint32_t strategy) {
  const float doubt_runs = 3;
  const float most = 4;
  if (all_yield < 1e-6F) return priors[strategy];
  float worth = (accounts[strategy].yield * all_runs / all_yield + doubt_runs) /
                (accounts[strategy].runs + doubt_runs);
  return priors[strategy] * MIN(MAX(worth * worth, 1 / most), most);
}

uint32_t rf_mix_next(bool can_steer) {
  uint32_t best = 0;
  float total = 0;
  for (uint32_t i = 0; i < (can_steer ? STRATEGIES : RF_STRATEGY_STEER); i++) {
    float share = share_of(i);
    total += share;
    accounts[i].credit += share;
    if (accounts[i].credit > accounts[best].credit) best = i;
  }
  accounts[best].credit -= total;
  return best;
}

void rf_mix_reward(uint32_t strategy, float yield) {
  const float fading = 1 - 1.0F / 256;
  // A yield that faded for ever would become a denormal number, which is slow.
  accounts[strategy].yield += MAX(yield, 1e-9F);
  accounts[strategy].runs++;
  all_yield = all_runs = 0;
  for (size_t i = 0; i < STRATEGIES; i++) {
    all_yield += accounts[i].yield *= fading;
    all_runs += accounts[i].runs *= fading;
  }
}
