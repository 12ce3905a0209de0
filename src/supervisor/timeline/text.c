// A timeline as text. A row belongs to one thread, so it may run on across the columns to its
// right.
#include <string.h>
#include <sys/param.h>

#include "supervisor/timeline/timeline.h"

enum { WIDTH = 100, MARGIN = 2, WIDEST_COLUMN = 32, LABEL_WIDTH = 9 };

typedef enum { PLAIN, DIM, BOLD, YELLOW, RED } colour;

typedef struct {
  const rf_timeline *timeline;
  FILE *file;
  bool coloured;
  uint16_t threads[RF_MAX_THREADS];
  size_t thread_count;
  int step_width, time_width, name_width;  // each 0 if there is no such column
  int column_width;                        // 0 if threads are too many, and rows name them instead
  uint64_t time_ns;
} printer;

static int length_of(const char *text) {
  return (int)strlen(text);
}

static void put(const printer *out, colour paint, int width, const char *text) {
  static const char *const codes[] = {
      [DIM] = "\033[2m", [BOLD] = "\033[1m", [YELLOW] = "\033[33m", [RED] = "\033[1;31m"};
  bool painted = out->coloured && paint != PLAIN && text[0] != '\0';
  fprintf(out->file, "%s%*s%s", painted ? codes[paint] : "", width, text, painted ? "\033[0m" : "");
}

static void pad(const printer *out, int width) {
  put(out, PLAIN, width, "");
}

static int column_of(const printer *out, uint16_t thread) {
  int column = 0;
  while (out->threads[column] != thread) column++;
  return column;
}

static int gutter_width(const printer *out) {
  return MARGIN + (out->step_width > 0 ? out->step_width + 2 : 0) +
         (out->time_width > 0 ? out->time_width + 2 : 0);
}

static bool is_verdict(const rf_row *row) {
  return row->kind == RF_ROW_HOLDS || row->kind == RF_ROW_STUCK;
}

static int row_width(const rf_timeline *timeline, const rf_row *row) {
  char label[RF_LABEL_SIZE];
  rf_row_label(timeline, row, label);
  if (row->site.line[0] == '\0') return length_of(label);
  return MAX(LABEL_WIDTH, length_of(label) + 1) + 1 + length_of(row->site.line) + 1 +
         length_of(row->site.function);
}

static void measure_gutter(printer *out) {
  const rf_timeline *timeline = out->timeline;
  char text[32];
  for (const rf_row *row = timeline->rows; row < timeline->rows + timeline->row_count; row++) {
    if (!row->shown || is_verdict(row) || !timeline->scheduled) continue;
    int digits = snprintf(text, sizeof text, "%u", row->step);
    out->step_width = MAX(length_of("step"), digits);
    rf_format_time(row->time_ns, text, sizeof text);
    int width = MAX(length_of(text), length_of("time"));
    if (row->time_ns > 0) out->time_width = MAX(out->time_width, width);
  }
}

// The widest columns that keep every row inside the page, with its function's name or without.
static int widest_column(const printer *out, bool with_functions) {
  const rf_timeline *timeline = out->timeline;
  int width = WIDEST_COLUMN;
  int gaps = (int)out->thread_count - 1;
  int header_room = WIDTH - gutter_width(out) - length_of(timeline->names[out->threads[gaps]]);
  if (gaps > 0 && header_room / gaps < width) width = header_room / gaps;
  for (const rf_row *row = timeline->rows; row < timeline->rows + timeline->row_count; row++) {
    int column = row->shown && !is_verdict(row) ? column_of(out, row->thread) : 0;
    if (column == 0) continue;
    int room = WIDTH - gutter_width(out) - row_width(timeline, row);
    if (!with_functions && row->site.line[0] != '\0') room += 1 + length_of(row->site.function);
    if (room / column < width) width = room / column;
  }
  return width;
}

static void measure_columns(printer *out) {
  for (size_t i = 0; i < out->thread_count; i++) {
    out->name_width = MAX(out->name_width, length_of(out->timeline->names[out->threads[i]]));
  }
  out->column_width = MAX(widest_column(out, true), out->name_width + 1);
  if (out->column_width > widest_column(out, false)) out->column_width = 0;
}

static void print_gutter(const printer *out, const char *step, const char *time) {
  pad(out, MARGIN);
  if (out->step_width > 0) put(out, DIM, out->step_width, step);
  if (out->step_width > 0) pad(out, 2);
  if (out->time_width > 0) put(out, DIM, out->time_width, time);
  if (out->time_width > 0) pad(out, 2);
}

static void print_header(const printer *out) {
  print_gutter(out, "step", "time");
  for (size_t i = 0; i < out->thread_count && out->column_width > 0; i++) {
    put(out, BOLD, i + 1 < out->thread_count ? -out->column_width : 0,
        out->timeline->names[out->threads[i]]);
  }
  if (out->column_width == 0) put(out, BOLD, 0, "thread");
  fputc('\n', out->file);
}

// Gives the position that it has come to.
static int move_to_thread(const printer *out, uint16_t thread) {
  if (out->column_width == 0) {
    put(out, BOLD, -(out->name_width + 2), out->timeline->names[thread]);
    return gutter_width(out) + out->name_width + 2;
  }
  int column = column_of(out, thread);
  for (int i = 0; i < column; i++) {
    put(out, DIM, -out->column_width, out->thread_count > 2 ? "|" : "");
  }
  return gutter_width(out) + column * out->column_width;
}

static colour colour_of(const rf_row *row) {
  if (row->kind == RF_ROW_FINDING) return RED;
  if (row->kind == RF_ROW_FAULT) return YELLOW;
  return row->kind == RF_ROW_PREEMPT || row->kind == RF_ROW_DISTURB ? YELLOW : PLAIN;
}

// When the page is too narrow, a function's name goes before a line does, but after an offset.
static void print_cell(const printer *out, const rf_row *row, int position) {
  char label[RF_LABEL_SIZE];
  rf_row_label(out->timeline, row, label);
  put(out, colour_of(row), 0, label);
  if (row->site.line[0] == '\0') return;
  pad(out, MAX(LABEL_WIDTH - length_of(label), 1) + 1);
  bool has_name = row->site.function[0] != '\0';
  bool fits = position + row_width(out->timeline, row) <= WIDTH;
  put(out, DIM, 0,
      has_name && !fits && strchr(row->site.line, ':') == NULL ? row->site.function
                                                               : row->site.line);
  if (!has_name || !fits) return;
  pad(out, 1);
  put(out, DIM, 0, row->site.function);
}

static void print_row(printer *out, const rf_row *row) {
  char step[16];
  char time[32] = "";
  snprintf(step, sizeof step, "%u", row->step);
  if (row->time_ns != out->time_ns) rf_format_time(row->time_ns, time, sizeof time);
  out->time_ns = row->time_ns;
  print_gutter(out, step, time);
  print_cell(out, row, move_to_thread(out, row->thread));
  fputc('\n', out->file);
}

// Folded calls show as gaps between the steps. Folded events and preemptions are counted.
static void print_fold(const printer *out, size_t events, size_t preemptions) {
  if (events + preemptions == 0) return;
  char text[80] = "...";
  size_t used = strlen(text);
  if (events > 0) {
    used += (size_t)snprintf(text + used, sizeof text - used, " %zu event%s%s", events,
                             events > 1 ? "s" : "", preemptions > 0 ? "," : "");
  }
  if (preemptions > 0) {
    snprintf(text + used, sizeof text - used, " %zu preemption%s", preemptions,
             preemptions > 1 ? "s" : "");
  }
  print_gutter(out, "", "");
  put(out, DIM, 0, text);
  fputc('\n', out->file);
}

static void print_rows(printer *out) {
  const rf_timeline *timeline = out->timeline;
  size_t events = 0;
  size_t preemptions = 0;
  for (const rf_row *row = timeline->rows; row < timeline->rows + timeline->row_count; row++) {
    if (!row->shown) {
      events += row->kind == RF_ROW_EVENT;
      preemptions += row->kind == RF_ROW_PREEMPT || row->kind == RF_ROW_DISTURB;
    } else if (!is_verdict(row)) {
      print_fold(out, events, preemptions);
      events = preemptions = 0;
      print_row(out, row);
    }
  }
  if (!timeline->is_cut) return;
  print_gutter(out, "", "");
  put(out, DIM, 0, "... and more than a trace can hold\n");
}

// Who holds what, and who waits where.
static void print_verdict(const printer *out) {
  const rf_timeline *timeline = out->timeline;
  const char *opening = "\n  In the end:\n";
  for (size_t i = 0; i < out->thread_count; i++) {
    const char *name = timeline->names[out->threads[i]];
    for (const rf_row *row = timeline->rows; row < timeline->rows + timeline->row_count; row++) {
      if (!is_verdict(row) || row->thread != out->threads[i]) continue;
      fprintf(out->file, "%s    ", opening);
      put(out, BOLD, -(out->name_width + 2), name);
      print_cell(out, row, out->name_width + 6);
      fputc('\n', out->file);
      opening = name = "";
    }
  }
}

void rf_timeline_print(const rf_timeline *timeline, bool coloured, FILE *file) {
  printer out = {.timeline = timeline, .file = file, .coloured = coloured};
  out.thread_count = rf_timeline_threads(timeline, true, out.threads);
  if (out.thread_count == 0) return;
  measure_gutter(&out);
  measure_columns(&out);
  print_header(&out);
  print_rows(&out);
  print_verdict(&out);
}
