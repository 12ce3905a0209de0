// A worker knows no symbols, so it follows counts of points. Each traced run shows where the next
// anchor lies; its decision is moved there, and the thread's later ones by as much.
#include "supervisor/search/reanchor.h"

#include "supervisor/timeline/route.h"

enum { MOST_RUNS = 200, MOST_MOVES_OF_ONE = 3 };

typedef struct {
  const rf_case *recorded;
  rf_case moved;
  uint32_t settled;  // decisions that are where they belong, or whose anchors are gone
  uint32_t moves;    // of the first that is not
  bool is_cautious;  // the next run has only the settled ones, as a wrong guess may hide an anchor
} fitting;

// A thread that this run did not start keeps its distance from the one before. True on a change.
static bool renumber_threads(fitting *work, const rf_route *route) {
  const rf_case *recorded = work->recorded;
  if (recorded->thread_anchors == NULL) return false;
  uint16_t ids[RF_MAX_THREADS] = {0};
  for (unsigned id = 1; id < RF_MAX_THREADS; id++) {
    ids[id] = rf_route_thread_at(route, &recorded->thread_anchors[id]);
    if (ids[id] == RF_NO_THREAD) ids[id] = (ids[id - 1] + 1) % RF_MAX_THREADS;
  }
  bool changed = false;
  for (uint32_t i = 0; i < recorded->decision_count; i++) {
    rf_decision *decision = &work->moved.decisions[i];
    uint16_t thread = ids[recorded->decisions[i].thread];
    uint32_t target = recorded->decisions[i].target;
    if (decision->kind != RF_DECIDE_CHOICE) target = ids[target];
    changed |= decision->thread != thread || decision->target != target;
    decision->thread = thread;
    decision->target = target;
  }
  return changed;
}

static void settle_one(fitting *work) {
  work->settled++;
  work->moves = 0;
  work->is_cautious = false;
}

// Settles what the run bears out, and changes the first decision that it does not. False if the run
// bore out all of them.
static bool move_next(fitting *work, const rf_route *route) {
  for (; work->settled < work->moved.decision_count; settle_one(work)) {
    const rf_decision *decision = &work->moved.decisions[work->settled];
    const rf_anchor *anchor = &work->recorded->anchors[work->settled];
    if (anchor->function[0] == '\0') continue;
    uint32_t point = rf_route_point_at(route, decision, anchor);
    if (point == decision->point && !work->is_cautious) continue;
    if (point != 0)
      rf_shift_decisions(&work->moved, work->settled, (int64_t)point - decision->point);
    if (work->is_cautious) {
      settle_one(work);
    } else {
      work->is_cautious = point == 0 || ++work->moves == MOST_MOVES_OF_ONE;
    }
    return true;
  }
  return false;
}

rf_case rf_reanchor(rf_executor *executor, const rf_case *recorded, double deadline_s,
                    rf_evidence *last) {
  fitting work = {.recorded = recorded, .moved = rf_case_copy(recorded)};
  work.moved.loose = true;
  // A livelock is judged in the fair phase, and wants it soon. Others may need more steps before
  // it.
  if (recorded->fair_from < RF_DEFAULT_FAIR_FROM)
    work.moved.fair_from = 2 * recorded->fair_from + 500;
  const rf_order order = {
      .kind = RF_FOLLOW, .manner = RF_TRACED, .wants_route = true, .deadline_s = deadline_s};
  bool goes_on = recorded->anchors != NULL;
  for (uint64_t runs = 1; goes_on && runs <= MOST_RUNS; runs++) {
    rf_case tried = work.moved;
    if (work.is_cautious) tried.decision_count = work.settled;
    rf_execute(executor, &tried, order, last);
    last->runs = runs;
    if (last->witness_count > 0 || last->unjudged[0] != '\0') break;
    goes_on = renumber_threads(&work, last->route) || move_next(&work, last->route);
  }
  return work.moved;
}
