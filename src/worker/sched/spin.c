// Telling a spin wait from work. A thread spins if it goes round the same reads again and again and
// changes nothing. Each further lap is then a yield, so that no strategy lets it starve the others.
#include "worker/sched/core.h"

enum { LAPS_BEFORE_YIELDING = 3 };

bool rf_heeds_yield(rf_thread *self) {
  if (RF_IS_STARTING || self->ignored_yields == rf_sched.config.yields_to_ignore()) return true;
  self->ignored_yields++;
  return false;
}

// Brent's way to find a cycle of any length: the start of a lap moves on after ever longer
// stretches.
static void restart_lap(rf_spin *spin, const void *address, const void *site) {
  *spin = (rf_spin){.address = address, .site = site, .stretch = 2 * spin->stretch + 1};
}

static bool ends_idle_lap(rf_spin *spin, const void *address, const void *site) {
  if (address != spin->address || site != spin->site) {
    spin->lap_hash = (spin->lap_hash ^ (uintptr_t)address) * 0x100000001b3U + 1;
    if (++spin->reads > spin->stretch) restart_lap(spin, address, site);
    return false;
  }
  bool same = spin->lap_hash == spin->last_lap_hash;
  if (!same) rf_note_work();
  spin->laps = same ? spin->laps + 1 : 0;
  spin->last_lap_hash = spin->lap_hash;
  spin->lap_hash = spin->reads = 0;
  return spin->laps >= LAPS_BEFORE_YIELDING;
}

void rf_step_to_look(rf_thread *self, rf_op op, const void *address, const void *site) {
  bool yields = ends_idle_lap(&self->spin, address, site);
  if (self->spin.laps >= LAPS_BEFORE_YIELDING && !rf_heeds_yield(self)) return;
  rf_step(self, yields ? RF_OP_YIELD : op, address, site);
}
