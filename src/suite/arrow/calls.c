#include "suite/arrow/calls.h"

#include "worker/harness/harness.h"

static const char *const names[] = {
    [RF_CALL_SCHEMA] = "on_schema",       [RF_CALL_TASK] = "on_next_task",
    [RF_CALL_END] = "on_next_task(NULL)", [RF_CALL_SOURCE_ERROR] = "on_error",
    [RF_CALL_OWN_ERROR] = "on_error",     [RF_CALL_RELEASE] = "release",
    [RF_CALL_REQUEST] = "request",        [RF_CALL_CANCEL] = "cancel"};

static bool is_callback(rf_arrow_call_kind kind) {
  return kind < RF_CALL_REQUEST;
}

static bool is_error(rf_arrow_call_kind kind) {
  return kind == RF_CALL_SOURCE_ERROR || kind == RF_CALL_OWN_ERROR;
}

static bool is_mine(const rf_arrow_call *call) {
  return pthread_equal(call->thread, pthread_self());
}

bool rf_arrow_has_begun(const rf_arrow_calls *calls, rf_arrow_call_kind kind) {
  return calls->begun & (1U << kind);
}

bool rf_arrow_has_failed(const rf_arrow_calls *calls) {
  return rf_arrow_has_begun(calls, RF_CALL_SOURCE_ERROR) ||
         rf_arrow_has_begun(calls, RF_CALL_OWN_ERROR);
}

bool rf_arrow_producer_is_entered(const rf_arrow_calls *calls) {
  for (const rf_arrow_call *call = calls->newest; call; call = call->older) {
    if (!is_callback(call->kind) && !is_mine(call)) return true;
  }
  return false;
}

static bool report(const char *rule, rf_arrow_call_kind kind, const char *when) {
  rf_fail(rule, "The producer called %s %s.", names[kind], when);
  return false;
}

// Callbacks come one at a time, and only on_error may come from inside `request` or `cancel`.
static bool judge_overlap(const rf_arrow_calls *calls, rf_arrow_call_kind kind) {
  for (const rf_arrow_call *other = calls->newest; other; other = other->older) {
    if (is_mine(other) ? is_error(kind) : !is_callback(other->kind)) continue;
    rf_fail("callback-misordered", "The producer called %s %s %s.", names[kind],
            is_mine(other) ? "from inside" : "while another thread was in", names[other->kind]);
    return false;
  }
  return true;
}

static bool judge_release(const rf_arrow_calls *calls) {
  bool is_over = rf_arrow_has_begun(calls, RF_CALL_END) || rf_arrow_has_failed(calls) ||
                 rf_arrow_has_begun(calls, RF_CALL_CANCEL) || calls->has_refused;
  return is_over || report("callback-misordered", RF_CALL_RELEASE, "before the end or an error");
}

static bool judge_error(const rf_arrow_calls *calls, rf_arrow_call_kind kind) {
  if (rf_arrow_has_failed(calls)) return report("error-repeated", kind, "twice");
  if (calls->extractions_in_doubt > 0) return true;
  if (rf_arrow_has_begun(calls, RF_CALL_END)) return report("error-lost", kind, "after the end");
  bool has_excuse =
      kind == RF_CALL_SOURCE_ERROR || rf_allocation_failed() || rf_thread_creation_failed();
  if (has_excuse || !rf_arrow_has_begun(calls, RF_CALL_CANCEL)) return true;
  return report("error-invented", kind, "after a cancel, though nothing had failed");
}

static bool judge_data(const rf_arrow_calls *calls, rf_arrow_call_kind kind) {
  const char *late = kind == RF_CALL_TASK ? "value-after-terminal" : "callback-misordered";
  if (rf_arrow_has_failed(calls)) return report(late, kind, "after on_error");
  if (rf_arrow_has_begun(calls, RF_CALL_END)) return report(late, kind, "after the end");
  bool has_schema = rf_arrow_has_begun(calls, RF_CALL_SCHEMA);
  if (has_schema == (kind == RF_CALL_SCHEMA)) {
    return report("callback-misordered", kind, has_schema ? "twice" : "before on_schema");
  }
  if (kind != RF_CALL_TASK || calls->tasks_owed > 0) return true;
  return report("bound-exceeded", kind, "more often than was requested");
}

static bool judge_callback(const rf_arrow_calls *calls, rf_arrow_call_kind kind,
                           bool has_producer) {
  if (rf_arrow_has_begun(calls, RF_CALL_RELEASE)) {
    return report("work-after-close", kind, "after release");
  }
  if (!judge_overlap(calls, kind)) return false;
  if (kind == RF_CALL_RELEASE) return judge_release(calls);
  if (calls->has_refused) {
    return report("work-after-close", kind, "after a callback had returned an error");
  }
  if (is_error(kind)) return judge_error(calls, kind);
  if (!has_producer) return report("callback-misordered", kind, "before it had set `producer`");
  return judge_data(calls, kind);
}

bool rf_arrow_call_begins(rf_arrow_calls *calls, rf_arrow_call *call, bool has_producer) {
  rf_event("%s", names[call->kind]);
  bool is_legal = !is_callback(call->kind) || judge_callback(calls, call->kind, has_producer);
  calls->begun |= 1U << call->kind;
  call->thread = pthread_self();
  call->older = calls->newest;
  calls->newest = call;
  return is_legal;
}

void rf_arrow_call_ends(rf_arrow_calls *calls, const rf_arrow_call *call) {
  rf_arrow_call **place = &calls->newest;
  while (*place != call) place = &(*place)->older;
  *place = call->older;
}
