// Where a run stood as it died, for the supervisor, which sees only an exit status.
#ifndef RIFFLE_WORKER_HARNESS_LAST_WORDS_H
#define RIFFLE_WORKER_HARNESS_LAST_WORDS_H

// Handles the fatal signals that nobody else does. The process still dies of them.
void rf_catch_fatal_signals(void);
// Only this process may write to the record: a child that it forks may not.
void rf_claim_last_words(void);
// Notes the calling thread's stack in the record.
void rf_note_last_words(void);
// The run has recovered.
void rf_take_back_last_words(void);

#endif
