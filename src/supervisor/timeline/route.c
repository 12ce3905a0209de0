#include "supervisor/timeline/route.h"

#include <string.h>

#include "base/memory.h"
#include "base/util.h"

// One kind of call or choice in one function, and the thread's count of its like at each visit.
typedef struct {
  char function[RF_PLACE_TEXT_SIZE];
  const char *op_name;  // from its table, so that the address tells it from the others
  uint32_t visit_count;
  uint32_t *points;
} stop;

typedef struct {
  stop *stops;
  uint32_t stop_count;
  uint32_t point_count;
} thread_route;

struct rf_route {
  thread_route threads[RF_MAX_THREADS];
  rf_anchor starts[RF_MAX_THREADS];
};

// The function, or for want of symbols the offset, as one word that starts no comment.
static void name_place(const rf_place *place, const char *otherwise,
                       char word[RF_PLACE_TEXT_SIZE]) {
  const char *name = place->function[0] != '\0' ? place->function : place->line;
  rf_copy_text(word, RF_PLACE_TEXT_SIZE, name[0] != '\0' ? name : otherwise);
  for (char *at = word; *at != '\0'; at++) {
    if (*at <= ' ' || *at > '~' || *at == '#') *at = '_';
  }
}

static stop *find_stop(const thread_route *way, const char *op_name, const char *function) {
  for (uint32_t i = way->stop_count; i-- > 0;) {
    stop *each = &way->stops[i];
    if (each->op_name == op_name && strcasecmp(each->function, function) == 0) return each;
  }
  return NULL;
}

static void add_visit(thread_route *way, const char *op_name, uint32_t point,
                      const rf_place *place) {
  stop added = {.op_name = op_name};
  name_place(place, op_name, added.function);
  stop *reached = find_stop(way, op_name, added.function);
  if (reached == NULL) {
    way->stops = rf_grow(way->stops, way->stop_count, sizeof added);
    reached = &way->stops[way->stop_count++];
    *reached = added;
  }
  reached->points = rf_grow(reached->points, reached->visit_count, sizeof *reached->points);
  reached->points[reached->visit_count++] = point;
}

// A thread goes by its own function. Where that is a library's, as for std::thread, it goes by the
// function that created it, which the next entry gives.
static void add_start(rf_route *route, uint16_t id, const rf_place *place) {
  rf_anchor *start = &route->starts[id];
  if (start->visit != 0 || place->line[0] == '\0') return;
  name_place(place, "", start->function);
  for (const rf_anchor *each = route->starts; each <= start; each++) {
    start->visit += strcasecmp(each->function, start->function) == 0;
  }
}

rf_route *rf_route_make(const rf_symbols *symbols, const rf_sched_log *log) {
  rf_route *route = rf_allocate(1, sizeof *route);
  for (const rf_trace_entry *entry = log->trace; entry < log->trace + log->trace_count; entry++) {
    bool is_choice = entry->kind == RF_TRACE_CHOICE && entry->detail != 0;
    if (entry->kind != RF_TRACE_POINT && entry->kind != RF_TRACE_START && !is_choice) continue;
    rf_place place = rf_place_of_step(symbols, entry);
    thread_route *way = &route->threads[entry->thread];
    if (is_choice) {
      add_visit(way, rf_choice_kinds[entry->op].name, entry->index, &place);
    } else if (entry->kind == RF_TRACE_START) {
      add_start(route, entry->other, &place);
    } else {
      add_visit(way, rf_op_name(entry->op), ++way->point_count, &place);
      if (entry->op == RF_OP_CREATE) add_start(route, entry->other, &place);
    }
  }
  return route;
}

void rf_route_free(rf_route *route) {
  for (thread_route *way = route->threads; way < route->threads + RF_MAX_THREADS; way++) {
    for (uint32_t i = 0; i < way->stop_count; i++) free(way->stops[i].points);
    free(way->stops);
  }
  free(route);
}

static int compare_points(const void *one, const void *other) {
  return (*(const uint32_t *)one > *(const uint32_t *)other) -
         (*(const uint32_t *)one < *(const uint32_t *)other);
}

// What the trace left out has no anchor.
static void anchor_decision(const thread_route *way, const rf_decision *decision,
                            rf_anchor *anchor) {
  const char *op_name = rf_decision_op_name(decision);
  for (const stop *each = way->stops; each < way->stops + way->stop_count; each++) {
    if (each->op_name != op_name) continue;
    const uint32_t *visit =
        bsearch(&decision->point, each->points, each->visit_count, sizeof *visit, compare_points);
    if (visit == NULL) continue;
    RF_SET_TEXT(anchor->function, each->function);
    anchor->visit = (uint32_t)(visit - each->points) + 1;
  }
}

void rf_route_anchor(const rf_route *route, rf_case *anchored) {
  anchored->anchors = rf_allocate(anchored->decision_count, sizeof *anchored->anchors);
  anchored->thread_anchors = rf_allocate(RF_MAX_THREADS, sizeof *anchored->thread_anchors);
  for (uint32_t i = 0; i < anchored->decision_count; i++) {
    const rf_decision *decision = &anchored->decisions[i];
    anchor_decision(&route->threads[decision->thread], decision, &anchored->anchors[i]);
    uint32_t named = rf_thread_named(decision);
    anchored->thread_anchors[named] = route->starts[named];
  }
}

uint32_t rf_route_point_at(const rf_route *route, const rf_decision *decision,
                           const rf_anchor *anchor) {
  const stop *reached =
      find_stop(&route->threads[decision->thread], rf_decision_op_name(decision), anchor->function);
  bool was_visited = reached != NULL && anchor->visit - 1 < reached->visit_count;
  return was_visited ? reached->points[anchor->visit - 1] : 0;
}

uint16_t rf_route_thread_at(const rf_route *route, const rf_anchor *anchor) {
  for (unsigned id = 0; id < RF_MAX_THREADS && anchor->visit != 0; id++) {
    const rf_anchor *start = &route->starts[id];
    if (start->visit == anchor->visit && strcasecmp(start->function, anchor->function) == 0) {
      return (uint16_t)id;
    }
  }
  return RF_NO_THREAD;
}
