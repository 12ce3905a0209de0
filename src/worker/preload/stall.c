// A timer on processor time samples the running thread. One that is seen again and again with the
// very same registers and stack, and no point in between, cannot go on until another thread runs.
// So it yields, once for each such stall, and the schedule does not depend on the timer.
#include "worker/preload/stall.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <ucontext.h>

#include "base/random.h"
#include "worker/preload/process.h"
#include "worker/preload/traps/loops.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

#if defined(__x86_64__)

RF_DECLARE_REAL(sigaction);

enum {
  TIMER_SIGNAL = SIGURG,     // it does no harm to a program that resets its handlers
  SAMPLE_EVERY_NS = 500000,  // or the kernel's tick, if that is longer
  PAGE_BYTES = 4096,
  SIGHTINGS = 3,
  QUICK_SAMPLES = 12,
  RED_ZONE_WORDS = 16,
  FRAME_WORDS = 32,
  STALL_WAITS = 200,  // it counts as this many yields, since it takes milliseconds to see
};

static struct {
  uint32_t step;
  uint32_t count;
  double first_s;  // of processor time
  double slow_s;   // that has gone in stalls which were slow to show
  uint64_t states[32];
} samples;

// Uninstrumented, so a sanitizer does not mind the reads round the stack pointer.
static uint64_t state_of(const ucontext_t *context) {
  const greg_t *registers = context->uc_mcontext.gregs;
  uint64_t hash = 0;
  for (int i = REG_R8; i <= REG_RIP; i++) hash = rf_hash_number(hash, (uint64_t)registers[i]);
  const struct _libc_fpstate *floats = context->uc_mcontext.fpregs;
  for (size_t i = 0; floats != NULL && i < 4 * RF_COUNT(floats->_xmm); i++) {
    hash = rf_hash_number(hash, floats->_xmm[i / 4].element[i % 4]);
  }
  const uint64_t *stack = (const uint64_t *)registers[REG_RSP];
  for (int i = -RED_ZONE_WORDS; i < FRAME_WORDS; i++) {
    if (i > 0 && (uintptr_t)&stack[i] % PAGE_BYTES == 0) break;  // the stack may end here
    hash = rf_hash_number(hash, stack[i]);
  }
  return hash;
}

static double real_processor_time_s(void) {
  struct timespec spent = {0};
  void *token = rf_sched_leave();
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &spent);
  rf_sched_return(token);
  return (double)spent.tv_sec + (double)spent.tv_nsec / 1e9;
}

// Gives the processor time since the first sample at this step.
static double note_sample(void) {
  uint32_t step = rf_sched.config.log->steps;
  double now_s = real_processor_time_s();
  if (samples.step != step) samples.count = 0;
  if (samples.count == 0) samples.first_s = now_s;
  samples.step = step;
  return now_s - samples.first_s;
}

static bool is_stalled(uint64_t state) {
  unsigned sightings = 1;
  for (size_t i = 0; i < samples.count && i < RF_COUNT(samples.states); i++) {
    sightings += samples.states[i] == state;
  }
  samples.states[samples.count++ % RF_COUNT(samples.states)] = state;
  return sightings >= SIGHTINGS;
}

// Time in the kernel counts too, and a long system call shows the same registers each time.
static bool is_at_system_call(const uint8_t *code) {
  bool follows_one = (uintptr_t)code % PAGE_BYTES >= 2 && code[-2] == 0x0f && code[-1] == 0x05;
  return follows_one || (code[0] == 0x0f && code[1] == 0x05);
}

static void sample(int number, siginfo_t *info, void *argument) {
  (void)number;
  (void)info;
  const ucontext_t *context = argument;
  const uint8_t *code = (const uint8_t *)context->uc_mcontext.gregs[REG_RIP];
  rf_thread *self = rf_self;
  if (self == NULL || self->observing != 0 || rf_sched.config.log->thread_count == 1) return;
  if (is_at_system_call(code)) return;
  RF_KEEP_ERRNO;
  double busy_s = note_sample();
  bool is_slow = samples.count >= QUICK_SAMPLES;
  if (is_slow) rf_suspect_loop(code, samples.slow_s + busy_s);
  if (!is_stalled(state_of(context))) return;
  if (is_slow) samples.slow_s += busy_s;
  rf_note_long_spin(STALL_WAITS);
  rf_step(self, RF_OP_YIELD, NULL, code);
}

// TSan holds signals back until a call of its own, which a spin never makes.
void rf_stall_set_up(void) {
  const struct sigaction action = {.sa_sigaction = sample, .sa_flags = SA_SIGINFO | SA_RESTART};
  if (!rf_has_tsan()) RF_REAL(sigaction)(TIMER_SIGNAL, &action, NULL);
}

static timer_t timer;
static bool is_sampling, is_programs;

void rf_stall_begin_run(void) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = TIMER_SIGNAL};
  is_sampling =
      !rf_has_tsan() && !is_programs && timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0;
  if (!is_sampling) return;
  const struct timespec period = {.tv_nsec = SAMPLE_EVERY_NS};
  timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
}

void rf_stall_end_run(void) {
  if (is_sampling) timer_delete(timer);
  is_sampling = false;
}

void rf_stall_give_up_signal(int number) {
  if (number != TIMER_SIGNAL || !rf_is_runs_process()) return;
  is_programs = true;
  rf_stall_end_run();
}

#else

// Elsewhere the supervisor's watchdog ends such a run, and says why.
void rf_stall_set_up(void) {}

void rf_stall_begin_run(void) {}

void rf_stall_end_run(void) {}

void rf_stall_give_up_signal(int number) {
  (void)number;
}

#endif
