// A hazard pointer is checked after it is published, but not when it is published a second time.
// Load | replace | check, and load again | replace, and free | publish, and use.
#include <stdatomic.h>

#include "deep.h"

enum { NONE, FIRST, VERSIONS = 4 };

static atomic_uint current, hazard, made, lookups;
static atomic_bool is_freed[VERSIONS];

static void set_up(void) {
  current = made = FIRST;
  hazard = NONE;
  for (unsigned i = 0; i < VERSIONS; i++) is_freed[i] = false;
}

static void compare_version(void) {
  if (current != NONE) lookups++;
}

static void use_table(void) {
  unsigned table = current;
  hazard = table;
  for (unsigned now = current; now != table; now = rf_deep_is_fixed() ? current : now) {
    hazard = table = now;
  }
  rf_assert(!is_freed[table]);
  hazard = NONE;
}

static void replace_table(void) {
  unsigned old = atomic_exchange(&current, ++made);
  if (hazard != old) is_freed[old] = true;
}

const rf_deep_bug rf_deep_hazard = {
    set_up, compare_version, {replace_table, use_table, replace_table}, NULL};
