// Futex calls made through syscall(), as libstdc++'s futures, latches and atomic waits make them.
#include "worker/sched/model/futex.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "worker/sched/memory/memory.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/model/process.h"
#include "worker/sched/object.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(syscall);

typedef struct {
  uint32_t *word;
  int operation;
  uint32_t value;
  const struct timespec *time;
  uint32_t bits;
  const void *site;
} futex_call;

static uint32_t awaited_values[RF_THREAD_ROOM];

bool rf_futex_has_changed(const rf_thread *waiter) {
  return *(const volatile uint32_t *)waiter->waits_on->address != awaited_values[waiter->id];
}

static bool is_private(const futex_call *call) {
  return (call->operation & FUTEX_PRIVATE_FLAG) != 0;
}

static uint64_t deadline_of(const futex_call *call) {
  if (call->time == NULL) return RF_NEVER;
  if ((call->operation & FUTEX_CMD_MASK) == FUTEX_WAIT) return rf_deadline_after(call->time);
  bool is_real_time = (call->operation & FUTEX_CLOCK_REALTIME) != 0;
  return rf_deadline_at(is_real_time ? CLOCK_REALTIME : CLOCK_MONOTONIC, call->time);
}

// These give the result, or an error's negative.
static long wait_on(rf_thread *self, const futex_call *call) {
  if (call->time != NULL && !rf_duration_is_valid(call->time)) return -EINVAL;
  if (self->observing != 0) rf_abandon(RF_RUN_UNMODELLED, "a futex wait inside a peek");
  rf_step(self, RF_OP_FUTEX_WAIT, call->word, call->site);
  if (*call->word != call->value) return -EAGAIN;
  awaited_values[self->id] = call->value;
  rf_allow_disturbance();
  rf_set_add(&rf_sched.spurious, self->id);
  rf_object *model = rf_object_get(call->word);
  rf_wake_reason reason = rf_block(self, RF_OP_FUTEX_WAIT, model, deadline_of(call), call->site);
  if (reason == RF_INTERRUPTED && !self->restarts_call) return -EINTR;
  return reason == RF_TIMED_OUT ? -ETIMEDOUT : 0;
}

// The kernel wakes one waiter if it is asked for none, or for a negative number.
static uint32_t wanted_by(const futex_call *call) {
  return (int32_t)call->value > 0 ? call->value : 1;
}

static uint32_t wake_threads(const futex_call *call) {
  rf_object *model = rf_object_find(call->word);
  if (model == NULL) return 0;
  uint32_t waiting = rf_set_count(&model->waiters);
  uint32_t wanted = wanted_by(call);
  if (wanted >= waiting) {
    rf_wake_all(call->word);
    return waiting;
  }
  for (uint32_t i = 0; i < wanted; i++) rf_wake_one(call->word, call->site);
  return wanted;
}

static long wake(rf_thread *self, const futex_call *call) {
  if (self->observing == 0) rf_step(self, RF_OP_FUTEX_WAKE, call->word, call->site);
  uint32_t woken = wake_threads(call);
  if (is_private(call) || woken == wanted_by(call)) return woken;
  long elsewhere = RF_REAL(syscall)(SYS_futex, call->word, FUTEX_WAKE, wanted_by(call) - woken);
  return elsewhere < 0 ? -errno : woken + elsewhere;
}

// The kernel turns these down before it could block.
static bool is_malformed(const futex_call *call) {
  int command = call->operation & FUTEX_CMD_MASK;
  bool takes_bits = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
  bool takes_no_clock =
      command == FUTEX_WAIT || command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET;
  return call->word == NULL || (uintptr_t)call->word % sizeof *call->word != 0 ||
         (takes_bits && call->bits == 0) ||
         (takes_no_clock && (call->operation & FUTEX_CLOCK_REALTIME) != 0);
}

static long futex(rf_thread *self, const futex_call *call) {
  int command = call->operation & FUTEX_CMD_MASK;
  bool matches_any = call->bits == FUTEX_BITSET_MATCH_ANY;
  if (command == FUTEX_WAIT || (command == FUTEX_WAIT_BITSET && matches_any)) {
    return wait_on(self, call);
  }
  if (command == FUTEX_WAKE || (command == FUTEX_WAKE_BITSET && matches_any)) {
    return wake(self, call);
  }
  rf_abandon(RF_RUN_UNMODELLED, "a futex call other than a plain wait or wake");
}

bool rf_answer_futex(const long *words, const void *site, long *result) {
  const futex_call call = {.word = (uint32_t *)words[0],
                           .operation = (int)words[1],
                           .value = (uint32_t)words[2],
                           .time = (const struct timespec *)words[3],
                           .bits = (uint32_t)words[5],
                           .site = site};
  if (is_malformed(&call)) return false;
  *result = futex(rf_self, &call);
  return true;
}

// Some programs go round the C library for these, and must still see the one clock.
static bool answer_as_function(long number, const long *words, long *result) {
  switch (number) {
    case SYS_clock_gettime:
      *result = clock_gettime((clockid_t)words[0], (struct timespec *)words[1]);
      return true;
    case SYS_gettimeofday:
      *result = gettimeofday((struct timeval *)words[0], (void *)words[1]);
      return true;
    case SYS_nanosleep:
      *result = nanosleep((const struct timespec *)words[0], (struct timespec *)words[1]);
      return true;
    default:
      return rf_process.answer_system_call != NULL &&
             rf_process.answer_system_call(number, words, result);
  }
}

// Like the real one, it takes six arguments however many were passed.
RF_INTERPOSE long syscall(long number, ...) {
  long words[6];
  va_list arguments;
  va_start(arguments, number);
  for (size_t i = 0; i < RF_COUNT(words); i++) words[i] = va_arg(arguments, long);
  va_end(arguments);
  long result = 0;
  if (rf_self != NULL && number == SYS_futex && rf_answer_futex(words, RF_SITE, &result)) {
    if (result < 0) errno = (int)-result;
    return result < 0 ? -1 : result;
  }
  if (rf_self != NULL && number == SYS_membarrier) rf_forget_stores();  // a fence in every thread
  if (rf_self != NULL && answer_as_function(number, words, &result)) return result;
  return RF_REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
