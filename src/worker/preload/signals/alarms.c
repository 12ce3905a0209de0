#include "worker/preload/signals/alarms.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "worker/preload/descriptors.h"
#include "worker/preload/process.h"
#include "worker/preload/signals/delivery.h"
#include "worker/preload/start_up.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/object.h"
#include "worker/sched/observe.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(alarm);
RF_DECLARE_REAL(ualarm);
RF_DECLARE_REAL(setitimer);
RF_DECLARE_REAL(getitimer);
RF_DECLARE_REAL(timer_create);
RF_DECLARE_REAL(timer_settime);
RF_DECLARE_REAL(timer_gettime);
RF_DECLARE_REAL(timer_delete);

enum { MAX_TIMERS = 64, MICROSECOND_NS = 1000, SECOND_US = 1000000 };

typedef struct {
  bool is_made, is_set;
  timer_t id;
  clockid_t clock;
  struct sigevent event;
  uint64_t due_ns, period_ns;
} timer;

// The first is the alarm.
static timer timers[1 + MAX_TIMERS];
static bool is_ticking;

void rf_forget_alarms(void) {
  memset(timers, 0, sizeof timers);
  is_ticking = false;
}

static void start_thread(void *(*main)(void *), void *argument, const char *name) {
  pthread_attr_t attributes;
  sigset_t all;
  sigfillset(&all);
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  rf_self->observing++;  // so that these allocations cannot be made to fail
  pthread_attr_setsigmask_np(&attributes, &all);
  rf_own_next_creation(name);
  pthread_create(&(pthread_t){0}, &attributes, main, argument);
  rf_self->observing--;
  pthread_attr_destroy(&attributes);
}

static void *call_back(void *fired) {
  const struct sigevent *event = &((const timer *)fired)->event;
  event->sigev_notify_function(event->sigev_value);
  return NULL;
}

static void fire(timer *due) {
  uint64_t late_ns = rf_sched.now_ns - due->due_ns;
  due->is_set = due->period_ns != 0;
  if (due->is_set) due->due_ns = rf_sched.now_ns + due->period_ns - late_ns % due->period_ns;
  const struct sigevent *event = &due->event;
  siginfo_t info = {.si_signo = SIGALRM, .si_code = SI_KERNEL};
  if (due != timers) {
    info = (siginfo_t){.si_signo = event->sigev_signo, .si_code = SI_TIMER};
    info.si_value = event->sigev_value;
  }
  if (event->sigev_notify == SIGEV_SIGNAL) rf_send_signal(NULL, &info);
  if (event->sigev_notify == SIGEV_THREAD) start_thread(call_back, due, "timer-callback");
  if (event->sigev_notify != SIGEV_THREAD_ID) return;
  rf_thread *target = rf_thread_of_task(event->_sigev_un._tid);
  if (target != NULL) rf_send_signal(target, &info);
}

static timer *next_due(void) {
  timer *next = NULL;
  for (timer *each = timers; each < timers + RF_COUNT(timers); each++) {
    if (each->is_set && (next == NULL || each->due_ns < next->due_ns)) next = each;
  }
  return next;
}

static void *tick(void *unused) {
  for (timer *next; (next = next_due()) != NULL;) {
    if (next->due_ns <= rf_sched.now_ns) {
      fire(next);
    } else {
      rf_block(rf_self, RF_OP_SLEEP, rf_object_get(timers), next->due_ns, NULL);
    }
  }
  is_ticking = false;
  return unused;
}

static struct itimerspec setting_of(const timer *asked) {
  uint64_t left_ns =
      asked->due_ns > rf_sched.now_ns ? asked->due_ns - rf_sched.now_ns : MICROSECOND_NS;
  return (struct itimerspec){rf_duration_of(asked->period_ns),
                             rf_duration_of(asked->is_set ? left_ns : 0)};
}

// Gives the old setting.
static struct itimerspec set(timer *changed, int flags, struct itimerspec setting) {
  const struct itimerspec old = setting_of(changed);
  const struct timespec *value = &setting.it_value;
  uint64_t period_end_ns = rf_deadline_after(&setting.it_interval);
  changed->period_ns = period_end_ns == RF_NEVER ? 0 : period_end_ns - rf_sched.now_ns;
  changed->due_ns = (flags & TIMER_ABSTIME) != 0 ? rf_deadline_at(changed->clock, value)
                                                 : rf_deadline_after(value);
  changed->is_set = (value->tv_sec != 0 || value->tv_nsec != 0) && changed->due_ns != RF_NEVER;
  rf_sched.touched_shared = true;
  rf_wake_all(timers);
  if (changed->is_set && !is_ticking) {
    rf_end_start_up();
    is_ticking = true;
    rf_run_notes->timer_threads++;
    start_thread(tick, NULL, "timers");
  }
  return old;
}

static bool is_virtual(void) {
  return rf_io_is_scheduled() && rf_is_runs_process();
}

// ---- the alarm

static struct timespec from_micro(struct timeval time) {
  return (struct timespec){time.tv_sec, time.tv_usec * MICROSECOND_NS};
}

static struct itimerval to_micro(struct itimerspec setting) {
  return (struct itimerval){
      {setting.it_interval.tv_sec, setting.it_interval.tv_nsec / MICROSECOND_NS},
      {setting.it_value.tv_sec, setting.it_value.tv_nsec / MICROSECOND_NS}};
}

RF_INTERPOSE int setitimer(__itimer_which_t which, const struct itimerval *restrict setting,
                           struct itimerval *restrict old) {
  if (!is_virtual() || which != ITIMER_REAL) return RF_REAL(setitimer)(which, setting, old);
  struct itimerspec exact = {0};
  if (setting != NULL)
    exact = (struct itimerspec){from_micro(setting->it_interval), from_micro(setting->it_value)};
  if (!rf_duration_is_valid(&exact.it_value) || !rf_duration_is_valid(&exact.it_interval)) {
    return rf_through_errno(EINVAL);
  }
  exact = set(timers, 0, exact);
  if (old != NULL) *old = to_micro(exact);
  return 0;
}

RF_INTERPOSE int getitimer(__itimer_which_t which, struct itimerval *setting) {
  if (rf_self == NULL || which != ITIMER_REAL) return RF_REAL(getitimer)(which, setting);
  *setting = to_micro(setting_of(timers));
  return 0;
}

// What is left is rounded, but not to nothing.
RF_INTERPOSE unsigned alarm(unsigned seconds) {
  if (!is_virtual()) return RF_REAL(alarm)(seconds);
  struct timeval left =
      to_micro(set(timers, 0, (struct itimerspec){.it_value.tv_sec = seconds})).it_value;
  return (unsigned)left.tv_sec + (left.tv_usec >= (left.tv_sec > 0 ? SECOND_US / 2 : 1));
}

RF_INTERPOSE useconds_t ualarm(useconds_t delay_us, useconds_t period_us) {
  if (!is_virtual()) return RF_REAL(ualarm)(delay_us, period_us);
  struct itimerval old;
  if (setitimer(ITIMER_REAL, &(struct itimerval){{0, period_us}, {0, delay_us}}, &old) != 0) {
    return (useconds_t)-1;
  }
  return (useconds_t)(old.it_value.tv_sec * SECOND_US + old.it_value.tv_usec);
}

// ---- POSIX timers

static timer *find(timer_t id) {
  for (timer *each = timers + 1; each < timers + RF_COUNT(timers) && rf_self != NULL; each++) {
    if (each->is_made && each->id == id) return each;
  }
  return NULL;
}

RF_INTERPOSE int timer_create(clockid_t clock, struct sigevent *restrict event,
                              timer_t *restrict made) {
  bool keeps_time = rf_clock_can_time_waits(clock) || clock == CLOCK_BOOTTIME;
  bool calls_back = event != NULL && event->sigev_notify == SIGEV_THREAD;
  if (rf_self != NULL && calls_back && !keeps_time) {
    rf_abandon(RF_RUN_UNMODELLED, "a timer on processor time that calls back on a thread");
  }
  if (rf_self != NULL) rf_end_start_up();  // a fork would not have the timer
  if (!is_virtual() || !keeps_time) return RF_REAL(timer_create)(clock, event, made);
  bool is_checked = event == NULL || event->sigev_notify == SIGEV_SIGNAL;
  struct sigevent silent = {.sigev_notify = SIGEV_NONE};
  if (RF_REAL(timer_create)(clock, is_checked ? event : &silent, made) != 0) return -1;
  timer *spare = timers + 1;
  while (spare->is_made) {
    if (++spare == timers + RF_COUNT(timers)) rf_abandon(RF_RUN_UNMODELLED, "more than 64 timers");
  }
  const struct sigevent usual = {.sigev_signo = SIGALRM, .sigev_value.sival_ptr = *made};
  *spare = (timer){.is_made = true, .id = *made, .clock = clock, .event = event ? *event : usual};
  return 0;
}

RF_INTERPOSE int timer_settime(timer_t id, int flags, const struct itimerspec *restrict setting,
                               struct itimerspec *restrict old) {
  timer *known = find(id);
  if (known == NULL || setting == NULL || !rf_duration_is_valid(&setting->it_value) ||
      !rf_duration_is_valid(&setting->it_interval)) {
    return RF_REAL(timer_settime)(id, flags, setting, old);
  }
  const struct itimerspec was = set(known, flags, *setting);
  if (old != NULL) *old = was;
  return 0;
}

RF_INTERPOSE int timer_gettime(timer_t id, struct itimerspec *setting) {
  const timer *known = find(id);
  if (known == NULL) return RF_REAL(timer_gettime)(id, setting);
  *setting = setting_of(known);
  return 0;
}

RF_INTERPOSE int timer_delete(timer_t id) {
  timer *known = find(id);
  if (known != NULL) {
    set(known, 0, (struct itimerspec){0});
    known->is_made = false;
  }
  return RF_REAL(timer_delete)(id);
}
