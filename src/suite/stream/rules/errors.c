// error-lost, error-repeated and error-invented: a failure arrives once, with its cause.
#include <errno.h>
#include <stdio.h>

#include "suite/stream/rules/rules.h"
#include "worker/harness/harness.h"

void rf_note_failure(rf_ledger *ledger, const char *who, int code, uint32_t position) {
  if (ledger->failure_count == 0) {
    (void)snprintf(ledger->first_failed, sizeof ledger->first_failed, "%s", who);
    ledger->ending_judged = false;
  }
  if (ledger->failure_count == RF_MAX_FAILURES) rf_give_up("too many failures in one run to judge");
  ledger->failures[ledger->failure_count].code = code;
  ledger->failures[ledger->failure_count++].position = position;
  rf_judge_ending(ledger);
}

static bool was_injected(const rf_ledger *ledger, int code) {
  for (uint32_t i = 0; i < ledger->failure_count; i++) {
    if (ledger->failures[i].code == code) return true;
  }
  if (code == ECANCELED) return ledger->cancelled || ledger->closing;
  if (code == ENOMEM) return rf_allocation_failed();
  return code == EAGAIN && rf_thread_creation_failed();
}

void rf_judge_error(rf_ledger *ledger, const rf_pull_record *pull) {
  const rf_pull_record *other = ledger->first_error;
  if (!other || pull->began < other->began) ledger->first_error = pull;
  if (!was_injected(ledger, pull->item.id)) {
    rf_break(ledger, "error-invented", "pull #%u got error %d, which nothing had injected",
             pull->number, pull->item.id);
  }
  if (other && !(ledger->traits & RF_TRAIT_CONTINUES_AFTER_ERROR)) {
    rf_break(ledger, "error-repeated", "pulls #%u and #%u both got an error", other->number,
             pull->number);
  }
}

// An error that may be the operator's own has no place in the order.
void rf_judge_values_before_error(rf_ledger *ledger) {
  if (!(ledger->traits & RF_TRAIT_FAILS_IN_ORDER) || !ledger->first_error) return;
  int code = ledger->first_error->item.id;
  if (code == ECANCELED || code == ENOMEM || code == EAGAIN) return;
  uint32_t due = UINT32_MAX;
  for (uint32_t i = 0; i < ledger->failure_count; i++) {
    uint32_t position = ledger->failures[i].position;
    if (ledger->failures[i].code == code && position < due) due = position;
  }
  if (due == UINT32_MAX || ledger->delivered >= due) return;
  rf_break(ledger, "value-lost", "error %d arrived with only %u of the %u values before it", code,
           ledger->delivered, due);
}

// The consumer has an end, and no error came or can still come before it or beside it.
static bool ended_cleanly(const rf_ledger *ledger) {
  const rf_pull_record *end = ledger->first_end;
  if (!end || end->returned == RF_NOT_YET) return false;
  for (const rf_pull_record *pull = ledger->newest_pending; pull; pull = pull->older_pending) {
    if (!rf_is_earlier(end, pull)) return false;
  }
  return !ledger->first_error || rf_is_earlier(end, ledger->first_error);
}

static void report_truncation(rf_ledger *ledger, const char *failure) {
  rf_break(ledger, "error-lost",
           "%s, but the consumer saw only the end: a truncated result of %u value%s, and no error",
           failure, ledger->delivered, ledger->delivered == 1 ? "" : "s");
}

static void report_lost_failure(rf_ledger *ledger) {
  char failure[2 * RF_NAME_SIZE];
  (void)snprintf(failure, sizeof failure, "%s failed with error %d", ledger->first_failed,
                 ledger->failures[0].code);
  report_truncation(ledger, failure);
}

void rf_judge_ending(rf_ledger *ledger) {
  if (ledger->ending_judged || !ended_cleanly(ledger)) return;
  ledger->ending_judged = true;
  bool is_short = ledger->delivered < ledger->value_count;
  if (ledger->closing) {
    // A consumer that has closed the stream is owed nothing more, unless the subject says so.
    bool is_owed = is_short && (ledger->traits & RF_TRAIT_FAILS_AT_CLOSE);
    if (is_owed) report_truncation(ledger, "the stream was closed early");
  } else if (ledger->failure_count > 0) {
    report_lost_failure(ledger);
  } else if (ledger->cancelled && is_short) {
    report_truncation(ledger, "the stream was cancelled");
  } else if (ledger->cancelled_in_time) {
    rf_break(ledger, "error-lost", "the stream was cancelled, but ran on to its end");
  } else if (is_short && (rf_allocation_failed() || rf_thread_creation_failed())) {
    report_truncation(ledger, "memory or threads ran out");
  } else if (is_short) {
    rf_judge_missing_values(ledger);
  }
}
