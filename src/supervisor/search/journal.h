// OUT/results.jsonl: what each search has come to, appended as it happens, for `riffle report`.
// docs/nightly.md describes the records. Old files must stay readable: only add to them.
#ifndef RIFFLE_SUPERVISOR_SEARCH_JOURNAL_H
#define RIFFLE_SUPERVISOR_SEARCH_JOURNAL_H

#include "supervisor/executor.h"
#include "supervisor/search/output.h"

#define RF_JOURNAL_NAME "results.jsonl"
enum { RF_JOURNAL_VERSION = 1 };

// Makes the folder, or complains and gives NULL, and records that `command` has begun. If a record
// cannot be written, it complains once and goes on.
rf_journal *rf_journal_open(const char *command, const char *folder, uint64_t seed);
// Records the target's result so far, in place of any earlier one. `journal` and `executor` may
// be NULL. Forked processes may share a journal.
void rf_journal_add(rf_journal *journal, const rf_executor *executor, const rf_outcome *outcome);
// Whether this process has failed to write a record.
bool rf_journal_has_lost(const rf_journal *journal);
// Records the end, unless the command was interrupted. Returns false if any record was lost.
bool rf_journal_close(rf_journal *journal);

// Reads the "sketch" of a result. Returns false if it is damaged.
bool rf_journal_read_sketch(const char *text, rf_sketch *sketch);

#endif
