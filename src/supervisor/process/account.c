// What a worker's trace and output tell a reader of a finding.
#include <string.h>

#include "base/memory.h"
#include "supervisor/outcome.h"
#include "supervisor/process/diagnose.h"
#include "supervisor/process/testimony.h"

enum { MAX_REPORT_LINES = 60, MOST_SEEN = 200 };

// The sanitizer's report up to its summary, for the caller to free; or NULL. The symbolizer's
// warnings about a library's debug information would crowd out the stacks.
static char *cut_report(const char *output) {
  const char *line = rf_find_report(output);
  char *report = NULL;
  for (int lines = 0; line != NULL && *line != '\0' && lines < MAX_REPORT_LINES;) {
    size_t length = strcspn(line, "\n");
    length += line[length] == '\n';
    if (lines == 0 || strncmp(line, "warning: ", 9) != 0) {
      rf_append(&report, "%.*s", (int)length, line);
      lines++;
    }
    line = strncmp(line, "SUMMARY: ", 9) != 0 ? line + length : NULL;
  }
  return report;
}

// What a whole program printed, and then any sanitizer's report.
static void add_output(const char *output, char **report) {
  if (output == NULL) return;
  bool has_own_report = *report != NULL && strstr(*report, "Sanitizer") != NULL;
  size_t length = has_own_report ? (size_t)(rf_find_report(output) - output) : strlen(output);
  // Sanitizers rule a line above a report.
  if (has_own_report && length >= 2 && output[length - 2] == '=') length--;
  while (has_own_report && length > 0 && output[length - 1] == '=') length--;
  RF_SCOPED char *before = rf_format("%.*s", (int)length, output);
  char *tail = rf_output_tail(before);
  if (tail == NULL) return;
  if (has_own_report) rf_append(&tail, "%s", *report);
  free(*report);
  *report = tail;
}

static void add_delay(const rf_delay *delay, rf_account *account) {
  const char *thread = account->timeline->names[delay->thread];
  char time[32];
  rf_format_time(delay->held_ns, time, sizeof time);
  account->note = rf_format("A timer fired while %s was held up for %s, though it could have run.",
                            thread, time);
  rf_json_set(&account->facts, "delay",
              json_pack("{s:o,s:f}", "thread", rf_json_text(thread), "seconds",
                        (double)delay->held_ns / 1e9));
}

static void add_faults(rf_account *account) {
  const rf_timeline *timeline = account->timeline;
  json_t *faults = json_array();
  json_t *stack = NULL;
  for (const rf_row *row = timeline->rows; row < timeline->rows + timeline->row_count; row++) {
    if (row->kind == RF_ROW_FAULT) {
      size_t dashes = strlen("-- ");
      stack = json_array();
      json_array_append_new(faults, json_pack("{s:s%,s:o}", "what", row->text + dashes,
                                              strlen(row->text) - 2 * dashes, "stack", stack));
    }
    if (row->kind == RF_ROW_FAULT || row->kind == RF_ROW_CALLER)
      json_array_append_new(stack, rf_json_text(row->site.line));
  }
  if (stack != NULL) rf_json_set(&account->facts, "faults", json_incref(faults));
  json_decref(faults);
}

static void keep_seen(rf_case *found, const rf_sched_log *log, const rf_finding *finding) {
  uint32_t events = 0;
  for (const rf_trace_entry *entry = log->trace; entry < log->trace + log->trace_count; entry++) {
    if (entry->kind != RF_TRACE_EVENT || ++events > finding->mark.event_count) continue;
    if (events + MOST_SEEN <= finding->mark.event_count) continue;
    bool is_named = entry->thread < RF_MAX_THREADS && log->thread_names[entry->thread][0] != '\0';
    RF_SCOPED char *text = is_named
                               ? rf_format("%s: %s", log->thread_names[entry->thread], entry->text)
                               : rf_format("thread-%u: %s", entry->thread, entry->text);
    rf_case_add_seen(found, text);
  }
}

void rf_add_account(const rf_child *child, const rf_finding *finding, rf_witness *witness) {
  const rf_shared *shared = child->shared;
  const rf_symbols symbols = rf_symbols_of(child);
  rf_account *account = &witness->account;
  account->timeline = rf_timeline_make(&symbols, &shared->record, finding, &witness->found.place);
  if (finding->mark.delay.held_ns > 0) add_delay(&finding->mark.delay, account);
  add_faults(account);
  account->report = cut_report(child->output);
  if (account->report != NULL)
    rf_json_set(&account->facts, "report", rf_json_text(account->report));
  if (shared->program.is_program) add_output(child->output, &account->report);
  account->files = rf_unpack_left_files(child->left_file);
  if (!shared->record.scheduled) keep_seen(&witness->found, &shared->record.log, finding);
}
