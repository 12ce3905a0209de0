#include "supervisor/report/curve.h"

#include <math.h>

#include "base/memory.h"
#include "supervisor/markup.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/wording.h"
#include "supervisor/search/journal.h"

static const double most_points = 60, dry_repeats = 20, least_dry_runs = 50, dry_gain = 0.01,
                    longest_s = 1e9;

typedef struct {
  double seconds, count;
} point;

typedef struct {
  point *points;  // neither of whose parts ever falls
  size_t length;
  rf_sketch seen;
  bool has_samples;
} curve;

static point last_of(const curve *line) {
  return line->points[line->length - 1];
}

static void extend(curve *line, point next) {
  point last = line->length > 0 ? last_of(line) : next;
  line->points = rf_grow(line->points, line->length, sizeof next);
  line->points[line->length++] =
      (point){fmax(next.seconds, last.seconds), fmax(next.count, last.count)};
}

static point point_of(const json_t *pair) {
  return (point){json_number_value(json_array_get(pair, 0)),
                 json_number_value(json_array_get(pair, 1))};
}

// Searches meet many of the same interleavings, so the count at the end of each comes of merging
// sketches. In between, what it added is taken to have come as its own count did.
static void add_search(curve *line, const json_t *search) {
  rf_sketch own;
  if (!rf_journal_read_sketch(rf_field_text(search, "sketch"), &own)) return;
  rf_sketch_merge(&line->seen, &own);
  point start = last_of(line);
  double own_count = fmax(1, (double)rf_sketch_count(&own));
  double added = (double)rf_sketch_count(&line->seen) - start.count;
  double seconds = fmin(json_number_value(json_object_get(search, "seconds")), longest_s);
  RF_EACH(pair, search, "growth") {
    point sample = point_of(pair);
    if (sample.seconds >= seconds) break;
    line->has_samples = true;
    extend(line, (point){start.seconds + sample.seconds,
                         start.count + added * fmin(1, fmax(0, sample.count) / own_count)});
  }
  extend(line, (point){start.seconds + seconds, start.count + added});
}

static void add_searches(curve *line, const json_t *target, bool of_stress) {
  RF_EACH(search, target, "searches") {
    if (rf_field_is(search, "command", "stress") == of_stress) add_search(line, search);
  }
}

static double count_at(const curve *line, double seconds) {
  for (const point *after = line->points + 1; after < line->points + line->length; after++) {
    const point *before = after - 1;
    if (after->seconds <= seconds) continue;
    double part = (seconds - before->seconds) / (after->seconds - before->seconds);
    return before->count + part * (after->count - before->count);
  }
  return last_of(line).count;
}

static json_t *thinned(const curve *line, double most) {
  json_t *pairs = json_array();
  double due_s = 0;
  for (const point *each = line->points; each < line->points + line->length; each++) {
    if (each > line->points + 1 && each < line->points + line->length - 1 &&
        each->seconds < due_s) {
      continue;
    }
    due_s = each->seconds + last_of(line).seconds / most_points;
    json_array_append_new(pairs, json_pack("[f,I]", round(each->seconds * 1e3) / 1e3,
                                           (json_int_t)round(fmin(each->count, most))));
  }
  return pairs;
}

// Stress comes first: it is slow, and at the end would make any target seem to have run dry.
void rf_trace_curve(json_t *target) {
  curve line = {0};
  extend(&line, (point){0});
  add_searches(&line, target, true);
  double stress_s = last_of(&line).seconds;
  add_searches(&line, target, false);
  point end = last_of(&line);
  double runs = (double)rf_field_count(target, "runs");
  double count = fmin(fmin(end.count, runs), 1e18);
  rf_field_add(target, "interleavings", (long long)count);
  if (count > 0) {
    double halfway_s = end.seconds > stress_s ? (stress_s + end.seconds) / 2 : end.seconds / 2;
    bool is_level = count_at(&line, halfway_s) >= (1 - dry_gain) * end.count && runs >= 2 * count;
    bool is_dry = is_level || (!line.has_samples && runs >= dry_repeats * count);
    json_object_set_new(target, "dry", json_boolean(is_dry && runs >= least_dry_runs));
    json_object_set_new(target, "growth", thinned(&line, count));
  }
  free(line.points);
}

static char *time_text(double seconds) {
  if (seconds >= 2 * 3600) return rf_format("%.1f h", seconds / 3600);
  if (seconds >= 120) return rf_format("%.0f min", seconds / 60);
  return rf_format("%.*f s", seconds >= 10 ? 0 : seconds >= 1 ? 1 : 2, seconds);
}

void rf_write_plot(const json_t *target, FILE *file) {
  const double width = 160, top = 15, bottom = 58;
  const json_t *pairs = json_object_get(target, "growth");
  if (json_array_size(pairs) == 0) return;
  point end = point_of(json_array_get(pairs, json_array_size(pairs) - 1));
  RF_SCOPED char *count = rf_with_commas(rf_field_count(target, "interleavings"));
  RF_SCOPED char *time = time_text(end.seconds);
  rf_write_markup(file,
                  "<svg viewBox=\"0 0 160 72\" role=\"img\" aria-label=\"@ distinct interleavings "
                  "in @\"><path class=\"axes\" d=\"M.5 14V58.5H160\"/><polyline points=\"",
                  count, time);
  RF_EACH(pair, target, "growth") {
    point each = point_of(pair);
    fprintf(file, "%.1f,%.1f ", 1 + (width - 2) * each.seconds / fmax(end.seconds, 1e-3),
            bottom - (bottom - top) * each.count / fmax(end.count, 1));
  }
  rf_write_markup(file,
                  "\"/><text y=\"10\">@ distinct</text><text y=\"70\">0</text>"
                  "<text x=\"160\" y=\"70\" text-anchor=\"end\">@</text></svg>",
                  count, time);
}
