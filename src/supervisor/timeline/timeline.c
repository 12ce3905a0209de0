// From a trace to rows.
#include "supervisor/timeline/timeline.h"

#include <stdarg.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"

typedef struct {
  rf_timeline *timeline;
  const rf_sched_log *log;
  const rf_symbols *symbols;
  uint16_t running;
  const rf_trace_entry *points[RF_MAX_THREADS];  // each thread's last
  bool owes_call[RF_MAX_THREADS];                // that point comes before its call
} reader;

// A subject's words reach a terminal.
static void make_printable(char *text) {
  for (; *text != '\0'; text++) {
    if ((unsigned char)*text < ' ' || *text == 0x7f) *text = ' ';
  }
}

static uint16_t thread_of(const rf_trace_entry *entry) {
  return entry->thread < RF_MAX_THREADS ? entry->thread : RF_MAX_THREADS - 1;
}

static const char *name_of(const reader *in, uint16_t thread) {
  return thread < RF_MAX_THREADS ? in->timeline->names[thread] : "another thread";
}

__attribute__((format(printf, 4, 5))) static rf_row *add_row(reader *in, rf_row_kind kind,
                                                             const rf_trace_entry *entry,
                                                             const char *format, ...) {
  rf_timeline *timeline = in->timeline;
  timeline->rows = rf_grow(timeline->rows, timeline->row_count, sizeof *timeline->rows);
  rf_row *row = &timeline->rows[timeline->row_count++];
  *row = (rf_row){.kind = kind,
                  .thread = thread_of(entry),
                  .step = entry->step,
                  .time_ns = entry->time_ns,
                  .site = rf_place_of_step(in->symbols, entry)};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(row->text, sizeof row->text, format, arguments);
  va_end(arguments);
  make_printable(row->text);
  return row;
}

static bool acquires(uint8_t op) {
  return op == RF_OP_LOCK || op == RF_OP_READ_LOCK || op == RF_OP_WRITE_LOCK;
}

static void add_wait(reader *in, rf_row_kind kind, const rf_trace_entry *entry) {
  if (entry->op == RF_OP_JOIN) {
    add_row(in, kind, entry, "joins %s", name_of(in, entry->other));
  } else if (entry->op == RF_OP_SLEEP) {
    add_row(in, kind, entry, "sleeps");
  } else if (entry->op == RF_OP_QUIET) {
    add_row(in, kind, entry, "waits for quiet");
  } else if (acquires(entry->op) || entry->other != RF_NO_THREAD) {
    add_row(in, kind, entry, "waits for lock")->lock = entry->address;
  } else if (entry->op == RF_OP_BLOCK) {
    add_row(in, kind, entry, kind == RF_ROW_STUCK ? "waits on a condition" : "waits");
  } else {
    add_row(in, kind, entry, "waits in %s", rf_op_name(entry->op));
  }
}

static bool comes_after_its_call(uint8_t op) {
  return op == RF_OP_UNLOCK || op == RF_OP_CREATE || op == RF_OP_POINT || op == RF_OP_POSTED;
}

static void read_point(reader *in, const rf_trace_entry *entry) {
  uint16_t thread = thread_of(entry);
  in->points[thread] = entry;
  if (entry->op == RF_OP_CREATE) {
    add_row(in, RF_ROW_CALL, entry, "starts %s", name_of(in, entry->other));
  } else if (entry->op == RF_OP_EXIT) {
    add_row(in, RF_ROW_CALL, entry, "exits");
  } else if (entry->detail != 0 || entry->op == RF_OP_JOIN) {
    add_wait(in, RF_ROW_WAIT, entry);
  } else {
    bool has_own_row = acquires(entry->op) || entry->op == RF_OP_WAIT;
    in->owes_call[thread] = !has_own_row && !comes_after_its_call(entry->op);
  }
}

static void note_access(rf_row *row, const rf_trace_entry *point) {
  row->writes = point->op == RF_OP_WRITE || point->op == RF_OP_STORE;
  if (row->writes || point->op == RF_OP_READ || point->op == RF_OP_LOAD) row->word = point->address;
}

// A call takes place when its thread next runs, which may be long after its point.
static void pay_call(reader *in, uint16_t thread, uint32_t step, uint64_t time_ns) {
  if (!in->owes_call[thread]) return;
  in->owes_call[thread] = false;
  rf_row *row =
      add_row(in, RF_ROW_CALL, in->points[thread], "%s", rf_op_name(in->points[thread]->op));
  note_access(row, in->points[thread]);
  row->entry_number = (uint32_t)(in->points[thread] - in->log->trace) + 1;
  row->step = step;
  row->time_ns = time_ns;
}

static void read_preemption(reader *in, const rf_trace_entry *entry) {
  const rf_trace_entry *point = in->points[thread_of(entry)];
  if (point == NULL || (in->log->fair_from != 0 && entry->step >= in->log->fair_from)) {
    add_row(in, RF_ROW_CALL, entry, "its turn ends");
    return;
  }
  rf_place caller = rf_place_of_caller(in->symbols, point);
  if (caller.line[0] != '\0') {
    add_row(in, RF_ROW_PREEMPT, entry, "-- preempted inside --")->site = caller;
  } else if (comes_after_its_call(point->op)) {
    add_row(in, RF_ROW_PREEMPT, point->op == RF_OP_POINT ? point : entry, "-- preempted --");
  } else {
    rf_row *row =
        add_row(in, RF_ROW_PREEMPT, point, "-- preempted before %s --", rf_op_name(point->op));
    note_access(row, point);
    if (acquires(point->op)) row->wanted = point->address;
  }
}

static void read_decision(reader *in, const rf_trace_entry *entry) {
  if (entry->detail == RF_DECIDE_PREEMPT) read_preemption(in, entry);
  if (entry->detail == RF_DECIDE_PREEMPT || entry->detail == RF_DECIDE_SWITCH) {
    in->running = entry->other;
  } else {
    const char *what = entry->detail == RF_DECIDE_TIMER ? "timer fires" : "spurious wakeup";
    rf_row *row = add_row(in, RF_ROW_DISTURB, entry, "-- %s --", what);
    row->thread = entry->other;
    const rf_trace_entry *wait = in->points[entry->other];
    if (wait != NULL) row->site = rf_place_of_step(in->symbols, wait);
  }
}

static void read_choice(reader *in, const rf_trace_entry *entry) {
  if (entry->address == 0 || entry->op >= RF_CHOICE_KINDS) return;
  const rf_choice_traits *kind = &rf_choice_kinds[entry->op];
  if (kind->is_weak_memory) {
    add_row(in, RF_ROW_FAULT, entry, "-- %s --", kind->words);
    return;
  }
  if (!kind->is_fault) {
    add_row(in, RF_ROW_CALL, entry, "%s", kind->words);
    return;
  }
  rf_place stack[6] = {0};
  size_t depth = rf_stack_of_step(in->symbols, entry, stack, RF_COUNT(stack));
  const char *text = entry->text[0] != '\0' ? entry->text : kind->words;
  add_row(in, RF_ROW_FAULT, entry, "-- %s --", text)->site = stack[0];
  for (size_t i = 1; i < depth; i++)
    add_row(in, RF_ROW_CALLER, entry, "   called from")->site = stack[i];
}

// What a stale load saw or missed, at the place of the store that wrote it.
static void read_witness(reader *in, const rf_trace_entry *entry) {
  if (entry->index == 0 || entry->index > in->log->trace_count) {
    add_row(in, RF_ROW_CALLER, entry, "   %s", entry->text)->site = (rf_place){0};
    return;
  }
  const rf_trace_entry *store = &in->log->trace[entry->index - 1];
  add_row(in, RF_ROW_CALLER, entry, "   %s from %s", entry->text, name_of(in, store->thread))
      ->site = rf_place_of_step(in->symbols, store);
  for (size_t i = in->timeline->row_count; i-- > 0;) {
    rf_row *row = &in->timeline->rows[i];
    if (row->entry_number != entry->index) continue;
    row->is_cited = true;
    return;
  }
}

static void read_event(reader *in, const rf_trace_entry *entry) {
  rf_row *row = add_row(in, RF_ROW_EVENT, entry, "%s", entry->text);
  if (entry->about[0] == '\0') return;
  snprintf(row->about, sizeof row->about, "%s %u", entry->about, entry->index);
  make_printable(row->about);
}

static void read_entry(reader *in, const rf_trace_entry *entry) {
  if (entry->kind == RF_TRACE_DECISION) read_decision(in, entry);
  if (entry->kind == RF_TRACE_DECISION || entry->kind == RF_TRACE_IDLE) return;
  if (entry->kind == RF_TRACE_STUCK || entry->kind == RF_TRACE_START) return;
  in->running = thread_of(entry);
  pay_call(in, in->running, entry->step, entry->time_ns);
  if (entry->kind == RF_TRACE_POINT) read_point(in, entry);
  if (entry->kind == RF_TRACE_CHOICE) read_choice(in, entry);
  if (entry->kind == RF_TRACE_WITNESS) read_witness(in, entry);
  if (entry->kind == RF_TRACE_EVENT) read_event(in, entry);
  if (entry->kind == RF_TRACE_ACQUIRE) {
    add_row(in, RF_ROW_LOCK, entry, entry->op == RF_OP_BLOCK ? "wakes with lock" : "lock")->lock =
        entry->address;
  }
  if (entry->kind == RF_TRACE_RELEASE && entry->op != RF_OP_WAIT) {
    add_row(in, RF_ROW_UNLOCK, entry, "unlock")->lock = entry->address;
  }
}

static bool is_released(const rf_trace_entry *acquire, const rf_trace_entry *end) {
  for (const rf_trace_entry *later = acquire + 1; later < end; later++) {
    if (later->kind == RF_TRACE_RELEASE && later->address == acquire->address &&
        later->thread == acquire->thread) {
      return true;
    }
  }
  return false;
}

// A thread that has exited may hold a lock too.
static void add_stuck_rows(reader *in, const rf_trace_entry *end) {
  for (const rf_trace_entry *entry = in->log->trace; entry < end; entry++) {
    if (entry->kind == RF_TRACE_ACQUIRE && !in->log->trace_cut && !is_released(entry, end)) {
      add_row(in, RF_ROW_HOLDS, entry, "holds lock")->lock = entry->address;
    } else if (entry->kind == RF_TRACE_STUCK && entry->detail != 0) {
      add_wait(in, RF_ROW_STUCK, entry);
    } else if (entry->kind == RF_TRACE_STUCK) {
      add_row(in, RF_ROW_STUCK, entry, "keeps running");
    }
  }
}

// A finding that a sanitizer made has no entry: the trace just ends.
static const rf_trace_entry *find_end(const rf_sched_log *log, uint32_t index) {
  const rf_trace_entry *entry = log->trace;
  while (entry < log->trace + log->trace_count &&
         (entry->kind != RF_TRACE_FINDING || entry->index != index)) {
    entry++;
  }
  return entry;
}

static void read_trace(reader *in, const rf_finding *finding, uint32_t index) {
  const rf_sched_log *log = in->log;
  const rf_trace_entry *end = find_end(log, index);
  bool is_stuck = false;
  rf_trace_entry last = {.step = finding->mark.step};
  for (const rf_trace_entry *entry = log->trace; entry < end; entry++) {
    read_entry(in, entry);
    is_stuck |= entry->kind == RF_TRACE_STUCK;
    last.time_ns = entry->time_ns;
  }
  if (is_stuck) {
    add_stuck_rows(in, end);
  } else if (end < log->trace + log->trace_count || (in->timeline->scheduled && !log->trace_cut)) {
    last.thread = end < log->trace + log->trace_count ? end->thread : in->running;
    pay_call(in, thread_of(&last), last.step, last.time_ns);
    add_row(in, RF_ROW_FINDING, &last, "<-- %s", finding->rule);
  }
}

// Each reading moves the clock a little, which is no news.
static void steady_the_clock(rf_timeline *timeline) {
  enum { LEAST_MOVE_NS = 50000 };
  uint64_t before_ns = 0;
  uint64_t shown_ns = 0;
  for (size_t i = 0; i < timeline->row_count; i++) {
    rf_row *row = &timeline->rows[i];
    if (row->time_ns >= before_ns + LEAST_MOVE_NS) shown_ns = row->time_ns;
    before_ns = row->time_ns;
    row->time_ns = shown_ns;
  }
}

// A pool often gives all its threads one name.
static void tell_apart(rf_timeline *timeline, unsigned id) {
  char *name = timeline->names[id];
  for (unsigned earlier = 0; earlier < id; earlier++) {
    if (strcmp(timeline->names[earlier], name) != 0) continue;
    size_t length = strnlen(name, RF_THREAD_NAME_SIZE - sizeof "(1023)");
    snprintf(name + length, RF_THREAD_NAME_SIZE - length, "(%u)", id);
    return;
  }
}

static void name_threads(rf_timeline *timeline, const rf_sched_log *log) {
  for (unsigned id = 0; id < RF_MAX_THREADS; id++) {
    char *name = timeline->names[id];
    if (id < log->thread_count) rf_copy_text(name, RF_THREAD_NAME_SIZE, log->thread_names[id]);
    if (name[0] == '\0') snprintf(name, RF_THREAD_NAME_SIZE, id == 0 ? "main" : "thread-%u", id);
    make_printable(name);
    tell_apart(timeline, id);
  }
}

// Where the last thread to be preempted stood; or with no preemption, the last to do anything.
static const rf_place *site_of_last_turn(const rf_timeline *timeline) {
  if (timeline->rows == NULL) return NULL;
  size_t end = timeline->row_count;
  while (end > 0 && timeline->rows[end - 1].kind != RF_ROW_PREEMPT) end--;
  if (end == 0) end = timeline->row_count;
  for (size_t i = end; i-- > 0;) {
    const rf_row *row = &timeline->rows[i];
    if (row->thread == timeline->rows[end - 1].thread && row->site.line[0] != '\0')
      return &row->site;
  }
  return NULL;
}

static void find_place(rf_timeline *timeline, const rf_place *place) {
  if (timeline->row_count > 0) {
    rf_row *last = &timeline->rows[timeline->row_count - 1];
    if (last->kind == RF_ROW_FINDING) last->site = *place;
  }
  const rf_place *site = place->line[0] != '\0' ? place : site_of_last_turn(timeline);
  if (site == NULL) return;
  bool is_offset = strchr(site->line, ':') == NULL && site->function[0] != '\0';
  RF_SET_TEXT(timeline->place, is_offset ? site->function : site->line);
}

rf_timeline *rf_timeline_make(const rf_symbols *symbols, const rf_record *record,
                              const rf_finding *finding, const rf_place *place) {
  rf_timeline *timeline = rf_allocate(1, sizeof *timeline);
  timeline->scheduled = record->scheduled;
  timeline->is_cut = record->log.trace_cut;
  name_threads(timeline, &record->log);
  reader in = {.timeline = timeline, .log = &record->log, .symbols = symbols};
  read_trace(&in, finding, (uint32_t)(finding - record->findings));
  steady_the_clock(timeline);
  find_place(timeline, place);
  rf_timeline_fold(timeline);
  return timeline;
}

void rf_timeline_free(rf_timeline *timeline) {
  if (timeline == NULL) return;
  free(timeline->rows);
  free(timeline->locks);
  free(timeline);
}
