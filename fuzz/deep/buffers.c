// Settings lie in two buffers of plain memory, and a reader checks only that the same buffer is
// still the live one. Copy one field | publish | publish over the first buffer | copy the other.
#include "deep.h"

typedef struct {
  volatile unsigned low, high;
} range;

static rf_mutex writer_lock = RF_MUTEX_INIT;
static range buffers[2];
static volatile unsigned version, last_seen;

static void set_up(void) {
  version = 0;
  buffers[0].low = buffers[0].high = 0;
}

static void note_version(void) {
  last_seen = version;
}

static void read_settings(void) {
  for (bool is_whole = false; !is_whole;) {
    unsigned before = version;
    unsigned low = buffers[before % 2].low;
    unsigned high = buffers[before % 2].high;
    unsigned after = version;
    is_whole = rf_deep_is_fixed() ? after == before : after % 2 == before % 2;
    rf_assert(!is_whole || low == high);
  }
}

static void publish(void) {
  rf_lock(&writer_lock);
  unsigned next = version + 1;
  buffers[next % 2].low = next;
  buffers[next % 2].high = next;
  version = next;
  rf_unlock(&writer_lock);
}

const rf_deep_bug rf_deep_buffers = {set_up, note_version, {publish, publish, read_settings}, NULL};
