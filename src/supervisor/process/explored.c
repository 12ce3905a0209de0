#include "supervisor/process/explored.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/process/target.h"

static bool read_number(const char **text, uint32_t *number) {
  size_t digits = strspn(*text, "0123456789");
  if (digits == 0 || digits > 9) return false;
  *number = (uint32_t)strtoul(*text, NULL, 10);
  *text += digits;
  return true;
}

bool rf_bounds_add(rf_bounds *bounds, const char *text) {
  rf_range range = {0};
  size_t length = strcspn(text, "=");
  if (length == 0 || length >= sizeof range.pattern || text[length] != '=') return false;
  rf_copy_text(range.pattern, length + 1, text);
  text += length + 1;
  if (!read_number(&text, &range.high)) return false;
  if (strncmp(text, "..", 2) == 0) {
    text += 2;
    range.low = range.high;
    if (!read_number(&text, &range.high)) return false;
  }
  if (*text != '\0' || range.low > range.high || bounds->range_count == RF_MAX_RANGES) return false;
  bounds->ranges[bounds->range_count++] = range;
  return true;
}

void rf_bounds_add_all(rf_bounds *bounds, const char *text) {
  RF_SCOPED char *words = rf_format("%s", text);
  for (char *rest = words, *word; (word = strsep(&rest, " ")) != NULL;) rf_bounds_add(bounds, word);
}

bool rf_is_exhausted(const rf_outcome *outcome, const rf_bounds *bounds) {
  return outcome->explored.bounds_done > bounds->preemptions && outcome->explored.long_runs == 0 &&
         outcome->unjudged[0] == '\0';
}

// A heading and a list, wrapped under it.
typedef struct {
  const char *heading;
  int column;
} list_printer;

static void print_item(list_printer *list, const char *item) {
  enum { WIDTH = 98, INDENT = 14 };
  int length = (int)strlen(item);
  if (list->column == 0 || list->column + 2 + length > WIDTH) {
    rf_say("%s  %-*s", list->column == 0 ? "" : ",\n", INDENT - 2,
           list->column == 0 ? list->heading : "");
    list->column = INDENT;
  } else {
    rf_say(", ");
    list->column += 2;
  }
  rf_say("%s", item);
  list->column += length;
}

static void end_list(const list_printer *list) {
  if (list->column > 0) rf_say("\n");
}

static json_t *describe_draws(const rf_explored *explored) {
  json_t *draws = json_object();
  list_printer varied = {.heading = "draws"};
  list_printer held = {.heading = "held at 0"};
  const rf_explored_draw *end = explored->draws + explored->draw_count;
  for (const rf_explored_draw *draw = explored->draws; draw < end; draw++) {
    const rf_range *tried = &draw->tried;
    json_object_set_new(draws, tried->pattern,
                        json_pack("{s:I,s:I,s:I}", "low", (json_int_t)tried->low, "high",
                                  (json_int_t)tried->high, "max", (json_int_t)draw->max));
    RF_SCOPED char *item =
        rf_format("%s %u..%u of %u", tried->pattern, tried->low, tried->high, draw->max);
    if (tried->high > 0) print_item(&varied, item);
  }
  end_list(&varied);
  for (const rf_explored_draw *draw = explored->draws; draw < end; draw++) {
    if (draw->tried.high == 0 && draw->max > 0) print_item(&held, draw->tried.pattern);
  }
  end_list(&held);
  return draws;
}

static json_t *describe_points(const rf_explored *explored) {
  json_t *points = json_array();
  list_printer list = {.heading = "points"};
  for (rf_op op = 0; op < RF_OP_COUNT; op++) {
    if ((explored->ops >> op & 1) == 0) continue;
    json_array_append_new(points, json_string(rf_op_name(op)));
    print_item(&list, rf_op_name(op));
  }
  print_item(&list, "and no other code");
  end_list(&list);
  return points;
}

// The number of bounds, from 0 up, that every build has finished with every run branched to its
// end.
static uint32_t count_exhausted_bounds(const rf_explored *explored,
                                       const rf_worker_settings *settings) {
  uint32_t workers = settings->jobs * (uint32_t)__builtin_popcount(settings->sanitizers);
  return explored->workers == workers && explored->long_runs == 0 ? explored->bounds_done : 0;
}

static char *describe_shortfall(const rf_outcome *outcome) {
  const rf_explored *explored = &outcome->explored;
  if (explored->long_runs > 0) {
    return rf_format("%" PRIu64 " run%s too long to branch to the end: make the workload smaller",
                     explored->long_runs, explored->long_runs == 1 ? " was" : "s were");
  }
  const char *cause = outcome->unjudged[0] != '\0'  ? "it could not go on"
                      : outcome->interrupted        ? "it was interrupted"
                      : outcome->stopped_at_finding ? "it stopped at a finding"
                                                    : "the budget ran out";
  return rf_format("%s", cause);
}

// To stop at a finding is a whole answer. Any other shortfall leaves the outcome unjudged.
static void report_shortfall(rf_outcome *outcome) {
  RF_SCOPED char *shortfall = describe_shortfall(outcome);
  rf_say("%s: NOT exhausted: %s.\n", outcome->target, shortfall);
  if (outcome->unjudged[0] == '\0' && !outcome->stopped_at_finding) {
    snprintf(outcome->unjudged, sizeof outcome->unjudged, "not exhausted: %s", shortfall);
  }
}

static void print_exhausted(const rf_outcome *outcome, const rf_bounds *bounds) {
  const rf_explored *explored = &outcome->explored;
  rf_say("%s: exhausted %" PRIu64 " scenario%s with every schedule of up to %u preemption%s%s.\n",
         outcome->target, explored->scenarios, explored->scenarios == 1 ? "" : "s, each",
         explored->bounds_done - 1, rf_plural(explored->bounds_done - 1),
         bounds->reduce ? ", less those that --reduce takes to be equivalent" : "");
}

static json_t *describe_builds(unsigned sanitizers) {
  json_t *names = json_array();
  list_printer list = {.heading = "sanitizers"};
  for (rf_sanitizer each = 0; each < RF_SANITIZER_COUNT; each++) {
    if ((sanitizers >> each & 1) == 0) continue;
    json_array_append_new(names, json_string(rf_sanitizer_name(each)));
    print_item(&list, rf_sanitizer_name(each));
  }
  if ((sanitizers >> RF_THREAD & 1) == 0) print_item(&list, "so data races were not looked for");
  end_list(&list);
  return names;
}

// A misspelt name would leave the draw that was meant at 0, and still say "exhausted".
static rf_exit check_ranges(const rf_explored *explored, const rf_worker_settings *settings) {
  for (uint32_t i = 0; i < settings->typed_ranges && explored->bounds_done > 0; i++) {
    if ((explored->ranges_used >> i & 1) != 0) continue;
    return rf_complain("--draw %s matched no draw of these scenarios",
                       settings->bounds.ranges[i].pattern);
  }
  return RF_EXIT_CLEAN;
}

rf_exit rf_describe_exploration(rf_outcome *outcome, const rf_worker_settings *settings) {
  const rf_bounds *bounds = &settings->bounds;
  rf_explored *explored = &outcome->explored;
  explored->bounds_done = count_exhausted_bounds(explored, settings);
  bool is_exhausted = rf_is_exhausted(outcome, bounds);
  rf_say("\n");
  if (!is_exhausted) report_shortfall(outcome);
  if (explored->bounds_done > 0) print_exhausted(outcome, bounds);
  rf_json_set(&outcome->more, "exhausted", json_boolean(is_exhausted));
  rf_json_set(&outcome->more, "exhausted_preemptions",
              explored->bounds_done > 0 ? json_integer(explored->bounds_done - 1) : json_null());
  rf_json_set(&outcome->more, "scenarios", json_integer((json_int_t)explored->scenarios));
  rf_json_set(&outcome->more, "draws", describe_draws(explored));
  rf_json_set(&outcome->more, "points", describe_points(explored));
  rf_json_set(&outcome->more, "sanitizers", describe_builds(settings->sanitizers));
  rf_json_set(&outcome->more, "reduction", json_boolean(bounds->reduce));
  rf_say("  %-12san early timer or a spurious wakeup counts as one; which waiter wakes is free\n",
         "preemptions");
  return check_ranges(explored, settings);
}
