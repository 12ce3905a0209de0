// The step-by-step trace behind a timeline. Only a replay asks for one.
#include "worker/sched/trace.h"

#include <string.h>
#include <unwind.h>

#include "worker/sched/core.h"
#include "worker/sched/touch.h"

// A run may make millions of choices. So that they leave room for its steps, and busy sites for
// rare ones, only a thread's first visits to each site are traced, and only those can be anchors.
enum { TRACED_VISITS = 64, SITE_SLOTS = 4096, MOST_TRACED_VISITS = RF_MAX_TRACE / 4 };
static uint8_t site_visits[RF_THREAD_ROOM][SITE_SLOTS];
static uint32_t traced_visits;

rf_trace_entry *rf_trace_append(rf_sched_log *log, rf_trace_kind kind, uint16_t thread) {
  // The end of the trace is kept for what explains the finding.
  bool vital = kind == RF_TRACE_FINDING || kind == RF_TRACE_STUCK;
  if (log->trace_count >= (vital ? RF_MAX_TRACE : RF_MAX_TRACE - 2 * RF_THREAD_ROOM)) {
    log->trace_cut = true;
    return NULL;
  }
  rf_trace_entry *entry = &log->trace[log->trace_count++];
  entry->kind = (uint8_t)kind;
  entry->op = entry->detail = 0;
  entry->thread = thread;
  entry->other = RF_NO_THREAD;
  entry->step = log->steps;
  entry->index = 0;
  entry->time_ns = entry->address = entry->frames[0] = 0;
  entry->about[0] = entry->text[0] = '\0';
  return entry;
}

rf_trace_entry *rf_sched_trace(rf_trace_kind kind) {
  if (!rf_sched.config.trace) return NULL;
  rf_trace_entry *entry = rf_trace_append(rf_sched.config.log, kind, rf_self->id);
  if (entry != NULL) entry->time_ns = rf_sched.now_ns;
  return entry;
}

typedef struct {
  uintptr_t *frames;
  size_t count, capacity;
  bool reached_site;
} unwinding;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
  unwinding *walk = argument;
  uintptr_t pc = _Unwind_GetIP(context);
  if (walk->reached_site) {
    walk->frames[walk->count++] = pc;
  } else {
    walk->reached_site = pc == walk->frames[0];
  }
  return walk->count < walk->capacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void rf_capture_frames(uintptr_t *frames, size_t capacity, const void *site) {
  unwinding walk = {.frames = frames, .count = 1, .capacity = capacity};
  frames[0] = (uintptr_t)site;
  _Unwind_Backtrace(add_frame, &walk);
  if (walk.count < capacity) frames[walk.count] = 0;
}

// The frames start at the subject's call, leaving out the scheduler's own.
static void capture_frames(rf_trace_entry *entry, const void *site) {
  if (site == NULL) return;
  rf_self->observing++;
  rf_capture_frames(entry->frames, RF_TRACE_FRAMES, site);
  rf_self->observing--;
}

const rf_thread *rf_blocker(const rf_thread *thread) {
  if (thread->waits_on == NULL) return NULL;
  return thread->op == RF_OP_JOIN ? thread->waits_on->address : thread->waits_on->owner;
}

static void describe_wait(rf_trace_entry *entry, const rf_thread *thread) {
  const rf_thread *blocker = rf_blocker(thread);
  entry->thread = thread->id;
  entry->op = thread->op;
  entry->address = (uintptr_t)thread->address;
  entry->detail = !rf_set_has(&rf_sched.enabled, thread->id);
  if (blocker != NULL) entry->other = blocker->id;
}

void rf_trace_point(rf_thread *self) {
  self->last_point_entry = 0;
  rf_trace_entry *entry = rf_sched_trace(RF_TRACE_POINT);
  if (entry == NULL) return;
  self->last_point_entry = rf_sched.config.log->trace_count;
  describe_wait(entry, self);
  if (self->op == RF_OP_CREATE || self->op == RF_OP_JOIN) {
    entry->other = ((const rf_thread *)self->address)->id;
  }
  capture_frames(entry, self->site);
}

void rf_trace_choice(const rf_choice *choice, uint32_t outcome) {
  uint8_t *visits =
      &site_visits[rf_self->id][(rf_site_code(choice->site) + choice->kind) % SITE_SLOTS];
  bool is_counted = *visits < TRACED_VISITS && traced_visits < MOST_TRACED_VISITS;
  *visits += is_counted;
  traced_visits += is_counted;
  rf_trace_entry *entry = is_counted || outcome != 0 ? rf_sched_trace(RF_TRACE_CHOICE) : NULL;
  if (entry == NULL) return;
  entry->op = (uint8_t)choice->kind;
  entry->detail = is_counted;
  entry->index = choice->number;
  entry->address = outcome;
  capture_frames(entry, choice->site);
}

// A write to a thread's own stack may have had no point.
uint32_t rf_trace_store(const rf_thread *self, const void *site) {
  return self->site == site ? self->last_point_entry : 0;
}

void rf_trace_start(const rf_thread *created) {
  for (size_t i = 0; i < SITE_SLOTS; i++) site_visits[created->id][i] = 0;
  if (rf_self == NULL) {  // the run begins
    traced_visits = 0;
    return;
  }
  rf_trace_entry *entry = rf_sched_trace(RF_TRACE_START);
  if (entry == NULL) return;
  entry->other = created->id;
  entry->frames[0] = (uintptr_t)created->main + 1;  // like a return address, it is past its place
  entry->frames[1] = 0;
}

// Of the start-up's locks, only those that are still held are of interest.
static bool forget_lock(rf_sched_log *log, const void *address) {
  for (uint32_t i = log->trace_count; i-- > 0;) {
    if (log->trace[i].kind != RF_TRACE_ACQUIRE) break;
    if (log->trace[i].address != (uintptr_t)address) continue;
    log->trace_count--;
    memmove(&log->trace[i], &log->trace[i + 1], (log->trace_count - i) * sizeof *log->trace);
    return true;
  }
  return false;
}

void rf_trace_lock(rf_trace_kind kind, const void *address, const void *site) {
  if (RF_IS_STARTING && kind == RF_TRACE_RELEASE && forget_lock(rf_sched.config.log, address))
    return;
  rf_trace_entry *entry = rf_self->shielded == 0 ? rf_sched_trace(kind) : NULL;
  if (entry == NULL) return;
  entry->op = rf_self->op;
  entry->address = (uintptr_t)address;
  capture_frames(entry, site);
}

void rf_trace_stuck(const rf_thread *thread) {
  rf_trace_entry *entry = rf_sched_trace(RF_TRACE_STUCK);
  if (entry == NULL) return;
  describe_wait(entry, thread);
  if (thread->last_point_entry == 0) return;
  const rf_trace_entry *point = &rf_sched.config.log->trace[thread->last_point_entry - 1];
  for (size_t i = 0; i < RF_TRACE_FRAMES; i++) entry->frames[i] = point->frames[i];
}
