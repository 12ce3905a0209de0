#include "supervisor/process/idle.h"

#include <string.h>

static rf_child remove_at(rf_idle_workers *idle, size_t index) {
  rf_child child = idle->items[index].child;
  idle->count--;
  memmove(&idle->items[index], &idle->items[index + 1],
          (idle->count - index) * sizeof *idle->items);
  return child;
}

static void close_at(rf_idle_workers *idle, size_t index) {
  rf_child child = remove_at(idle, index);
  rf_child_close(&child);
}

static bool last_ran(const rf_child *child, const rf_terms *terms) {
  return rf_terms_are_same(&child->shared->job.terms, terms);
}

// Gives `count` if none will do.
static size_t find(const rf_idle_workers *idle, const rf_target *target, const rf_terms *terms) {
  size_t found = idle->count;
  for (size_t i = 0; i < idle->count; i++) {
    if (idle->items[i].target != target) continue;
    if (last_ran(&idle->items[i].child, terms)) return i;
    if (rf_chooses_late(terms->test.framework)) found = i;
  }
  return found;
}

static void forget_test(rf_shared *shared) {
  rf_tally *tally = &shared->tally;
  uint64_t progress = tally->progress;
  uint32_t wrappers = tally->wrappers;
  memset(tally, 0, sizeof *tally);
  tally->progress = progress;
  tally->wrappers = wrappers;
  shared->program.starts_early = false;
}

void rf_take_worker(rf_idle_workers *idle, const rf_target *target, const rf_terms *terms,
                    rf_child *child) {
  size_t index = idle != NULL ? find(idle, target, terms) : 0;
  if (idle == NULL || index == idle->count) {
    rf_child_open(child);
    return;
  }
  *child = remove_at(idle, index);
  if (!last_ran(child, terms)) forget_test(child->shared);
  rf_tally *tally = &child->shared->tally;
  tally->screened = 0;
  tally->passed_over = tally->gave_up = tally->delivered = tally->signalled = 0;
}

void rf_leave_worker(rf_idle_workers *idle, const rf_target *target, rf_child *child) {
  if (idle == NULL || child->pid == 0) {
    rf_child_close(child);
    return;
  }
  if (idle->count == RF_MAX_IDLE) close_at(idle, 0);
  idle->items[idle->count++] = (rf_idle_worker){*child, target};
}

void rf_dismiss_test(rf_idle_workers *idle, const rf_terms *terms) {
  for (size_t i = idle->count; i-- > 0;) {
    if (last_ran(&idle->items[i].child, terms)) close_at(idle, i);
  }
}

void rf_dismiss_workers(rf_idle_workers *idle) {
  while (idle->count > 0) close_at(idle, 0);
}
