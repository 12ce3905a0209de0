#include "supervisor/search/search.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/search/journal.h"
#include "supervisor/search/settle.h"

// One build's turn.
typedef struct {
  rf_executor *executor;
  const rf_budget *budget;
  const rf_output *output;
  rf_outcome *outcome;
  double started_s;  // moved on by the time spent on findings, so that it measures the search alone
  const rf_gate *gate;  // or NULL
} searching;

// A planted bug counts as found only by its own rule, so other findings do not end its search.
static bool has_its_answer(const searching *search) {
  const rf_executor *executor = search->executor;
  if (search->budget->keep_going || search->outcome->finding_count == 0) return false;
  return executor->planted[0] == '\0' || !rf_filter_wants(executor->filter, executor->planted) ||
         rf_outcome_knows(search->outcome, executor->planted, NULL);
}

static bool is_over(const searching *search) {
  return search->outcome->unjudged[0] != '\0' || rf_interrupted() || has_its_answer(search);
}

// Returns false if the rest of the run's findings are not to be trusted.
static bool take_witness(searching *search, const rf_witness *witness, uint64_t run) {
  rf_outcome *outcome = search->outcome;
  const rf_case *found = &witness->found;
  if (rf_outcome_knows(outcome, found->rule, &found->place)) {
    rf_reported *known = rf_outcome_find(outcome, found->rule, &found->place);
    if (known != NULL) known->hits++;
    return true;
  }
  double before_s = rf_now_s();
  const rf_sighting sighting = {.witness = witness,
                                .run = run,
                                .seconds = outcome->seconds + before_s - search->started_s,
                                .shrink_s = -1};
  if (search->output->count_only) {
    rf_outcome_add(outcome, found, sighting.run, sighting.seconds);
    return true;
  }
  const rf_gate *gate = search->gate;
  rf_settlement settlement = RF_NOT_REPRODUCIBLE;
  if (gate == NULL || gate->admits(gate->context, search->executor, witness)) {
    settlement = rf_settle(search->executor, &sighting, search->output, outcome);
    rf_journal_add(search->output->journal, search->executor, outcome);
  }
  search->started_s += rf_now_s() - before_s;
  return settlement == RF_SETTLED || settlement == RF_DISMISSED;
}

static void take_evidence(searching *search, const rf_evidence *evidence) {
  for (uint32_t i = 0; i < evidence->witness_count; i++) {
    const rf_witness *witness = &evidence->witnesses[i];
    if (rf_gravest_witness(evidence, witness) != witness) continue;
    if (!take_witness(search, witness, evidence->runs)) break;
    if (search->outcome->finding_count > 0 && is_over(search)) break;
  }
  search->outcome->is_misused |= evidence->is_misused;
  rf_outcome_leave_unjudged(search->outcome, evidence->unjudged, evidence->details);
}

static void search_build(searching *search) {
  rf_executor *executor = search->executor;
  rf_outcome *outcome = search->outcome;
  executor->calls->begin(executor, search->budget, outcome);
  const rf_evidence *evidence = NULL;
  while ((evidence = executor->calls->next(executor, outcome, is_over(search))) != NULL) {
    take_evidence(search, evidence);
  }
  outcome->seconds += rf_now_s() - search->started_s;
  outcome->stopped_at_finding = has_its_answer(search);
}

// Ctrl-C is a person's choice to stop. After SIGTERM, a job would be green with its work undone.
static const char *why_untested(const rf_outcome *outcome) {
  if (rf_terminated()) return "the search was cut off by SIGTERM or SIGHUP";
  if (outcome->runs == 0) return "nothing ran";
  if (outcome->gave_up < outcome->runs || outcome->finding_count > 0) return "";
  return "every run gave up after a long delay, so none was tested: raise --max-delay, or give "
         "the subject less work before its deadline";
}

bool rf_search_turn(rf_executor *executor, const rf_budget *budget, const rf_output *output,
                    const rf_gate *gate, rf_outcome *outcome) {
  searching search = {executor, budget, output, outcome, rf_now_s(), gate};
  if (!is_over(&search)) search_build(&search);
  return is_over(&search);
}

void rf_search_end(rf_outcome *outcome) {
  outcome->interrupted = rf_interrupted();
  rf_outcome_leave_unjudged(outcome, why_untested(outcome), NULL);
}

void rf_search(const rf_builds *builds, const rf_budget *budget, const rf_output *output,
               rf_outcome *outcome) {
  const rf_executor *first = builds->items[0];
  *outcome = (rf_outcome){0};
  RF_SET_TEXT(outcome->target, first->name);
  bool came_too_late = rf_interrupted() && !rf_terminated();
  if (first->note[0] != '\0') rf_say("%s: %s\n", first->name, first->note);
  double end_s = rf_now_s() + budget->time_s;
  for (size_t i = 0; i < builds->count && budget->time_s != 0; i++) {
    rf_budget share = *budget;
    share.runs = rf_share_of(budget->runs, builds->count, i);
    if (budget->time_s > 0) {
      share.time_s = fmax(end_s - rf_now_s(), 0) / (double)(builds->count - i);
    }
    rf_search_turn(builds->items[i], &share, output, NULL, outcome);
  }
  rf_search_end(outcome);
  // After Ctrl-C, the table is enough to say which targets had no turn.
  if (outcome->unjudged[0] != '\0' && !came_too_late) rf_outcome_complain(outcome, first->name);
}

static rf_exit search_and_record(const rf_builds *builds, const rf_budget *budget,
                                 const rf_output *output, rf_outcome *outcome) {
  rf_search(builds, budget, output, outcome);
  rf_executor *first = builds->items[0];
  rf_exit exit = first->calls->conclude(first, outcome);
  if (!budget->is_unseeded) {
    rf_json_set(&outcome->more, "seed", json_integer((json_int_t)budget->seed));
  }
  rf_journal_add(output->journal, first, outcome);
  if (output->json) rf_json_print(rf_outcome_json(outcome), RF_JSON_DIGITS);
  return rf_worse_exit(exit, rf_outcome_exit(outcome));
}

rf_exit rf_search_all(const char *command, const rf_builds *subjects, size_t count,
                      rf_budget budget, rf_output output) {
  output.journal = rf_journal_open(command, output.folder, budget.seed);
  if (output.journal == NULL) return RF_EXIT_USAGE;
  rf_catch_interrupts();
  if (!budget.is_unseeded) rf_say("%s, seed %" PRIu64 "\n", command, budget.seed);
  RF_SCOPED rf_outcome *outcomes = rf_allocate(count, sizeof *outcomes);
  rf_exit exit = RF_EXIT_CLEAN;
  double end_s = rf_now_s() + budget.time_s;
  for (size_t i = 0; i < count; i++) {
    // However late it is, every subject gets a run.
    if (budget.time_s > 0) budget.time_s = fmax((end_s - rf_now_s()) / (double)(count - i), 1e-3);
    exit = rf_worse_exit(exit, search_and_record(&subjects[i], &budget, &output, &outcomes[i]));
  }
  if (!rf_journal_close(output.journal)) exit = rf_worse_exit(exit, RF_EXIT_UNJUDGED);
  rf_outcomes_print_table(outcomes, count);
  for (size_t i = 0; i < count; i++) rf_outcome_free(&outcomes[i]);
  return exit;
}
