#include "worker/harness/testing.h"

#include <string.h>

#include "base/memory.h"
#include "worker/harness/input.h"
#include "worker/harness/trial.h"

void rf_testing_use(rf_backend_kind backend) {
  rf_share_privately();
  rf_share->job.backend = backend;
}

static const rf_record *judged(const rf_record *record) {
  if (record->state > RF_RECORD_ENDED) rf_give_up("%s", rf_format("%s", record->reason));
  return record;
}

const rf_record *rf_testing_case(void (*test)(void), const char *lines) {
  rf_share_privately();
  char *text = rf_format("riffle-case 2\ntarget test\n%s\nend\n", lines);
  rf_case parsed;
  rf_case_error error;
  if (rf_case_parse(text, strlen(text), &parsed, &error) != RF_CASE_READ) {
    rf_give_up("%s", error.text);
  }
  rf_run_plan plan = rf_plan_case(test, &parsed);
  plan.trace = true;
  rf_execute(&plan);
  rf_case_free(&parsed);
  free(text);
  return judged(&rf_share->record);
}

const rf_record *rf_testing_once(void (*test)(void)) {
  return rf_testing_case(test, "fair 1");
}

const rf_record *rf_testing_search(void (*test)(void), uint32_t runs) {
  rf_share_privately();
  rf_share->job.run_limit = rf_share->tally.runs + runs;
  do {
    rf_run_plan plan = rf_plan_next_seeded(test);
    rf_share->tally.runs++;
    rf_execute(&plan);
    rf_input_note_run(rf_share->record.log.steps, rf_draws_bytes_wanted());
  } while (rf_job_goes_on());
  return judged(&rf_share->record);
}
