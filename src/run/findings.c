// Recording broken rules, and giving up.
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/util.h"
#include "run/events.h"
#include "run/harness.h"
#include "run/run.h"

void (*rf_on_give_up)(void);

static void (*explain_stuck)(void *);
static void *explain_argument;
static uint32_t failures;  // calls to rf_fail in this run, wanted or not

void rf_findings_begin(void) {
  explain_stuck = NULL;
  failures = 0;
}

void rf_fail(const char *rule, const char *format, ...) {
  rf_observe_begin();
  if (!rf_rule_is_well_formed(rule)) {
    rf_give_up("the rule \"%s\" needs a name of up to %d of a-z, 0-9 and '-'", rule,
               RF_RULE_SIZE - 1);
  }
  failures++;
  rf_finding *finding = rf_record_add(&rf_share->record, &rf_share->job.filter, rule);
  if (finding != NULL) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
    rf_trace_entry *entry = rf_trace_here(RF_TRACE_FINDING);
    if (entry != NULL) RF_SET_TEXT(entry->text, rule);
    if (rf_share->job.debugged && !rf_share->record.warming_up) rf_breakpoint();
  }
  rf_observe_end();
}

void rf_on_stuck(void (*explain)(void *), void *argument) {
  explain_stuck = explain;
  explain_argument = argument;
}

void rf_report_misuse(const char *message) {
  rf_fail("lock-misuse", "%s", message);
}

void rf_report_stuck(const char *rule, const char *message) {
  uint32_t before = failures;
  if (explain_stuck != NULL) explain_stuck(explain_argument);
  if (failures == before) rf_fail(rule, "%s", message);
}

void rf_give_up(const char *format, ...) {
  rf_sched_leave();
  rf_record *record = &rf_share->record;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(record->reason, sizeof record->reason, format, arguments);
  va_end(arguments);
  record->state = RF_RECORD_UNJUDGED;
  if (rf_on_give_up != NULL) rf_on_give_up();
  fprintf(stderr, "riffle could not judge: %s\n", record->reason);
  _exit(3);
}
