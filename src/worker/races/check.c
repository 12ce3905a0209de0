#include <stdlib.h>
#include <string.h>

#include "worker/races/shadow.h"
#include "worker/sched/sanitizer.h"

rf_race_state rf_races;

void rf_races_begin(bool *is_suspected) {
  rf_races.is_suspected = is_suspected;
  rf_order_begin_run();
  rf_shadow_begin_run();
  rf_sched.is_screened = true;
}

void rf_races_end(void) {
  rf_sched.is_screened = false;
}

// ---- The calls inside TSan are no part of its interface, so each is tried before it is trusted.

static char text[8];
static char *volatile block;
static pthread_mutex_t mutex;

// NOLINTBEGIN(clang-analyzer-unix.Malloc): `block` holds it
static void write_text(void) {
  memset(text, 0, sizeof text);
}

static void read_text(void) {
  static char copy[sizeof text];
  memcpy(copy, text, sizeof text);
}

static void touch_text(void) {
  rf_sanitizer_touch(text, NULL);
}

static void write_and_release(void) {
  write_text();
  rf_tsan_release(text);
}

static void acquire_and_write(void) {
  rf_tsan_acquire(text);
  write_text();
}

static void write_blindly(void) {
  rf_tsan_blind_begin();
  write_text();
  rf_tsan_blind_end();
}

static void allocate(void) {
  block = malloc(1);
}

static void free_block(void) {
  free(block);
}

static void touch_mutex(void) {
  rf_sanitizer_touch(&mutex, NULL);
}

static void destroy_mutex(void) {
  pthread_mutex_destroy(&mutex);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

static bool suspects(void (*first)(void), void (*second)(void)) {
  static rf_thread threads[] = {{.id = 0, .observing = 1}, {.id = 1, .observing = 1}};
  bool is_suspected = false;
  rf_races_begin(&is_suspected);
  rf_self = &threads[0];
  first();
  rf_self = &threads[1];
  second();
  rf_self = NULL;
  rf_races_end();
  return is_suspected;
}

bool rf_races_can_check(void) {
  return suspects(write_text, read_text) && suspects(touch_text, write_text) &&
         suspects(allocate, free_block) && suspects(touch_mutex, destroy_mutex) &&
         !suspects(touch_text, read_text) && !suspects(write_and_release, acquire_and_write) &&
         !suspects(write_blindly, write_text);
}
