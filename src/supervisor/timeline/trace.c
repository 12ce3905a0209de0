#include "supervisor/timeline/trace.h"

#include "base/memory.h"
#include "supervisor/outcome.h"
#include "supervisor/timeline/sources.h"

static const char *kind_of(const rf_row *row) {
  if (!row->shown) return "folded";
  if (row->kind >= RF_ROW_FINDING) return "bad";
  if (row->kind == RF_ROW_PREEMPT || row->kind == RF_ROW_DISTURB || row->kind == RF_ROW_FAULT)
    return "unfair";
  return row->kind == RF_ROW_EVENT ? "event" : "call";
}

static void set_text(json_t *object, const char *key, const char *text) {
  if (text[0] != '\0') json_object_set_new(object, key, rf_json_text(text));
}

static void set_moment(json_t *object, const rf_timeline *timeline, const rf_row *row) {
  char time[32] = "";
  if (row->kind > RF_ROW_FINDING) {
    set_text(object, "step", "end");
  } else if (timeline->scheduled) {
    json_object_set_new(object, "step", json_sprintf("%u", row->step));
    if (row->time_ns > 0) rf_format_time(row->time_ns, time, sizeof time);
  }
  set_text(object, "time", time);
}

// `indexes` has each place's among `sources`, or null.
static void set_source(json_t *object, const rf_place *site, json_t *sources, json_t *indexes) {
  RF_SCOPED char *key = rf_format("%s %s", site->line, site->function);
  if (json_object_get(indexes, key) == NULL) {
    json_t *index = json_integer((json_int_t)json_array_size(sources));
    json_object_set_new_nocheck(indexes, key, index);
    if (json_array_append_new(sources, rf_source_of(site)) != 0) {
      json_object_set_new_nocheck(indexes, key, json_null());
    }
  }
  json_t *index = json_object_get(indexes, key);
  if (json_is_integer(index)) json_object_set(object, "source", index);
}

static json_t *row_json(const rf_timeline *timeline, const rf_row *row, size_t column) {
  char label[RF_LABEL_SIZE];
  rf_row_label(timeline, row, label);
  json_t *object = json_pack("{s:I,s:s,s:o}", "thread", (json_int_t)column, "kind", kind_of(row),
                             "text", rf_json_text(label));
  set_moment(object, timeline, row);
  set_text(object, "line", row->site.line);
  set_text(object, "function", row->site.function);
  set_text(object, "about", row->about);
  return object;
}

json_t *rf_timeline_json(const rf_timeline *timeline, size_t most_folded) {
  json_t *names = json_array();
  json_t *rows = json_array();
  json_t *sources = json_array();
  json_auto_t *indexes = json_object();
  uint16_t threads[RF_MAX_THREADS];
  size_t columns[RF_MAX_THREADS] = {0};
  for (size_t i = 0, count = rf_timeline_threads(timeline, false, threads); i < count; i++) {
    json_array_append_new(names, rf_json_text(timeline->names[threads[i]]));
    columns[threads[i]] = i;
  }
  for (size_t i = 0; i < timeline->row_count; i++) {
    const rf_row *row = &timeline->rows[i];
    if (!row->shown && i + most_folded < timeline->row_count) continue;
    json_t *object = row_json(timeline, row, columns[row->thread]);
    set_source(object, &row->site, sources, indexes);
    json_array_append_new(rows, object);
  }
  return json_pack("{s:o,s:o,s:o,s:b}", "threads", names, "rows", rows, "sources", sources, "cut",
                   json_array_size(rows) < timeline->row_count);
}
