#include "bench/hunt.h"

#include <math.h>

#include "base/memory.h"

rf_hunt rf_hunt_for(const rf_bench *bench, const rf_target *target, const char *rule,
                    rf_job_kind kind, rf_options options) {
  RF_SCOPED double *runs = rf_allocate(bench->seeds, sizeof *runs);
  RF_SCOPED double *seconds = rf_allocate(bench->seeds, sizeof *seconds);
  rf_hunt hunt = {0};
  rf_rule_list_add(&options.filter.only, rule);
  if (options.budget.runs == RF_NO_RUN_LIMIT && options.budget.time_s < 0)
    options.budget.runs = RF_HUNT_RUNS;
  for (uint32_t i = 0; i < bench->seeds; i++) {
    options.budget.seed = bench->first_seed + i;
    bool hopeless = 2 * hunt.misses >= bench->seeds || rf_interrupted();
    const rf_outcome *outcome = hopeless ? NULL : rf_bench_search(target, kind, &options);
    bool found = outcome != NULL && outcome->finding_count > 0;
    runs[i] = found ? (double)outcome->findings[0].first_run : INFINITY;
    seconds[i] = found ? outcome->findings[0].first_s : INFINITY;
    hunt.misses += !found;
  }
  hunt.runs = rf_median(runs, bench->seeds);
  hunt.seconds = rf_median(seconds, bench->seeds);
  return hunt;
}
