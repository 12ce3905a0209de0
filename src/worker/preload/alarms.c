#include "worker/preload/alarms.h"

#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "worker/preload/children.h"
#include "worker/preload/process.h"
#include "worker/sched/core.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(alarm);
RF_DECLARE_REAL(ualarm);
RF_DECLARE_REAL(setitimer);
RF_DECLARE_REAL(timer_create);
RF_DECLARE_REAL(timer_settime);
RF_DECLARE_REAL(timer_delete);
RF_DECLARE_REAL(kill);

enum { MAX_TIMERS = 32 };

typedef struct {
  timer_t timer;
  clockid_t clock;
  int signal;       // 0 if the place is free
  uint64_t due_ns;  // in idle time, which natively would have passed too; 0 if it is not set
} source;

// The alarm, the last signal that the program sent itself, and its timers.
static source sources[2 + MAX_TIMERS] = {{.signal = SIGALRM}};
static source *const the_alarm = &sources[0], *const sent = &sources[1],
                     *const timers = &sources[2];
static uint64_t idle_ns;
static bool is_any_set;

static bool is_handled(int signal) {
  struct sigaction action;
  return sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
         action.sa_handler != SIG_IGN;
}

static bool is_due_by(uint64_t ns) {
  for (const source *each = sources; each < sources + RF_COUNT(sources) && is_any_set; each++) {
    if (each->due_ns != 0 && each->due_ns <= ns && is_handled(each->signal)) return true;
  }
  return false;
}

static void set(source *changed, uint64_t deadline_ns) {
  uint64_t delay_ns = deadline_ns > rf_sched.now_ns ? deadline_ns - rf_sched.now_ns : 1;
  changed->due_ns = deadline_ns == RF_NEVER ? 0 : idle_ns + delay_ns;
  is_any_set = true;
  rf_run_notes->awaits_signal = is_due_by(RF_NEVER);
}

static uint64_t deadline_in(struct timespec delay) {
  return delay.tv_sec == 0 && delay.tv_nsec == 0 ? RF_NEVER : rf_deadline_after(&delay);
}

// A handler may post, write or wake a futex, and it interrupts a sleep. It may take no lock.
static bool could_end_a_wait(void) {
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    uint8_t op = rf_sched.threads[id].op;
    if (op == RF_OP_SEM_WAIT || op == RF_OP_FUTEX_WAIT || op == RF_OP_IO || op == RF_OP_SLEEP) {
      return true;
    }
  }
  return false;
}

void rf_idle_past_alarms(uint64_t deadline_ns) {
  if (deadline_ns != RF_NEVER) {
    idle_ns += deadline_ns - rf_sched.now_ns;
    if (is_any_set && !rf_run_notes->missed_signal)
      rf_run_notes->missed_signal = is_due_by(idle_ns);
  } else if (could_end_a_wait() &&
             (is_due_by(RF_NEVER) || (rf_has_child() && is_handled(SIGCHLD)))) {
    rf_abandon(RF_RUN_UNMODELLED, "a wait that only a signal handler could end");
  }
}

RF_INTERPOSE unsigned alarm(unsigned seconds) {
  if (rf_self != NULL) set(the_alarm, deadline_in((struct timespec){.tv_sec = seconds}));
  return RF_REAL(alarm)(seconds);
}

RF_INTERPOSE useconds_t ualarm(useconds_t delay_us, useconds_t period_us) {
  if (rf_self != NULL) set(the_alarm, deadline_in((struct timespec){.tv_nsec = delay_us * 1000L}));
  return RF_REAL(ualarm)(delay_us, period_us);
}

RF_INTERPOSE int setitimer(__itimer_which_t which, const struct itimerval *restrict setting,
                           struct itimerval *restrict old) {
  if (RF_REAL(setitimer)(which, setting, old) != 0) return -1;
  if (rf_self == NULL || which != ITIMER_REAL) return 0;
  const struct timeval delay = setting != NULL ? setting->it_value : (struct timeval){0};
  set(the_alarm, deadline_in((struct timespec){delay.tv_sec, delay.tv_usec * 1000}));
  return 0;
}

RF_INTERPOSE int kill(pid_t process, int signal) {
  if (rf_self != NULL && signal != 0 && process == getpid()) {
    sent->signal = signal;
    set(sent, 0);
  }
  return RF_REAL(kill)(process, signal);
}

static void add_timer(timer_t timer, clockid_t clock, int signal) {
  for (source *each = timers; each < timers + MAX_TIMERS; each++) {
    if (each->signal != 0) continue;
    *each = (source){.timer = timer, .clock = clock, .signal = signal};
    return;
  }
  rf_abandon(RF_RUN_UNMODELLED, "more than 32 timers that send signals");
}

static source *find_timer(timer_t timer) {
  for (source *each = timers; each < timers + MAX_TIMERS && rf_self != NULL; each++) {
    if (each->signal != 0 && each->timer == timer) return each;
  }
  return NULL;
}

RF_INTERPOSE int timer_create(clockid_t clock, struct sigevent *restrict event,
                              timer_t *restrict made) {
  if (rf_self == NULL) return RF_REAL(timer_create)(clock, event, made);
  int way = event != NULL ? event->sigev_notify : SIGEV_SIGNAL;
  if (way == SIGEV_THREAD) {  // the C library would start that thread, outside the scheduler
    rf_abandon(RF_RUN_UNMODELLED, "a timer that calls back on a thread (SIGEV_THREAD)");
  }
  if (RF_REAL(timer_create)(clock, event, made) != 0) return -1;
  if (way != SIGEV_NONE && (rf_clock_can_time_waits(clock) || clock == CLOCK_BOOTTIME)) {
    add_timer(*made, clock, event != NULL ? event->sigev_signo : SIGALRM);
  }
  return 0;
}

// The kernel's clock is not the run's, so it is given a delay in place of a time.
RF_INTERPOSE int timer_settime(timer_t timer, int flags, const struct itimerspec *restrict setting,
                               struct itimerspec *restrict old) {
  source *known = find_timer(timer);
  if (known == NULL || setting == NULL || !rf_duration_is_valid(&setting->it_value)) {
    return RF_REAL(timer_settime)(timer, flags, setting, old);
  }
  struct itimerspec delayed = *setting;
  bool is_set = setting->it_value.tv_sec != 0 || setting->it_value.tv_nsec != 0;
  if (is_set && (flags & TIMER_ABSTIME) != 0) {
    uint64_t due_ns = rf_deadline_at(known->clock, &setting->it_value);
    delayed.it_value = rf_duration_of(due_ns > rf_sched.now_ns ? due_ns - rf_sched.now_ns : 1);
  }
  if (RF_REAL(timer_settime)(timer, 0, &delayed, old) != 0) return -1;
  set(known, deadline_in(delayed.it_value));
  return 0;
}

RF_INTERPOSE int timer_delete(timer_t timer) {
  source *known = find_timer(timer);
  if (known != NULL) {
    set(known, RF_NEVER);
    known->signal = 0;
  }
  return RF_REAL(timer_delete)(timer);
}
