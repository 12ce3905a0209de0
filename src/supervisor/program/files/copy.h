// The first change to a real file, which is made to a copy.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_COPY_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_COPY_H

#include "supervisor/program/files/call.h"

typedef enum { RF_FOR_ATTRIBUTES, RF_FOR_WRITING, RF_FOR_EMPTYING } rf_copy_purpose;

// Afterwards the entry's host may be changed. Gives 0, or refuses.
int rf_make_changeable(const rf_call *call, rf_entry *entry, rf_copy_purpose purpose);

// Notes that it was changed.
void rf_note_written(const rf_entry *entry);

#endif
