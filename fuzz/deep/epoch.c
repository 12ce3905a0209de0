// Readers count themselves into one of two epochs, and a writer frees only if the one that it ends
// is empty. Load the epoch | end it | count in, and load | end the other, and free | use.
#include <stdatomic.h>

#include "deep.h"

enum { VERSIONS = 3 };

static rf_mutex writer_lock = RF_MUTEX_INIT;
static atomic_uint epoch, readers[2], current, ticks;
static atomic_bool is_freed[VERSIONS];

static void set_up(void) {
  epoch = current = 0;
  for (unsigned i = 0; i < VERSIONS; i++) is_freed[i] = false;
}

static void tick(void) {
  ticks += epoch;
}

static void read_routes(void) {
  unsigned mine = epoch % 2;
  readers[mine]++;
  unsigned routes = current;
  rf_assert(!is_freed[routes]);
  readers[mine]--;
}

static void replace_routes(void) {
  rf_lock(&writer_lock);
  unsigned old = current++;
  unsigned ended = epoch++ % 2;
  if (readers[ended] == 0 && (!rf_deep_is_fixed() || readers[1 - ended] == 0)) is_freed[old] = true;
  rf_unlock(&writer_lock);
}

const rf_deep_bug rf_deep_epoch = {
    set_up, tick, {read_routes, replace_routes, replace_routes}, NULL};
