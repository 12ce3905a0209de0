// A shard is copied while it serves, and copied again if it was written meanwhile, but only once.
// Copy | write | copy again | write | cut over, and lose the second write.
#include "deep.h"

static rf_mutex lock = RF_MUTEX_INIT;
static struct state {
  int shards[2], live;
  bool is_dirty;
  unsigned reads;
} the;

static void set_up(void) {
  the = (struct state){0};
}

static void read_row(void) {
  rf_lock(&lock);
  the.reads++;
  rf_unlock(&lock);
}

static void write_row(void) {
  rf_lock(&lock);
  the.shards[the.live]++;
  the.is_dirty = true;
  rf_unlock(&lock);
}

static int take_copy_locked(void) {
  the.is_dirty = false;
  return the.shards[0];
}

static void migrate(void) {
  rf_lock(&lock);
  int copy = take_copy_locked();
  rf_unlock(&lock);
  the.shards[1] = copy;
  rf_lock(&lock);
  if (the.is_dirty) {
    copy = take_copy_locked();
    rf_unlock(&lock);
    the.shards[1] = copy;
    rf_lock(&lock);
    if (rf_deep_is_fixed()) the.shards[1] = take_copy_locked();
  }
  the.live = 1;
  rf_unlock(&lock);
}

static void check(void) {
  rf_assert(the.shards[the.live] == 2);
}

const rf_deep_bug rf_deep_migrate = {set_up, read_row, {write_row, migrate, write_row}, check};
