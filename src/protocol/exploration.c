#include "protocol/exploration.h"

#include <string.h>

void rf_explored_add_draw(rf_explored *explored, const rf_explored_draw *draw) {
  for (rf_explored_draw *known = explored->draws; known < explored->draws + explored->draw_count;
       known++) {
    if (strcmp(known->tried.pattern, draw->tried.pattern) != 0) continue;
    if (draw->tried.low < known->tried.low) known->tried.low = draw->tried.low;
    if (draw->tried.high > known->tried.high) known->tried.high = draw->tried.high;
    if (draw->max > known->max) known->max = draw->max;
    return;
  }
  if (explored->draw_count < RF_MAX_EXPLORED_DRAWS) explored->draws[explored->draw_count++] = *draw;
}

void rf_explored_merge(rf_explored *into, const rf_explored *other) {
  if (other->workers == 0) return;
  if (into->workers == 0 || other->bounds_done < into->bounds_done) {
    into->bounds_done = other->bounds_done;
  }
  into->workers += other->workers;
  if (other->scenarios > into->scenarios) into->scenarios = other->scenarios;
  into->long_runs += other->long_runs;
  into->ops |= other->ops;
  into->ranges_used |= other->ranges_used;
  for (uint32_t i = 0; i < other->draw_count; i++) rf_explored_add_draw(into, &other->draws[i]);
}
