#include "worker/sched/backend/fiber_switch.h"

#include <stdint.h>

#if defined(__x86_64__)

void rf_fiber_start(void);

__asm__(
    ".text\n"
    ".p2align 4\n"
    ".globl rf_return_by_jump\n"
    ".hidden rf_return_by_jump\n"
    ".type rf_return_by_jump, @function\n"
    "rf_return_by_jump:\n"
    "  xorl %eax, %eax\n  popq %rcx\n  jmpq *%rcx\n"
    ".size rf_return_by_jump, . - rf_return_by_jump\n"
    // The outermost frame. An undefined return address tells unwinders to stop here.
    ".globl rf_fiber_start\n"
    ".hidden rf_fiber_start\n"
    ".type rf_fiber_start, @function\n"
    "rf_fiber_start:\n"
    "  .cfi_startproc\n"
    "  .cfi_undefined rip\n"
    "  movq 8(%rsp), %rdi\n"
    "  callq *(%rsp)\n"
    "  ud2\n"
    "  .cfi_endproc\n"
    ".size rf_fiber_start, . - rf_fiber_start\n");

rf_fiber_context rf_fiber_prepare(void *stack_top, void (*entry)(void *), void *argument) {
  uintptr_t *frame = (uintptr_t *)((uintptr_t)stack_top & ~(uintptr_t)15) - 2;
  frame[0] = (uintptr_t)entry;
  frame[1] = (uintptr_t)argument;
  return (rf_fiber_context){.stack_pointer = frame, .resume_at = (const void *)rf_fiber_start};
}

#endif
