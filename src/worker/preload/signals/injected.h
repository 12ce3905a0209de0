// --signal: it comes once in a run, as a recorded choice that is aimed like a fault.
#ifndef RIFFLE_WORKER_PRELOAD_SIGNALS_INJECTED_H
#define RIFFLE_WORKER_PRELOAD_SIGNALS_INJECTED_H

// In a run's process, on its first thread.
void rf_begin_signals(void);
// The program has said what this signal does, so from here on its coming is of interest.
void rf_note_minded_signal(int number);
// No thread can run, and no timer is set. A program may be waiting to be told to stop.
void rf_signal_stuck_program(void);

#endif
