// terminal-overtakes and terminal-too-early: what must be over before the end or an error.
#include "suite/stream/rules/rules.h"

static void judge_overtaking(rf_ledger *ledger, const rf_pull_record *terminal) {
  const rf_pull_record *oldest = NULL;
  for (rf_pull_record *pull = ledger->newest_pending; pull; pull = pull->older_pending) {
    if (!rf_is_earlier(pull, terminal)) continue;
    if (!pull->overtaken_by) pull->overtaken_by = terminal;
    oldest = pull;
  }
  if (!oldest) return;
  rf_break(ledger, "terminal-overtakes", "pull #%u got %s while the earlier #%u was still pending",
           terminal->number, rf_terminal_words(terminal->item), oldest->number);
}

// A consumer that stops at the first terminal it sees would have missed this error.
static void judge_overtaken_error(rf_ledger *ledger, const rf_pull_record *pull) {
  if (!pull->overtaken_by || pull->item.kind != RF_ITEM_ERROR) return;
  rf_break(ledger, "terminal-overtakes/error",
           "pull #%u got %s while the earlier #%u, which carries the error, was still pending",
           pull->overtaken_by->number, rf_terminal_words(pull->overtaken_by->item), pull->number);
}

static void judge_requests(rf_ledger *ledger, const rf_pull_record *terminal) {
  bool has_failed = terminal->item.kind == RF_ITEM_ERROR || !rf_is_healthy(ledger);
  uint32_t excuse = has_failed ? RF_TRAIT_FAILS_WITH_REQUESTS : RF_TRAIT_ENDS_WITH_REQUESTS;
  if (ledger->requests == 0 || (ledger->traits & excuse)) return;
  rf_break(ledger, "terminal-too-early", "pull #%u got %s while %u %s outstanding",
           terminal->number, rf_terminal_words(terminal->item), ledger->requests,
           ledger->requests == 1 ? "request to a source was" : "requests to sources were");
}

void rf_judge_terminal(rf_ledger *ledger, const rf_pull_record *pull) {
  judge_overtaking(ledger, pull);
  judge_overtaken_error(ledger, pull);
  judge_requests(ledger, pull);
}
