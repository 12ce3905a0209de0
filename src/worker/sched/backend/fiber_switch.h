// A bare register switch between stacks, for x86-64.
#ifndef RIFFLE_WORKER_SCHED_BACKEND_FIBER_SWITCH_H
#define RIFFLE_WORKER_SCHED_BACKEND_FIBER_SWITCH_H

// Saves the caller's registers on its stack, and its stack pointer in `*from`; resumes `to`.
void rf_fiber_switch(void **from, void *to);

// A stack pointer that calls `entry(argument)` when switched to. `entry` must never return.
void *rf_fiber_prepare(void *stack_top, void (*entry)(void *), void *argument);

#endif
