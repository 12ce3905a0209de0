#include "worker/harness/focus.h"

#include <sys/param.h>

#include "base/util.h"
#include "worker/harness/harness.h"

enum { TRIES = 8, SAMPLES = 24 };

static struct {
  uintptr_t start;
  size_t size;
} scaffolding[4];
static size_t scaffolding_count;

void rf_scaffolding_begin(void) {
  scaffolding_count = 0;
}

void rf_mark_scaffolding(const void *start, size_t size) {
  if (scaffolding_count == RF_COUNT(scaffolding)) rf_give_up("too much scaffolding was marked");
  scaffolding[scaffolding_count].start = (uintptr_t)start;
  scaffolding[scaffolding_count++].size = size;
}

bool rf_is_scaffolding(const void *address) {
  for (size_t i = 0; i < scaffolding_count; i++) {
    if ((uintptr_t)address - scaffolding[i].start < scaffolding[i].size) return true;
  }
  return false;
}

// A thread's own creation, start and join have only one order.
static bool may_race(const rf_touch *touch) {
  return touch->address != NULL && touch->op != RF_OP_CREATE && touch->op != RF_OP_START &&
         touch->op != RF_OP_JOIN;
}

static bool races_with_any(const rf_touch *touches, uint32_t count, const rf_touch *chosen) {
  for (const rf_touch *other = touches; other < touches + count; other++) {
    if (other->address == chosen->address && other->thread != chosen->thread &&
        !(rf_op_only_reads(other->op) && rf_op_only_reads(chosen->op))) {
      return true;
    }
  }
  return false;
}

// A step on an object that another thread used too. An object's odds go with its steps.
static const rf_touch *choose_touch(rf_random *dice, const rf_sched_log *log) {
  uint32_t count = rf_touch_count(log);
  for (int try = 0; try < TRIES && count > 0; try++) {
    const rf_touch *touch = &log->touches[rf_random_below(dice, count)];
    if (may_race(touch) && races_with_any(log->touches, count, touch)) return touch;
  }
  return NULL;
}

// Samples the subject's steps until two race. An object's odds go with the square of its steps.
static const rf_touch *choose_busy_touch(rf_random *dice, const rf_sched_log *log) {
  uint32_t count = rf_touch_count(log);
  rf_touch kept[SAMPLES];
  uint32_t kept_count = 0;
  for (int try = 0; try < SAMPLES && count > 0; try++) {
    const rf_touch *touch = &log->touches[rf_random_below(dice, count)];
    if (!may_race(touch) || rf_is_scaffolding(touch->address)) continue;
    if (races_with_any(kept, kept_count, touch)) return touch;
    kept[kept_count++] = *touch;
  }
  return choose_touch(dice, log);
}

static rf_focus sites_of(const rf_touch *chosen, const rf_sched_log *log) {
  rf_focus focus = {0};
  if (chosen == NULL) return focus;
  const rf_touch *end = log->touches + rf_touch_count(log);
  size_t site_count = 0;
  for (const rf_touch *touch = log->touches; touch < end && site_count < RF_FOCUS_SITES; touch++) {
    bool is_new = !rf_focus_has(&focus, touch->site);
    bool counts = rf_is_about_to_touch(touch->op, touch->address);
    if ((touch->address == chosen->address) & counts & is_new) {
      focus.sites[site_count++] = rf_site_code(touch->site);
    }
  }
  return focus;
}

rf_focus rf_focus_on_site(rf_random *dice, const rf_sched_log *last_run) {
  const rf_touch *chosen = choose_touch(dice, last_run);
  return (rf_focus){.sites = {chosen != NULL ? rf_site_code(chosen->site) : 0}};
}

rf_focus rf_focus_on_object(rf_random *dice, const rf_sched_log *last_run) {
  rf_focus focus = sites_of(choose_touch(dice, last_run), last_run);
  const rf_touch *end = last_run->touches + rf_touch_count(last_run);
  enum { LAST = RF_FOCUS_THREADS - 1 };
  uint32_t totals[RF_FOCUS_THREADS] = {0};
  for (const rf_touch *touch = last_run->touches; touch < end; touch++) {
    bool counts = rf_is_about_to_touch(touch->op, touch->address);
    totals[MIN(touch->thread, LAST)] += counts & rf_focus_has(&focus, touch->site);
  }
  if (last_run->thread_count > RF_FOCUS_THREADS) {
    totals[LAST] = howmany(totals[LAST], last_run->thread_count - LAST);
  }
  for (size_t i = 0; i < RF_FOCUS_THREADS; i++)
    focus.counts[i] = (uint8_t)MIN(totals[i], UINT8_MAX);
  focus.threads = (uint8_t)MIN(last_run->thread_count, UINT8_MAX);
  return focus;
}

rf_focus rf_focus_on_busy_object(rf_random *dice, const rf_sched_log *last_run) {
  return sites_of(choose_busy_touch(dice, last_run), last_run);
}
