// An eventfd stands in for each timer: a read of either gives a count and clears it.
#include "worker/preload/timers.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "worker/preload/descriptors.h"
#include "worker/preload/process.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(timerfd_create);
RF_DECLARE_REAL(timerfd_settime);
RF_DECLARE_REAL(timerfd_gettime);
RF_DECLARE_REAL(eventfd_read);
RF_DECLARE_REAL(eventfd_write);
RF_DECLARE_REAL(poll);
RF_DECLARE_REAL(close);

enum { MAX_TIMERS = 1024 };

typedef struct {
  unsigned id;
  int file;
  clockid_t clock;
  uint64_t due_ns, period_ns;
} timer;

// One for each descriptor. Of those that share an id, the first holds the setting.
static timer timers[MAX_TIMERS];
static size_t timer_count;

static timer *entry_of(int file) {
  for (size_t i = 0; i < timer_count && rf_self != NULL; i++) {
    if (timers[i].file == file) return &timers[i];
  }
  return NULL;
}

static timer *first_with(unsigned id) {
  for (size_t i = 0; i < timer_count; i++) {
    if (timers[i].id == id) return &timers[i];
  }
  return NULL;
}

static timer *find(int file) {
  const timer *entry = entry_of(file);
  return entry != NULL ? first_with(entry->id) : NULL;
}

static void add(unsigned id, int file, clockid_t clock) {
  if (timer_count == MAX_TIMERS) rf_abandon(RF_RUN_UNMODELLED, "more than 1,024 timers at once");
  timers[timer_count++] = (timer){.id = id, .file = file, .clock = clock, .due_ns = RF_NEVER};
}

bool rf_is_timer(int file) {
  return entry_of(file) != NULL;
}

static void expire(timer *due) {
  uint64_t count = due->period_ns == 0 ? 1 : 1 + (rf_sched.now_ns - due->due_ns) / due->period_ns;
  due->due_ns = due->period_ns == 0 ? RF_NEVER : due->due_ns + count * due->period_ns;
  RF_REAL(eventfd_write)(due->file, count);
}

uint64_t rf_expire_timers(void) {
  uint64_t next_ns = RF_NEVER;
  for (timer *each = timers; each < timers + timer_count; each++) {
    rf_sched.touched_shared = true;
    if (each->due_ns <= rf_sched.now_ns) expire(each);
    if (each->due_ns < next_ns) next_ns = each->due_ns;
  }
  return next_ns;
}

// The child of a vfork comes to these two as well, with descriptors of its own.
void rf_forget_timer(int file) {
  timer *closed = entry_of(file);
  if (closed == NULL || !rf_is_runs_process()) return;
  const timer setting = *find(file);
  memmove(closed, closed + 1, (size_t)(&timers[--timer_count] - closed) * sizeof *closed);
  timer *heir = first_with(setting.id);
  if (heir == NULL) return;
  heir->due_ns = setting.due_ns;
  heir->period_ns = setting.period_ns;
}

int rf_copy_timer(int file, int copy) {
  const timer *copied = copy >= 0 && copy != file ? entry_of(file) : NULL;
  if (copied != NULL && rf_is_runs_process()) add(copied->id, copy, copied->clock);
  return copy;
}

RF_INTERPOSE int timerfd_create(clockid_t clock, int flags) {
  static unsigned made;
  int file = RF_REAL(timerfd_create)(clock, flags);
  if (rf_self == NULL || file < 0) return file;
  RF_REAL(close)(file);
  file = eventfd(0, flags);
  if (file >= 0) add(made++, file, clock);
  return file;
}

static struct itimerspec setting_of(const timer *asked) {
  rf_expire_timers();
  uint64_t left_ns = asked->due_ns == RF_NEVER ? 0 : asked->due_ns - rf_sched.now_ns;
  return (struct itimerspec){rf_duration_of(asked->period_ns), rf_duration_of(left_ns)};
}

RF_INTERPOSE int timerfd_gettime(int file, struct itimerspec *setting) {
  const timer *asked = find(file);
  if (asked == NULL) return RF_REAL(timerfd_gettime)(file, setting);
  *setting = setting_of(asked);
  return 0;
}

static void arm(timer *set, int flags, const struct itimerspec *setting) {
  const struct timespec *value = &setting->it_value;
  set->due_ns = value->tv_sec == 0 && value->tv_nsec == 0 ? RF_NEVER
                : (flags & TFD_TIMER_ABSTIME) != 0        ? rf_deadline_at(set->clock, value)
                                                          : rf_deadline_after(value);
  uint64_t period_end_ns = rf_deadline_after(&setting->it_interval);
  set->period_ns = period_end_ns == RF_NEVER ? 0 : period_end_ns - rf_sched.now_ns;
  if (RF_REAL(poll)(&(struct pollfd){.fd = set->file, .events = POLLIN}, 1, 0) > 0) {
    RF_REAL(eventfd_read)(set->file, &(eventfd_t){0});
  }
}

RF_INTERPOSE int timerfd_settime(int file, int flags, const struct itimerspec *setting,
                                 struct itimerspec *old) {
  if (rf_io_is_scheduled()) rf_file_point(RF_SITE);
  timer *set = find(file);
  if (set == NULL) return RF_REAL(timerfd_settime)(file, flags, setting, old);
  const struct itimerspec wanted = *setting;
  if ((flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) != 0 ||
      !rf_duration_is_valid(&wanted.it_value) || !rf_duration_is_valid(&wanted.it_interval)) {
    return rf_through_errno(EINVAL);
  }
  if (old != NULL) *old = setting_of(set);
  arm(set, flags, &wanted);
  rf_wake_descriptor_waiters();
  return 0;
}
