// A bare register switch between stacks, for x86-64.
#ifndef RIFFLE_WORKER_SCHED_BACKEND_FIBER_SWITCH_H
#define RIFFLE_WORKER_SCHED_BACKEND_FIBER_SWITCH_H

#include <stddef.h>

// Where a fiber stopped.
typedef struct {
  void *stack_pointer, *frame_pointer;
  const void *resume_at;
} rf_fiber_context;

// A context that calls `entry(argument)` when switched to. `entry` must never return.
rf_fiber_context rf_fiber_prepare(void *stack_top, void (*entry)(void *), void *argument);

#if defined(__x86_64__)

// It is inline, and jumps, since a processor mispredicts every return that follows a switch.
__attribute__((always_inline)) static inline void rf_fiber_switch(rf_fiber_context *from,
                                                                  const rf_fiber_context *to) {
  __asm__ volatile(
      "leaq 1f(%%rip), %%rax\n"
      "movq %%rsp, (%0)\n movq %%rbp, 8(%0)\n movq %%rax, 16(%0)\n"
      "movq (%1), %%rsp\n movq 8(%1), %%rbp\n jmpq *16(%1)\n"
      "1:"
      : "+D"(from), "+S"(to)
      :
      : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
        "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",
        "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory");
}

// Gives 0. Called last in a function that has switched, it spares that one's return too.
int rf_return_by_jump(void);

#endif

#endif
