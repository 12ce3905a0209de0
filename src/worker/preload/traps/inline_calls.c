// What some libraries do with an instruction and no call: gcc's OpenMP waits on a futex, OpenBLAS
// times its spinning by the processor's counter, and libuv and libvpx spin on memory.
#include <string.h>
#include <sys/syscall.h>

#include "protocol/preload.h"
#include "worker/harness/run.h"
#include "worker/preload/traps/trap.h"
#include "worker/preload/traps/traps.h"
#include "worker/sched/model/futex.h"
#include "worker/sched/real.h"

static bool on_system_call(rf_trap *trap, greg_t *registers) {
  const long words[] = {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                        registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
  long result = 0;
  if (registers[REG_RAX] != SYS_futex || !rf_answer_futex(words, rf_site_of(trap), &result))
    return false;
  registers[REG_RAX] = result;
  return true;
}

// It follows the run's clock. It also goes on by itself, and fast for a thread that only yields.
static bool on_counter_read(rf_trap *trap, greg_t *registers) {
  enum { TICKS_PER_NS = 3, READING_TICKS = 1 << 10, YIELD_TICKS = 1 << 21, RDTSCP_BYTES = 3 };
  static uint64_t ticks = (uint64_t)1 << 60;  // past any that was really read
  ticks += rf_self->op == RF_OP_YIELD ? YIELD_TICKS : READING_TICKS;
  rf_sched.touched_shared = true;
  uint64_t now = ticks + rf_sched.now_ns * TICKS_PER_NS;
  registers[REG_RAX] = (uint32_t)now;
  registers[REG_RDX] = (uint32_t)(now >> 32);
  if (trap->length == RDTSCP_BYTES) registers[REG_RCX] = 0;
  return true;
}

// It is a yield. A thread that spins with no other to run is counting down to a sleep, which is
// quicker with no trap. So is a case of format 1 replayed, which had none.
static bool on_spin_hint(rf_trap *trap, greg_t *registers) {
  enum { MOST_LONE_VISITS = 64 };
  (void)registers;
  trap->visits = rf_set_count(&rf_sched.enabled) == 1 ? trap->visits + 1 : 0;
  if (trap->visits == MOST_LONE_VISITS || rf_given_value(RF_START_UP_DRAW) != 0) {
    rf_lift_trap(trap);
  } else if (rf_set_count(&rf_sched.live) > 1 && rf_heeds_yield(rf_self)) {
    rf_step(rf_self, RF_OP_YIELD, NULL, rf_site_of(trap));
  }
  return true;
}

static void set_trap(rf_code *module, uintptr_t address, rf_instruction_kind kind,
                     void *has_futex) {
  if (kind == RF_SYSTEM_CALL && *(bool *)has_futex) rf_set_trap(module, address, on_system_call);
  if (kind == RF_SPIN_HINT) rf_set_trap(module, address, on_spin_hint);
  if (kind == RF_COUNTER_READ) rf_set_trap(module, address, on_counter_read);
}

enum {
  ESCAPE = 0x0f,
  SYSCALL = 0x05,
  RDTSC = 0x31,
  RDTSCP = 0x01,
  RDTSCP_END = 0xf9,
  REPEAT = 0xf3,
  NOTHING = 0x90
};

static bool may_be_call(const uint8_t *at) {
  if (at[0] == REPEAT) return at[1] == NOTHING;
  return at[0] == ESCAPE &&
         (at[1] == SYSCALL || at[1] == RDTSC || (at[1] == RDTSCP && at[2] == RDTSCP_END));
}

// Decoding all of a large library would take seconds, so its bytes are sifted first.
static bool may_hold_call(const uint8_t *at) {
  typedef uint8_t block __attribute__((vector_size(16), aligned(1)));
  const block first = *(const block *)at;
  const block second = *(const block *)(at + 1);
  const block escapes =
      (block)((first == ESCAPE) & ((second == SYSCALL) | (second == RDTSC) | (second == RDTSCP)));
  return (unsigned __int128)(escapes | (block)((first == REPEAT) & (second == NOTHING))) != 0;
}

// Gives where to look next.
static uintptr_t trap_function_at(rf_code *module, uintptr_t address) {
  const rf_function function = rf_function_at(module, address);
  if (function.end == 0) return address + 1;
  const uint32_t number = SYS_futex;
  bool has_futex = memmem((const void *)function.begin, function.end - function.begin, &number,
                          sizeof number) != NULL;
  if (!has_futex && ((const uint8_t *)address)[1] == SYSCALL) return address + 1;
  rf_each_instruction(module, function, set_trap, &has_futex);
  return function.end;
}

static void trap_module(rf_code *module) {
  enum { BLOCK = 16 };
  for (uintptr_t at = module->begin; at + 3 <= module->end;) {
    if (at + BLOCK < module->end && !may_hold_call((const uint8_t *)at)) {
      at += BLOCK;
    } else {
      at = may_be_call((const uint8_t *)at) ? trap_function_at(module, at) : at + 1;
    }
  }
}

void rf_trap_inline_calls(void) {
  static struct {
    uintptr_t begin, end;
  } done[1024];
  static size_t done_count;
  RF_KEEP_ERRNO;
  void *token = rf_sched_leave();
  rf_code *modules = NULL;
  for (size_t i = 0, count = rf_list_code(&modules); i < count; i++) {
    size_t at = i < done_count && done[i].begin == modules[i].begin ? i : 0;
    while (at < done_count &&
           (done[at].begin != modules[i].begin || done[at].end != modules[i].end))
      at++;
    if (at < done_count || at == RF_COUNT(done)) continue;
    done[done_count].begin = modules[i].begin;
    done[done_count++].end = modules[i].end;
    trap_module(&modules[i]);
  }
  rf_sched_return(token);
}
