// Which rows tell the story: the events, each preemption with the critical section before it, and
// whoever took that lock in the meantime.
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/timeline/timeline.h"

enum {
  MOST_UNFAIR = 5,  // the last ones, of a schedule that is not shrunk
  MOST_INTRUDERS = 2,
  FIRST_EVENTS = 4,
  EVENTS_NEAR_UNFAIR = 3,
  LAST_EVENTS = 32,
  FEW_EVENTS = 3,  // below this, the calls must tell the story
  LAST_CALLS = 12,
  LONE_ROWS = 24,
  REPEAT_ROWS = 200,
};

static bool is_unfair(const rf_row *row) {
  return row->kind == RF_ROW_PREEMPT || row->kind == RF_ROW_DISTURB;
}

static bool is_call(const rf_row *row) {
  return row->kind == RF_ROW_LOCK || row->kind == RF_ROW_UNLOCK || row->kind == RF_ROW_WAIT ||
         row->kind == RF_ROW_CALL;
}

// Shows up to `count` events, going from row `from` in the direction given by `stride`.
static size_t show_events(rf_timeline *timeline, size_t from, int stride, size_t count) {
  size_t shown = 0;
  for (size_t i = from; i < timeline->row_count && shown < count; i += (size_t)stride) {
    if (timeline->rows[i].kind != RF_ROW_EVENT) continue;
    timeline->rows[i].shown = true;
    shown++;
  }
  return shown;
}

// Shows the thread's last call before row `end`, and if that is an unlock, its lock too. Gives the
// lock that the call was about, or 0.
static uintptr_t show_last_section(rf_timeline *timeline, size_t end) {
  uintptr_t unlocked = 0;
  for (size_t i = end; i-- > 0;) {
    rf_row *row = &timeline->rows[i];
    if (row->thread != timeline->rows[end].thread || !is_call(row)) continue;
    if (unlocked != 0 && (row->kind != RF_ROW_LOCK || row->lock != unlocked)) continue;
    row->shown = true;
    if (row->kind != RF_ROW_UNLOCK) return row->lock;
    unlocked = row->lock;
  }
  return unlocked;
}

// The lock that the thread of row `from` takes as it goes on, or 0.
static uintptr_t next_lock(const rf_timeline *timeline, size_t from) {
  for (size_t i = from + 1; i < timeline->row_count; i++) {
    const rf_row *row = &timeline->rows[i];
    if (row->thread == timeline->rows[from].thread) return row->kind == RF_ROW_LOCK ? row->lock : 0;
  }
  return 0;
}

// From a preemption until the thread runs again.
static void show_window(rf_timeline *timeline, size_t preemption) {
  uintptr_t lock = show_last_section(timeline, preemption);
  if (lock == 0) lock = next_lock(timeline, preemption);
  const rf_row *intruder = NULL;
  unsigned intruders = 0;
  for (size_t i = preemption + 1; i < timeline->row_count; i++) {
    rf_row *row = &timeline->rows[i];
    if (row->thread == timeline->rows[preemption].thread) {
      row->shown = true;
      return;
    }
    bool is_contested = row->lock == lock || row->lock == timeline->rows[preemption].wanted;
    bool wants_it = row->lock != 0 && is_contested && row->kind != RF_ROW_UNLOCK;
    if (!wants_it || intruders == MOST_INTRUDERS) continue;
    if (intruder != NULL && strcmp(intruder->site.line, row->site.line) == 0) continue;
    row->shown = true;
    intruder = row;
    intruders++;
  }
}

// The thread's last access to the word that it was about to use, and the last access of another's
// that races with those, however much lies between them.
static void show_race(rf_timeline *timeline, size_t preemption) {
  const rf_row *stopped = &timeline->rows[preemption];
  if (stopped->word == 0) return;
  for (size_t i = preemption; i-- > 0;) {
    rf_row *row = &timeline->rows[i];
    if (row->thread != stopped->thread || row->word != stopped->word || !is_call(row)) continue;
    row->shown = true;
    break;
  }
  rf_row *racer = NULL;
  for (rf_row *row = &timeline->rows[preemption + 1];
       row < timeline->rows + timeline->row_count && row->thread != stopped->thread; row++) {
    if (row->word != stopped->word || !is_call(row)) continue;
    if (row->writes || (stopped->writes && (racer == NULL || !racer->writes))) racer = row;
  }
  if (racer != NULL) racer->shown = true;
}

static void show_unfair(rf_timeline *timeline) {
  unsigned shown = 0;
  for (size_t i = timeline->row_count; i-- > 0 && shown < MOST_UNFAIR;) {
    if (!is_unfair(&timeline->rows[i])) continue;
    timeline->rows[i].shown = true;
    shown++;
    if (timeline->rows[i].kind == RF_ROW_PREEMPT) show_window(timeline, i);
    show_race(timeline, i);
    show_events(timeline, i, -1, EVENTS_NEAR_UNFAIR);
    show_events(timeline, i, 1, EVENTS_NEAR_UNFAIR);
  }
}

static bool repeats_shown_row(const rf_timeline *timeline, size_t at) {
  const rf_row *row = &timeline->rows[at];
  for (size_t i = at + 1; i < timeline->row_count && i < at + REPEAT_ROWS; i++) {
    const rf_row *later = &timeline->rows[i];
    if (later->thread == row->thread && later->kind == row->kind && later->shown &&
        strcmp(later->site.line, row->site.line) == 0) {
      return true;
    }
  }
  return false;
}

// What one thread does long after the others have stopped, such as its exit handlers, is no race.
static bool ends_alone(const rf_timeline *timeline) {
  const rf_row *last = &timeline->rows[timeline->row_count - 1];
  const rf_row *first = last;
  while (first > timeline->rows && first[-1].thread == last->thread) first--;
  return last->kind == RF_ROW_FINDING && first > timeline->rows && last - first > LONE_ROWS;
}

// A loop is shown once round.
static void show_last_calls(rf_timeline *timeline) {
  unsigned met = ends_alone(timeline) ? LAST_CALLS - 1 : 0;
  for (size_t i = timeline->row_count; i-- > 0 && met < LAST_CALLS;) {
    if (!is_call(&timeline->rows[i])) continue;
    met++;
    if (!repeats_shown_row(timeline, i)) timeline->rows[i].shown = true;
  }
}

static size_t lock_number(const rf_timeline *timeline, uintptr_t lock) {
  size_t number = 0;
  while (number < timeline->lock_count && timeline->locks[number] != lock) number++;
  return number;
}

static void name_locks(rf_timeline *timeline, bool shown) {
  for (const rf_row *row = timeline->rows; row < timeline->rows + timeline->row_count; row++) {
    if (row->shown != shown || row->lock == 0) continue;
    if (lock_number(timeline, row->lock) < timeline->lock_count) continue;
    timeline->locks = rf_grow(timeline->locks, timeline->lock_count, sizeof *timeline->locks);
    timeline->locks[timeline->lock_count++] = row->lock;
  }
}

void rf_timeline_fold(rf_timeline *timeline) {
  if (timeline->row_count == 0) return;
  size_t last = timeline->row_count - 1;
  for (rf_row *row = timeline->rows; row <= &timeline->rows[last]; row++) {
    row->shown = row->kind >= RF_ROW_FAULT || row->is_cited;
  }
  show_events(timeline, 0, 1, FIRST_EVENTS);
  if (show_events(timeline, last, -1, LAST_EVENTS) < FEW_EVENTS) {
    show_last_calls(timeline);
  }
  show_unfair(timeline);
  name_locks(timeline, true);
  name_locks(timeline, false);
}

void rf_row_label(const rf_timeline *timeline, const rf_row *row, char label[RF_LABEL_SIZE]) {
  size_t number = lock_number(timeline, row->lock);
  if (row->lock == 0) {
    snprintf(label, RF_LABEL_SIZE, "%s", row->text);
  } else if (number < 26) {
    snprintf(label, RF_LABEL_SIZE, "%s %c", row->text, (char)('A' + number));
  } else {
    snprintf(label, RF_LABEL_SIZE, "%s %c%zu", row->text, (char)('A' + number % 26), number / 26);
  }
}

void rf_format_time(uint64_t time_ns, char *text, size_t size) {
  if (time_ns >= 1000000000) {
    snprintf(text, size, "%.9g s", round((double)time_ns / 1e6) / 1e3);
  } else {
    snprintf(text, size, "%.4g ms", round((double)time_ns / 1e5) / 10);
  }
}

size_t rf_timeline_threads(const rf_timeline *timeline, bool shown_only,
                           uint16_t threads[RF_MAX_THREADS]) {
  bool has_row[RF_MAX_THREADS] = {false};
  for (size_t i = 0; i < timeline->row_count; i++) {
    has_row[timeline->rows[i].thread] |= timeline->rows[i].shown || !shown_only;
  }
  size_t count = 0;
  for (unsigned id = 0; id < RF_MAX_THREADS; id++) {
    if (has_row[id]) threads[count++] = (uint16_t)id;
  }
  return count;
}
