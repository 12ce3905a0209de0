#include "run/focus.h"

enum { TRIES = 8 };

static bool counts(const rf_touch *touch) {
  return rf_is_about_to_touch(touch->op, touch->address);
}

static bool is_contended(const rf_touch *touches, uint32_t count, const rf_touch *chosen) {
  for (const rf_touch *other = touches; other < touches + count; other++) {
    if (other->address == chosen->address && other->thread != chosen->thread && counts(other) &&
        !(rf_op_only_reads(other->op) && rf_op_only_reads(chosen->op))) {
      return true;
    }
  }
  return false;
}

// A busy object is the likelier choice. A thread's own start, end and join have only one order.
static const void *choose_object(rf_random *dice, const rf_touch *touches, uint32_t count) {
  for (int try = 0; try < TRIES && count > 0; try++) {
    const rf_touch *touch = &touches[rf_random_below(dice, count)];
    if (counts(touch) && is_contended(touches, count, touch)) return touch->address;
  }
  return NULL;
}

static bool has_site(const rf_focus *focus, uint16_t code) {
  for (size_t i = 0; i < RF_FOCUS_SITES; i++) {
    if (focus->sites[i] == code) return true;
  }
  return false;
}

rf_focus rf_choose_focus(rf_random *dice, const rf_sched_log *last_run) {
  const rf_touch *touches = last_run->touches;
  uint32_t count = rf_touch_count(last_run);
  const void *object = choose_object(dice, touches, count);
  rf_focus focus = {0};
  size_t site_count = 0;
  for (const rf_touch *touch = touches; touch < touches + count && object != NULL; touch++) {
    uint16_t code = rf_site_code(touch->site);
    if (touch->address == object && counts(touch) && site_count < RF_FOCUS_SITES &&
        !has_site(&focus, code)) {
      focus.sites[site_count++] = code;
    }
  }
  for (const rf_touch *touch = touches; touch < touches + count && object != NULL; touch++) {
    if (touch->thread < RF_FOCUS_THREADS && counts(touch) &&
        has_site(&focus, rf_site_code(touch->site)) && focus.counts[touch->thread] < UINT8_MAX) {
      focus.counts[touch->thread]++;
    }
  }
  return focus;
}
