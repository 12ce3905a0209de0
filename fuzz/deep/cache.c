// A cache is filled only if the slot's version is what it was at the miss, but a sweep starts the
// versions of empty slots again. Miss, and read the store | update | sweep | fill with the old
// value.
#include "deep.h"

static rf_mutex cache_lock = RF_MUTEX_INIT, store_lock = RF_MUTEX_INIT;
static struct state {
  int stored, cached;
  bool is_cached;
  unsigned version, hits;
} the;

static void set_up(void) {
  the = (struct state){.stored = 1};
}

static void hit_another_key(void) {
  rf_lock(&cache_lock);
  the.hits++;
  rf_unlock(&cache_lock);
}

static void miss_and_fill(void) {
  rf_lock(&cache_lock);
  unsigned version = the.version;
  rf_unlock(&cache_lock);
  rf_lock(&store_lock);
  int value = the.stored;
  rf_unlock(&store_lock);
  rf_lock(&cache_lock);
  if (the.version == version) {
    the.cached = value;
    the.is_cached = true;
  }
  rf_unlock(&cache_lock);
}

static void update(void) {
  rf_lock(&store_lock);
  the.stored++;
  rf_unlock(&store_lock);
  rf_lock(&cache_lock);
  the.is_cached = false;
  the.version++;
  rf_unlock(&cache_lock);
}

static void sweep(void) {
  rf_lock(&cache_lock);
  if (!the.is_cached && !rf_deep_is_fixed()) the.version = 0;
  rf_unlock(&cache_lock);
}

static void check(void) {
  rf_assert(!the.is_cached || the.cached == the.stored);
}

const rf_deep_bug rf_deep_cache = {set_up, hit_another_key, {miss_and_fill, update, sweep}, check};
