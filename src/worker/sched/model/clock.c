// Clocks, sleeps and yields, in virtual time.
#include "worker/sched/model/clock.h"
#include "worker/faults/faults.h"

#include <errno.h>
#include <sched.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include "worker/sched/core.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(clock_gettime);
RF_DECLARE_REAL(pthread_getcpuclockid);
RF_DECLARE_REAL(gettimeofday);
RF_DECLARE_REAL(time);
RF_DECLARE_REAL(times);
RF_DECLARE_REAL(timespec_get);
RF_DECLARE_REAL(clock_nanosleep);
RF_DECLARE_REAL(nanosleep);
RF_DECLARE_REAL(usleep);
RF_DECLARE_REAL(sleep);
RF_DECLARE_REAL(sched_yield);

enum {
  SECOND_NS = 1000000000,
  // Reading the clock takes this long, so that a loop that watches it ends.
  READING_NS = 1000,
  SPIN_READINGS = 1000,
  POINT_NS = 100,  // of processor time, for the work that leads up to a point
};
static const time_t century_s = (time_t)100 * 365 * 24 * 3600;
static time_t day_origin_s = 1700000000;

void rf_set_time_of_day(int64_t start_s) {
  day_origin_s = (time_t)start_s;
}

// What the clock shows as a run starts.
static time_t origin_s(clockid_t clock) {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
      return day_origin_s;
    default:
      return 100000;
  }
}

static uint64_t later_by(uint64_t from_ns, time_t seconds, long nanoseconds) {
  if (seconds < 0) return 0;
  if (seconds > century_s) return RF_NEVER;
  uint64_t sum_ns = from_ns + (uint64_t)seconds * SECOND_NS + (uint64_t)nanoseconds;
  return sum_ns < from_ns ? RF_NEVER : sum_ns;
}

uint64_t rf_deadline_at(clockid_t clock, const struct timespec *time) {
  return time->tv_sec < 0 ? 0 : later_by(0, time->tv_sec - origin_s(clock), time->tv_nsec);
}

uint64_t rf_deadline_after(const struct timespec *duration) {
  return later_by(rf_sched.now_ns, duration->tv_sec, duration->tv_nsec);
}

// A thread that does nothing but watch the clock is spinning.
static void count_reading(rf_thread *self, const void *site) {
  if (self->clock_read_at_point != self->points) self->clock_readings = 0;
  self->clock_read_at_point = self->points;
  if (++self->clock_readings < SPIN_READINGS || rf_sanitizer_comes_first()) return;
  rf_step(self, RF_OP_YIELD, NULL, site);
}

static struct timespec time_after(time_t origin, uint64_t ns) {
  return (struct timespec){origin + (time_t)(ns / SECOND_NS), (long)(ns % SECOND_NS)};
}

struct timespec rf_time_of_day(void) {
  return time_after(day_origin_s, rf_sched.now_ns);
}

// The clocks of a given thread or process have negative numbers.
static bool counts_processor_time(clockid_t clock) {
  return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

// NULL for a clock of the whole process.
static const rf_thread *thread_timed_by(clockid_t clock) {
  if (clock == CLOCK_THREAD_CPUTIME_ID) return rf_self;
  if (clock >= 0 || rf_on_fiber()) return NULL;
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    clockid_t own = 0;
    RF_REAL(pthread_getcpuclockid)(rf_sched.threads[id].handle, &own);
    if (own == clock) return &rf_sched.threads[id];
  }
  return NULL;
}

static uint64_t processor_ns(const rf_thread *thread) {
  if (thread != NULL) return thread->reading_ns + (uint64_t)thread->points * POINT_NS;
  return rf_sched.reading_ns + (uint64_t)rf_sched.config.log->steps * POINT_NS;
}

static struct timespec read_clock(clockid_t clock, const void *site) {
  if (rf_self->observing == 0 && rf_self->shielded == 0) {
    count_reading(rf_self, site);
    rf_advance_clock(rf_sched.now_ns + READING_NS);
    rf_self->reading_ns += READING_NS;
    rf_sched.reading_ns += READING_NS;
  }
  if (counts_processor_time(clock)) return time_after(0, processor_ns(thread_timed_by(clock)));
  return time_after(origin_s(clock), rf_sched.now_ns);
}

RF_INTERPOSE int clock_gettime(clockid_t clock, struct timespec *now) {
  if (rf_self == NULL && !rf_is_looking_up) return RF_REAL(clock_gettime)(clock, now);
  bool may_be_unknown = rf_self != NULL && !rf_clock_can_time_waits(clock);
  if (may_be_unknown && RF_REAL(clock_gettime)(clock, now) != 0) return -1;
  *now = rf_self != NULL ? read_clock(clock, RF_SITE) : (struct timespec){0};
  return 0;
}

RF_INTERPOSE int gettimeofday(struct timeval *restrict now, void *restrict zone) {
  if (rf_self == NULL) return RF_REAL(gettimeofday)(now, zone);
  struct timespec exact = read_clock(CLOCK_REALTIME, RF_SITE);
  if (zone != NULL) RF_REAL(gettimeofday)(&(struct timeval){0}, zone);
  struct timeval *volatile wanted = now;  // it may be NULL, whatever the header promises
  if (wanted != NULL) *wanted = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
  return 0;
}

RF_INTERPOSE time_t time(time_t *now) {
  if (rf_self == NULL) return RF_REAL(time)(now);
  time_t seconds = read_clock(CLOCK_REALTIME, RF_SITE).tv_sec;
  if (now != NULL) *now = seconds;
  return seconds;
}

RF_INTERPOSE int timespec_get(struct timespec *now, int base) {
  if (rf_self == NULL || base != TIME_UTC) return RF_REAL(timespec_get)(now, base);
  *now = read_clock(CLOCK_REALTIME, RF_SITE);
  return base;
}

RF_INTERPOSE clock_t times(struct tms *spent) {
  clock_t ticks = RF_REAL(times)(spent);
  if (rf_self == NULL) return ticks;
  long per_second = sysconf(_SC_CLK_TCK);
  struct timespec now = read_clock(CLOCK_MONOTONIC, RF_SITE);
  return now.tv_sec * per_second + now.tv_nsec / (SECOND_NS / per_second);
}

static int yield(const void *site) {
  if (rf_self->observing == 0 && rf_heeds_yield(rf_self)) rf_step(rf_self, RF_OP_YIELD, NULL, site);
  return 0;
}

static int sleep_until(uint64_t deadline_ns, const void *site) {
  rf_cancellation_point(rf_self);
  if (rf_self->observing != 0 || deadline_ns <= rf_sched.now_ns) return yield(site);
  RF_KEEP_ERRNO;
  if (rf_is_interrupted("a sleep", true, false, site)) return EINTR;
  rf_wake_reason reason = rf_block(rf_self, RF_OP_SLEEP, NULL, deadline_ns, site);
  rf_cancellation_point(rf_self);
  return reason == RF_INTERRUPTED ? EINTR : 0;
}

static int sleep_for(struct timespec duration, struct timespec *left, const void *site) {
  if (!rf_duration_is_valid(&duration)) return EINVAL;
  uint64_t deadline_ns = rf_deadline_after(&duration);
  int error = sleep_until(deadline_ns, site);
  if (error != EINTR || left == NULL) return error;
  uint64_t left_ns = deadline_ns > rf_sched.now_ns ? deadline_ns - rf_sched.now_ns : 0;
  *left = deadline_ns == RF_NEVER ? duration : rf_duration_of(left_ns);
  return error;
}

// A real sleep until long ago says whether the clock can time one.
static int check_sleep_clock(clockid_t clock) {
  if (rf_clock_can_time_waits(clock)) return 0;
  return RF_REAL(clock_nanosleep)(clock, TIMER_ABSTIME, &(struct timespec){0}, NULL);
}

RF_INTERPOSE int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                                 struct timespec *left) {
  if (rf_self == NULL || !rf_duration_is_valid(time)) {
    return RF_REAL(clock_nanosleep)(clock, flags, time, left);
  }
  int error = check_sleep_clock(clock);
  if (error != 0) return error;
  if (counts_processor_time(clock)) {
    rf_abandon(RF_RUN_UNMODELLED, "a sleep that is measured in processor time");
  }
  if ((flags & TIMER_ABSTIME) != 0) return sleep_until(rf_deadline_at(clock, time), RF_SITE);
  return sleep_for(*time, left, RF_SITE);
}

RF_INTERPOSE int nanosleep(const struct timespec *duration, struct timespec *left) {
  if (rf_self == NULL) return RF_REAL(nanosleep)(duration, left);
  return rf_through_errno(sleep_for(*duration, left, RF_SITE));
}

RF_INTERPOSE int usleep(useconds_t microseconds) {
  if (rf_self == NULL) return RF_REAL(usleep)(microseconds);
  struct timespec duration = {microseconds / 1000000, (long)(microseconds % 1000000) * 1000};
  return rf_through_errno(sleep_for(duration, NULL, RF_SITE));
}

RF_INTERPOSE unsigned sleep(unsigned seconds) {
  if (rf_self == NULL) return RF_REAL(sleep)(seconds);
  struct timespec left = {0};
  rf_through_errno(sleep_for((struct timespec){.tv_sec = seconds}, &left, RF_SITE));
  return (unsigned)left.tv_sec;
}

RF_INTERPOSE int sched_yield(void) {
  return rf_self == NULL ? RF_REAL(sched_yield)() : yield(RF_SITE);
}

RF_ALIAS(gettimeofday, __gettimeofday);
RF_ALIAS(nanosleep, __nanosleep);
RF_ALIAS(sched_yield, __sched_yield);

// Programs that were linked before glibc 2.34 have this name for it.
RF_ALIAS(sched_yield, pthread_yield);
