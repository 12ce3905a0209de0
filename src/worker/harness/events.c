// Events: hashed always, and written out when the run is traced or on free-running threads.
#include "base/random.h"
#include "base/util.h"
#include "worker/harness/format.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/sched/trace.h"

// Later events are no progress to the watchdog, or a loop that made them would never be stopped.
enum { ENDLESS_EVENTS = 1 << 20 };

rf_trace_entry *rf_trace_here(rf_trace_kind kind) {
  if (rf_sched_active()) return rf_sched_trace(kind);
  if (rf_share->record.scheduled) return NULL;
  return rf_trace_append(&rf_share->record.log, kind, rf_current_thread());
}

static void add_event(const char *about, uint32_t index, const char *text) {
  rf_record *record = &rf_share->record;
  uint64_t place = (uint64_t)record->log.steps << 16 | rf_current_thread();
  record->hash = rf_hash_number(rf_hash_text(record->hash, text), place);
  if (++record->event_count == rf_share->job.checkpoint_event) {
    record->checkpoint = rf_record_mark(record);
  }
  if (record->event_count < ENDLESS_EVENTS) rf_share->tally.progress++;
  rf_trace_entry *entry = rf_trace_here(RF_TRACE_EVENT);
  if (entry == NULL) return;
  entry->index = index;
  RF_SET_TEXT(entry->about, about);
  RF_SET_TEXT(entry->text, text);
}

// On free-running threads there are no steps to count, and the watchdog takes events for progress.
static void end_if_endless(void) {
  enum { MAX_FREE_EVENTS = 250000 };
  if (rf_share->record.event_count < MAX_FREE_EVENTS || rf_end_worker == NULL) return;
  rf_fail("livelock", "No end after %d events.", MAX_FREE_EVENTS);
  rf_share->record.state = RF_RECORD_ENDED;
  rf_end_worker();
}

static void note(const char *about, uint32_t index, const char *format, va_list arguments) {
  char text[sizeof((rf_trace_entry *)NULL)->text];
  rf_quick_format(text, sizeof text, format, arguments);
  if (rf_sched_active()) {
    rf_sched_note_progress();
    add_event(about, index, text);
  } else {
    rf_observe_begin();
    add_event(about, index, text);
    end_if_endless();
    rf_observe_end();
  }
}

void rf_event(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  note("", 0, format, arguments);
  va_end(arguments);
}

void rf_event_about(const char *kind, uint32_t index, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  note(kind, index, format, arguments);
  va_end(arguments);
}
