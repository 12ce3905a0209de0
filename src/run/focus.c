#include "run/focus.h"

enum { TRIES = 8 };

static bool counts(const rf_touch *touch) {
  return rf_is_about_to_touch(touch->op, touch->address);
}

static bool is_contended(const rf_touch *touches, uint32_t count, const rf_touch *chosen) {
  for (const rf_touch *other = touches; other < touches + count; other++) {
    if (other->address == chosen->address && other->thread != chosen->thread &&
        !(rf_op_only_reads(other->op) && rf_op_only_reads(chosen->op))) {
      return true;
    }
  }
  return false;
}

// A step on an object that another thread used too, so a busy object is the likelier choice. A
// thread's own creation, start and join have only one order.
static const rf_touch *choose_touch(rf_random *dice, const rf_sched_log *log) {
  uint32_t count = rf_touch_count(log);
  for (int try = 0; try < TRIES && count > 0; try++) {
    const rf_touch *touch = &log->touches[rf_random_below(dice, count)];
    bool is_ordered =
        touch->op == RF_OP_CREATE || touch->op == RF_OP_START || touch->op == RF_OP_JOIN;
    if (!is_ordered && touch->address != NULL && is_contended(log->touches, count, touch))
      return touch;
  }
  return NULL;
}

rf_focus rf_focus_on_site(rf_random *dice, const rf_sched_log *last_run) {
  const rf_touch *chosen = choose_touch(dice, last_run);
  return (rf_focus){.sites = {chosen != NULL ? rf_site_code(chosen->site) : 0}};
}

rf_focus rf_focus_on_object(rf_random *dice, const rf_sched_log *last_run) {
  const rf_touch *chosen = choose_touch(dice, last_run);
  rf_focus focus = {0};
  if (chosen == NULL) return focus;
  const rf_touch *end = last_run->touches + rf_touch_count(last_run);
  size_t site_count = 0;
  for (const rf_touch *touch = last_run->touches; touch < end; touch++) {
    if (!counts(touch)) continue;
    bool is_known = rf_focus_has(&focus, touch->site);
    if (!is_known && touch->address == chosen->address && site_count < RF_FOCUS_SITES) {
      focus.sites[site_count++] = rf_site_code(touch->site);
      is_known = true;
    }
    if (is_known && touch->thread < RF_FOCUS_THREADS && focus.counts[touch->thread] < UINT8_MAX) {
      focus.counts[touch->thread]++;
    }
  }
  return focus;
}
