// Recording broken rules, and giving up.
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/random.h"
#include "base/util.h"
#include "worker/harness/harness.h"
#include "worker/harness/identity.h"
#include "worker/harness/run.h"
#include "worker/sched/touch.h"
#include "worker/sched/trace.h"

void (*rf_end_worker)(void);

static void (*explain_stuck)(void *);
static void *explain_argument;
static uint32_t failures;  // calls to rf_fail in this run, wanted or not

void rf_findings_begin(void) {
  explain_stuck = NULL;
  failures = 0;
}

// Only the offsets in their pages are the same in every process. A compiler may merge the calls of
// two assertions, but their messages start with their lines.
uint64_t rf_origin_of(const rf_finding *finding) {
  enum { FRAMES = 8 };
  uint64_t hash = 1;
  for (size_t i = 0; i < FRAMES && finding->frames[i] != 0; i++) {
    hash = rf_hash_number(hash, rf_site_code((const void *)finding->frames[i]));
  }
  rf_place place;
  return rf_place_in_message(finding->message, &place) ? rf_hash_text(hash, place.line) : hash;
}

static void add_finding(const char *rule, const void *site, const char *format, va_list arguments) {
  rf_record *record = &rf_share->record;
  rf_finding seen;
  seen.frames[0] = seen.origin = 0;
  vsnprintf(seen.message, sizeof seen.message, format, arguments);
  if (rf_rule_named(rule)->placing == RF_PLACED_AT_CALL) {
    rf_capture_frames(seen.frames, RF_FINDING_FRAMES, site);
    seen.origin = rf_origin_of(&seen);
  }
  rf_finding *finding = rf_record_add(record, &rf_share->job.filter, rule, seen.origin);
  if (finding == NULL) return;
  RF_SET_TEXT(finding->message, seen.message);
  for (size_t i = 0; i < RF_FINDING_FRAMES && (finding->frames[i] = seen.frames[i]) != 0;) i++;
  rf_note_loaded_modules();
  rf_trace_entry *entry = rf_trace_here(RF_TRACE_FINDING);
  if (entry != NULL) entry->index = record->finding_count - 1;
  if (rf_share->job.debugged && !record->warming_up) rf_breakpoint();
}

void rf_fail(const char *rule, const char *format, ...) {
  rf_observe_begin();
  if (!rf_rule_is_well_formed(rule)) {
    rf_give_up("the rule \"%s\" needs a name of up to %d of a-z, 0-9 and '-'", rule,
               RF_RULE_SIZE - 1);
  }
  if (!rf_record_excuse(&rf_share->record, rule)) {
    failures++;
    va_list arguments;
    va_start(arguments, format);
    add_finding(rule, __builtin_return_address(0), format, arguments);
    va_end(arguments);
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

void rf_break_down(const char *condition, const char *file, int line) {
  rf_share->record.finding_count = 0;
  rf_give_up("a bug in riffle, not in the subject: `%s` does not hold at %s:%d", condition, file,
             line);
}

void rf_give_up(const char *format, ...) {
  rf_sched_leave();
  rf_record *record = &rf_share->record;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(record->reason, sizeof record->reason, format, arguments);
  va_end(arguments);
  record->state = RF_RECORD_UNJUDGED;
  if (rf_end_worker != NULL) rf_end_worker();
  fprintf(stderr, "riffle could not judge: %s\n", record->reason);
  _exit(3);
}
