#ifndef RIFFLE_FUZZ_FEEDBACK_H
#define RIFFLE_FUZZ_FEEDBACK_H

#include "case/record.h"

// Tells libFuzzer how the run's threads met, which edge coverage cannot.
void rf_give_feedback(const rf_record *record);

#endif
