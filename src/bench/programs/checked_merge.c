// Times the `merge` target, scheduler and checker included: `PROGRAM ready VALUES`, by thousands.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "suite/stream/adapters/subjects.h"
#include "worker/harness/trial.h"

enum { ROUNDS = 5 };

// The target's code announces its coverage counters, and here there is no libFuzzer to hear it.
void __sanitizer_cov_8bit_counters_init(void) {}
void __sanitizer_cov_pcs_init(void) {}

static void check_merge(void) {
  rf_subject merge = rf_merge_subject();
  rf_check_stream(&merge);
}

static double time_run_ns(const rf_case *flood) {
  rf_run_plan plan = rf_plan_case(check_merge, flood);
  clock_t start = clock();
  rf_execute(&plan);
  if (rf_share->record.state != RF_RECORD_FINISHED || rf_share->record.finding_count > 0) abort();
  return (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC;
}

int main(int count, char **words) {
  if (count != 3) return 2;
  unsigned long thousands = strtoul(words[2], NULL, 10) / 1000;
  rf_share_privately();
  char *text = rf_format(
      "riffle-case 1\ntarget merge\ndraw sources 1\ndraw source.0.flood 1\n"
      "draw source.0.flood-thousands %lu\nfair 1\nend\n",
      thousands);
  rf_case flood;
  rf_case_error error;
  if (rf_case_parse(text, strlen(text), &flood, &error) != RF_CASE_READ) abort();
  double best_ns = INFINITY;
  for (int round = 0; round < ROUNDS; round++) best_ns = fmin(best_ns, time_run_ns(&flood));
  printf("{\"value_ns\":%f}\n", best_ns / 1000 / (double)thousands);
  rf_case_free(&flood);
  free(text);
  return 0;
}
