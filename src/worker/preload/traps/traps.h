// Instructions that no interposer sees, in code that nobody rebuilt. The first byte of each is
// replaced with one that traps.
//   code           finds them, with a disassembler
//   trap           sets a trap, and carries out the instruction afterwards
//   inline_calls   `syscall` for a futex, `rdtsc` and `pause`, which always trap
//   survey         learns which atomic instructions threads share
//   atomics        makes points of a few of those in a run, and records which
//   loops          finds busy loops, and makes them yield at the place that loop_site picks
#ifndef RIFFLE_WORKER_PRELOAD_TRAPS_TRAPS_H
#define RIFFLE_WORKER_PRELOAD_TRAPS_TRAPS_H

// Once, in the server.
void rf_traps_set_up(void);
// For the code that has been loaded since the last call.
void rf_trap_inline_calls(void);
// In a run, as its start-up ends.
void rf_trap_atomics(void);

#endif
