// A run's output, which is its standard output and the files that it leaves, held against that of
// a run with no fault. These are for the fork server.
#ifndef RIFFLE_WORKER_PRELOAD_OUTPUTS_H
#define RIFFLE_WORKER_PRELOAD_OUTPUTS_H

#include "protocol/record.h"

// The last run's becomes the one that others are held against. `output` is its standard output.
void rf_keep_reference(int output);
// For a run that has become the server: the snapshots are not in its memory.
void rf_forget_snapshots(void);
// If the last run's differs, it says where first.
bool rf_output_differs(int output, char difference[RF_MESSAGE_SIZE]);
// The last run had no fault, so from now on what differs in it is no difference: the order of a
// file's lines if that is all, or else that file.
void rf_allow_variation(int output);

#endif
