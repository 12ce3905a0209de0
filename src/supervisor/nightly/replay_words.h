// What `riffle replay` needs, besides a case, to run it as an entry of the plan would.
#ifndef RIFFLE_SUPERVISOR_NIGHTLY_REPLAY_WORDS_H
#define RIFFLE_SUPERVISOR_NIGHTLY_REPLAY_WORDS_H

#include "supervisor/nightly/plan.h"

void rf_add_replay_words(const rf_entry *entry, rf_words *words);
// Puts the same in a finding's record, for the report's command.
void rf_note_replay_words(const rf_entry *entry, json_t *finding);

#endif
