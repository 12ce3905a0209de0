// Code with no hooks may order memory in ways that leave no trace, as a lock made of plain loads
// and stores does. So each thread is followed from hook to hook, and catches up with memory
// whenever it may have left instrumented code on the way.
#include "worker/sched/memory/memory.h"

static uint32_t decisions_read;

void rf_flow_begin_run(void) {
  decisions_read = rf_sched.config.log->decision_count;
}

// A store that had no hook is inline assembly. It may release to a load that is as unseen.
static rf_path path_from(const rf_view *view, const void *to, const void *site) {
  const void *position = view != NULL ? view->position : NULL;
  if (position == RF_IN_HOOK) return RF_PATH_DIRECT;
  if (position == NULL || position == RF_IN_RUNTIME || to == NULL) return RF_PATH_UNKNOWN;
  rf_way way = rf_way_into(position, to, site);
  if (way.stores > view->owes_store) rf_forget_stores();
  return way.path;
}

// It stopped at a point outside any hook, and may never come to another.
static void note_stop(rf_thread *thread) {
  const rf_view *view = thread->has_view ? rf_view_of(thread) : NULL;
  const void *position = view != NULL ? view->position : NULL;
  if (position == RF_IN_HOOK) return;
  bool has_returned = position == RF_IN_RUNTIME && thread->finished;
  rf_note_absence(thread, view,
                  has_returned ? RF_PATH_RUNTIME : path_from(view, thread->site, NULL));
}

// The log has every switch, until the fair phase, in which nothing is stale.
static void note_other_threads(void) {
  const rf_sched_log *log = rf_sched.config.log;
  for (; decisions_read < log->decision_count; decisions_read++) {
    const rf_decision *decision = &log->decisions[decisions_read];
    bool is_switch = decision->kind == RF_DECIDE_SWITCH || decision->kind == RF_DECIDE_PREEMPT;
    if (is_switch) note_stop(&rf_sched.threads[decision->thread]);
  }
}

static void arrive_by(const rf_thread *self, rf_view *view, rf_path path) {
  note_other_threads();
  if (path != RF_PATH_DIRECT) rf_catch_up(self, view, path);
  view->position = RF_IN_HOOK;
}

void rf_flow_arrive(const rf_thread *self, rf_view *view, const void *site) {
  arrive_by(self, view, path_from(view, site, NULL));
}

void rf_flow_depart(rf_view *view, const void *site) {
  note_other_threads();
  view->position = site;
  view->owes_store = false;
}

// A caller is known to be instrumented only if the thread was followed to its call.
void rf_flow_enter(const rf_thread *self, rf_view *view, const void *site, const void *caller) {
  bool is_first = self->op == RF_OP_START && view->depth == 0 && view->position == NULL;
  rf_path path = view->position != RF_IN_HOOK ? path_from(view, caller, site) : RF_PATH_UNKNOWN;
  if (path == RF_PATH_UNKNOWN) caller = rf_is_in_runtime(caller) ? RF_IN_RUNTIME : NULL;
  view->returns[view->depth++ % RF_CALLS_KEPT] = caller;
  if (caller == RF_IN_RUNTIME && (is_first || view->position == RF_IN_RUNTIME)) {
    const void *main = (const void *)self->main;
    path =
        !is_first || rf_is_in_runtime(main) ? RF_PATH_RUNTIME : rf_way_into(main, site, NULL).path;
  }
  arrive_by(self, view, path);
}

// A place that a deeper call took is left empty, so that it reads as foreign.
const void *rf_flow_return(rf_view *view) {
  if (view->depth == 0) return NULL;
  const void **place = &view->returns[--view->depth % RF_CALLS_KEPT];
  const void *caller = *place;
  *place = NULL;
  return caller;
}
