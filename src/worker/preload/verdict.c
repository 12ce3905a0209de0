#include "worker/preload/verdict.h"

#include <stdarg.h>
#include <string.h>

#include "base/random.h"
#include "base/util.h"
#include "worker/harness/harness.h"
#include "worker/harness/trial.h"
#include "worker/preload/check.h"
#include "worker/preload/outputs.h"
#include "worker/sched/policy/search.h"

enum { REFERENCE_TRIES = 8, SAMPLED_SCHEDULES = 16 };

// A run, kept so that it can be made again after others.
typedef struct {
  rf_named_draw draws[RF_MAX_DRAWS];
  uint32_t draw_count;
  rf_decision decisions[RF_MAX_DECISIONS];
  uint32_t decision_count;
} kept_run;

static kept_run judged, fewer, tried;
static bool has_reference, has_sampled;
static uint32_t reference_steps;

// The supervisor reads a new finding's output and files once the job has ended. It needs them
// from no run that it has only ordered to shrink a case.
static rf_record_state state_with(const rf_finding *finding) {
  const rf_job *job = &rf_share->job;
  bool is_shown = !rf_is_known(finding) && (job->trace || !job->keep_scenario);
  return is_shown ? RF_RECORD_ENDED : RF_RECORD_FINISHED;
}

rf_record_state rf_blame_run(const char *rule, const char *format, ...) {
  rf_record *record = &rf_share->record;
  rf_finding *finding = rf_record_add(record, &rf_share->job.filter, rule, record->struck.site);
  if (finding == NULL) return RF_RECORD_FINISHED;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(finding->message, sizeof finding->message, format, arguments);
  va_end(arguments);
  memcpy(finding->frames, record->struck.frames, sizeof finding->frames);
  return state_with(finding);
}

rf_record_state rf_blame_assertion(const char *message) {
  rf_place place = {0};
  rf_place_in_message(message, &place);
  rf_finding *finding = rf_record_add(&rf_share->record, &rf_share->job.filter, "assertion",
                                      rf_hash_text(1, place.line));
  if (finding == NULL) return RF_RECORD_FINISHED;
  RF_SET_TEXT(finding->message, message);
  memset(finding->frames, 0, sizeof finding->frames);
  return state_with(finding);
}

rf_record_state rf_blame_exit(int status, const char *message) {
  rf_record *record = &rf_share->record;
  rf_finding seen;
  snprintf(seen.message, sizeof seen.message, "The program exited with status %d%s.", status,
           record->log.thread_count > 1 ? "" : " before it started any thread");
  if (message != NULL) RF_SET_TEXT(seen.message, message);
  memcpy(seen.frames, rf_record_ending_frames(record), sizeof seen.frames);
  rf_finding *finding =
      rf_record_add(record, &rf_share->job.filter, "exit-status", rf_origin_of(&seen));
  if (finding == NULL) return RF_RECORD_FINISHED;
  RF_SET_TEXT(finding->message, seen.message);
  memcpy(finding->frames, seen.frames, sizeof seen.frames);
  return state_with(finding);
}

static void keep(kept_run *kept) {
  const rf_record *record = &rf_share->record;
  kept->draw_count = record->draw_count;
  kept->decision_count = record->log.decision_count;
  memcpy(kept->draws, record->draws, kept->draw_count * sizeof *kept->draws);
  memcpy(kept->decisions, record->log.decisions, kept->decision_count * sizeof *kept->decisions);
}

// Gives whether it ran to the exit that is expected of it.
static bool ends_well(rf_run_plan plan, const rf_run_plan *like, rf_run_role role) {
  const rf_record *record = &rf_share->record;
  plan.role = role;
  plan.trace = like->trace && role == RF_RUN_REPEATED;
  plan.max_delay_ms = like->max_delay_ms;
  rf_execute(&plan);
  return record->state == RF_RECORD_FINISHED && !record->gave_up &&
         record->finding_count + record->passed_over == 0;
}

static bool repeat(const kept_run *kept, const rf_run_plan *like, rf_run_role role) {
  const rf_draw_source source = {
      .named = true, .draws = kept->draws, .draw_count = kept->draw_count};
  return ends_well(
      rf_plan_script(like->test, source, kept->decisions, kept->decision_count, like->fair_from),
      like, role);
}

// The same ones in every worker, so that a replay comes to the same verdict. The first is fair.
static bool run_without_faults(const rf_run_plan *like, uint32_t number) {
  static const uint32_t strategies[] = {RF_STRATEGY_RANDOM, RF_STRATEGY_PCT, RF_STRATEGY_POS};
  rf_run_plan plan = rf_plan_script(like->test, (rf_draw_source){.named = true}, NULL, 0, 1);
  plan.has_no_faults = true;
  if (number > 0) {
    plan.policy = rf_search_policy(
        &(rf_search_plan){.seed = number,
                          .strategy = strategies[number % RF_COUNT(strategies)],
                          .depth = number % 4,
                          .length = reference_steps + 8,
                          .disturb_every = number % 2 == 0 ? 2 + reference_steps / 4 : 0});
    plan.fair_from = 5000 + 8 * reference_steps;
  }
  return ends_well(plan, like, RF_RUN_ASIDE);
}

static void make_reference(const rf_run_plan *like, int output) {
  const rf_terms *terms = &rf_share->job.terms;
  for (uint32_t number = 0; !run_without_faults(like, number);) {
    if (++number < REFERENCE_TRIES) continue;
    rf_give_up("%d runs with no fault all failed, so there is no output to compare with",
               REFERENCE_TRIES);
  }
  has_reference = true;
  reference_steps = rf_share->record.log.steps;
  if (rf_compares_output(terms)) rf_keep_reference(output);
  char complaint[RF_MESSAGE_SIZE];
  if (terms->has_check && rf_check_fails(output, complaint)) {
    rf_refuse_usage("even for a run with no fault, %s", complaint);
  }
}

void rf_forget_reference(void) {
  has_reference = has_sampled = false;
  rf_forget_snapshots();
}

typedef enum { RIGHT, DIFFERS, REJECTED } judgement;

static judgement judge(int output, char why[RF_MESSAGE_SIZE]) {
  const rf_terms *terms = &rf_share->job.terms;
  if (rf_compares_output(terms) && rf_output_differs(output, why)) return DIFFERS;
  return terms->has_check && rf_check_fails(output, why) ? REJECTED : RIGHT;
}

static bool had_fault(void) {
  return rf_share->record.struck.text[0] != '\0';
}

static bool may_vary(void) {
  return !rf_share->job.terms.same_output && rf_compares_output(&rf_share->job.terms);
}

static void sample_schedules(const rf_run_plan *like, int output) {
  for (uint32_t number = 1; number <= SAMPLED_SCHEDULES; number++) {
    if (run_without_faults(like, number)) rf_allow_variation(output);
  }
  has_sampled = true;
}

// Leaves in `fewer` the judged run without each fault that its wrong output can do without.
static void drop_needless_faults(const rf_run_plan *like, int output) {
  keep(&fewer);
  for (uint32_t at = fewer.decision_count; at-- > 0;) {
    if (at >= fewer.decision_count || !rf_decision_is_fault(&fewer.decisions[at])) continue;
    tried.draw_count = fewer.draw_count;
    tried.decision_count = 0;
    memcpy(tried.draws, fewer.draws, fewer.draw_count * sizeof *fewer.draws);
    for (uint32_t i = 0; i < fewer.decision_count; i++) {
      if (i != at) tried.decisions[tried.decision_count++] = fewer.decisions[i];
    }
    char why[RF_MESSAGE_SIZE];
    if (repeat(&tried, like, RF_RUN_ASIDE) && judge(output, why) != RIGHT) keep(&fewer);
  }
}

static rf_record_state report(judgement verdict, const char *why) {
  const rf_struck *struck = &rf_share->record.struck;
  if (!had_fault()) {
    return rf_blame_run("output-differs", "On this schedule %s%s.", why,
                        verdict == DIFFERS ? ", against one where threads take fair turns" : "");
  }
  return rf_blame_run(struck->is_failure ? "error-lost" : "output-differs",
                      "After \"%s\" the program exited %s, but %s.", struck->text,
                      rf_share->job.terms.expected_exit == 0 ? "0" : "as expected", why);
}

// The record is the judged run's, whose output is wrong and which had a fault.
static rf_record_state blame_faults(const rf_run_plan *plan, int output) {
  const rf_record *record = &rf_share->record;
  char why[RF_MESSAGE_SIZE];
  if (may_vary() && !has_sampled) {
    sample_schedules(plan, output);
  } else {
    drop_needless_faults(plan, output);
    if (!repeat(&fewer, plan, RF_RUN_REPEATED)) return record->state;
    judgement verdict = judge(output, why);
    if (verdict == RIGHT) rf_give_up("the same choices gave different output");
    if (had_fault() || !may_vary()) return report(verdict, why);
    rf_allow_variation(output);
  }
  // Less is compared than was, so the run is judged anew.
  if (!repeat(&judged, plan, RF_RUN_REPEATED) || judge(output, why) == RIGHT) return record->state;
  return blame_faults(plan, output);
}

static rf_record_state judge_run(const rf_run_plan *plan, int output) {
  if (!has_reference) {
    keep(&judged);
    make_reference(plan, output);
    if (!repeat(&judged, plan, RF_RUN_REPEATED)) return rf_share->record.state;
  }
  char why[RF_MESSAGE_SIZE];
  judgement verdict = judge(output, why);
  if (verdict == RIGHT) return RF_RECORD_FINISHED;
  if (had_fault()) {
    keep(&judged);
    return blame_faults(plan, output);
  }
  if (!may_vary()) return report(verdict, why);
  rf_allow_variation(output);
  return RF_RECORD_FINISHED;
}

rf_record_state rf_judge_output(const rf_run_plan *plan, int output) {
  rf_sched_log *log = &rf_share->record.log;
  uint32_t diverged_at = log->diverged_at;  // a repeat follows its own decisions, and never does
  rf_record_state state = judge_run(plan, output);
  log->diverged_at = diverged_at;
  return state;
}
