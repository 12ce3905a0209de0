// Judges a worker by its progress, never by its speed. Time counts against it only while all of its
// threads sleep, or as processor time that it really got, so a slow or busy machine cannot trip it.
#ifndef RIFFLE_SUPERVISOR_PROCESS_WATCHDOG_H
#define RIFFLE_SUPERVISOR_PROCESS_WATCHDOG_H

#include <stdint.h>
#include <sys/types.h>

enum { RF_WATCHDOG_TICK_MS = 100 };

typedef struct {
  uint64_t progress;
  uint32_t ticks;         // since progress last moved
  uint32_t asleep_ticks;  // those of them at which no thread could run
  double first_cpu_s;
  double busy_s;  // processor time used since
} rf_watchdog;

// Call it once a tick. A late call still counts as one, so a suspended machine is not a stall.
void rf_watchdog_tick(rf_watchdog *watchdog, pid_t process, uint64_t progress);

// The system call in which the process is stuck, such as "read". A futex comes last, since every
// thread that waits for its turn is in one.
const char *rf_blocking_call(pid_t process);

#endif
