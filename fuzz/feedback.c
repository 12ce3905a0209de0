#include "fuzz/feedback.h"

#include "base/random.h"
#include "sched/touch.h"

enum { COUNTERS = 4096 };

// libFuzzer clears this section before each input, and treats it as coverage afterwards.
__attribute__((section("__libfuzzer_extra_counters"), used)) static uint8_t counters[COUNTERS];

// The latest touch of `address` before `end`. Few objects are in use at once, so it is nearly
// always close by; an older one may be of another object that had the same memory.
static const rf_touch *previous_touch(const rf_touch *begin, const rf_touch *end) {
  const rf_touch *oldest = end - begin > 24 ? end - 24 : begin;
  for (const rf_touch *touch = end; touch-- > oldest;) {
    if (touch->address == end->address) return touch;
  }
  return NULL;
}

// Which site followed which on the same object, in another thread.
void rf_give_feedback(const rf_record *record) {
  const rf_touch *touches = record->log.touches;
  for (const rf_touch *touch = touches; touch < touches + rf_touch_count(&record->log); touch++) {
    if (!rf_is_about_to_touch(touch->op, touch->address)) continue;
    const rf_touch *before = previous_touch(touches, touch);
    if (before == NULL || before->thread == touch->thread) continue;
    counters[rf_hash_number(rf_site_code(before->site), rf_site_code(touch->site)) % COUNTERS] = 1;
  }
}
