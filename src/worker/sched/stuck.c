// Saying who waits for what at a deadlock or a livelock.
#include <stdarg.h>
#include <stdio.h>

#include "worker/sched/core.h"
#include "worker/sched/sanitizer.h"

static char message[480];
static size_t length;

__attribute__((format(printf, 1, 2))) static void append(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int added = vsnprintf(message + length, sizeof message - length, format, arguments);
  va_end(arguments);
  length += added > 0 ? (size_t)added : 0;
  if (length >= sizeof message) length = sizeof message - 1;
}

static void append_name(const rf_thread *thread) {
  const char *name = rf_sched.config.log->thread_names[thread->id];
  if (name[0] != '\0') {
    append("%s", name);
  } else if (thread->id == 0) {
    append("main");
  } else {
    append("thread-%u", thread->id);
  }
}

static void append_state(const rf_thread *thread) {
  const rf_thread *blocker = rf_blocker(thread);
  append_name(thread);
  if (rf_set_has(&rf_sched.enabled, thread->id)) {
    append(" keeps running");
  } else if (blocker != NULL) {
    append(thread->op == RF_OP_JOIN ? " joins " : " wants a lock held by ");
    append_name(blocker);
  } else if (thread->op == RF_OP_SLEEP) {
    append(" sleeps");
  } else if (thread->op == RF_OP_PAUSE) {
    append(" waits for a signal");
  } else if (thread->op == RF_OP_BLOCK) {
    append(thread->deadline_ns == RF_NEVER ? " waits on a condition" : " is in a timed wait");
  } else {
    append(" waits in %s", rf_op_name(thread->op));
  }
}

__attribute__((noreturn)) static void report(const char *rule) {
  const char *separator = ": ";
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    append("%s", separator);
    append_state(&rf_sched.threads[id]);
    rf_trace_stuck(&rf_sched.threads[id]);
    separator = "; ";
  }
  append(".");
  rf_sched.config.on_stuck(rule, message);
  rf_abandon(RF_RUN_STUCK, rule);
}

static void begin_report(rf_thread *self) {
  self->observing++;
  rf_tsan_blind_begin();
  length = 0;
}

void rf_report_deadlock(rf_thread *self) {
  begin_report(self);
  append("No thread can run");
  report("deadlock");
}

void rf_report_livelock(rf_thread *self, uint32_t steps, bool eventless) {
  begin_report(self);
  append(eventless ? "No progress in %u fair steps" : "No end after %u fair steps", steps);
  report("livelock");
}
