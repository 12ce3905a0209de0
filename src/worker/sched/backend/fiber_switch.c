#include "worker/sched/backend/fiber_switch.h"

#include <stdint.h>

#if defined(__x86_64__)

void rf_fiber_start(void);

__asm__(
    ".text\n"
    ".p2align 4\n"
    ".globl rf_fiber_switch\n"
    ".hidden rf_fiber_switch\n"
    ".type rf_fiber_switch, @function\n"
    "rf_fiber_switch:\n"
    "  pushq %rbp\n  pushq %rbx\n  pushq %r12\n  pushq %r13\n  pushq %r14\n  pushq %r15\n"
    "  movq %rsp, (%rdi)\n"
    "  movq %rsi, %rsp\n"
    "  popq %r15\n  popq %r14\n  popq %r13\n  popq %r12\n  popq %rbx\n  popq %rbp\n"
    "  ret\n"
    ".size rf_fiber_switch, . - rf_fiber_switch\n"
    // The outermost frame. An undefined return address tells unwinders to stop here.
    ".globl rf_fiber_start\n"
    ".hidden rf_fiber_start\n"
    ".type rf_fiber_start, @function\n"
    "rf_fiber_start:\n"
    "  .cfi_startproc\n"
    "  .cfi_undefined rip\n"
    "  movq %r13, %rdi\n"
    "  callq *%r12\n"
    "  ud2\n"
    "  .cfi_endproc\n"
    ".size rf_fiber_start, . - rf_fiber_start\n");

void *rf_fiber_prepare(void *stack_top, void (*entry)(void *), void *argument) {
  enum { R15, R14, R13, R12, RBX, RBP, RETURN_ADDRESS, SLOTS };
  uintptr_t *frame = (uintptr_t *)((uintptr_t)stack_top & ~(uintptr_t)15) - SLOTS;
  frame[R13] = (uintptr_t)argument;
  frame[R12] = (uintptr_t)entry;
  frame[RBP] = 0;
  frame[RETURN_ADDRESS] = (uintptr_t)rf_fiber_start;
  return frame;
}

#endif
