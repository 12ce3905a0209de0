#include "supervisor/growth.h"

#include <math.h>

static const double spacing = 1.25, least_gap_s = 0.02;

bool rf_growth_is_due(const rf_outcome *outcome, double seconds) {
  const json_t *last = json_array_get(outcome->growth, json_array_size(outcome->growth) - 1);
  return seconds >= json_number_value(json_array_get(last, 0)) * spacing + least_gap_s;
}

void rf_growth_add(rf_outcome *outcome, double seconds, const rf_sketch *seen) {
  if (outcome->growth == NULL) outcome->growth = json_array();
  json_array_append_new(outcome->growth, json_pack("[f,I]", round(seconds * 1e3) / 1e3,
                                                   (json_int_t)rf_sketch_count(seen)));
}
