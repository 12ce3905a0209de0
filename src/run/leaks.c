#include "run/leaks.h"

#include "run/harness.h"
#include "sched/sanitizer.h"

RF_WEAK int __lsan_do_recoverable_leak_check(void);
RF_WEAK int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const void *, size_t),
                                                      void (*on_free)(const void *));

static int64_t live_blocks;
// A subject that fills a cache looks like a leak in every run. Each false alarm doubles the number
// of suspects that are put off; a leaked block stays leaked, so a later check still sees it.
static uint64_t suspects_put_off;
static uint64_t suspects_to_put_off;

static void count_malloc(const void *block, size_t size) {
  (void)block;
  (void)size;
  __atomic_add_fetch(&live_blocks, 1, __ATOMIC_RELAXED);
}

static void count_free(const void *block) {
  (void)block;
  __atomic_sub_fetch(&live_blocks, 1, __ATOMIC_RELAXED);
}

static bool is_clean(const rf_record *record) {
  return record->state == RF_RECORD_FINISHED && record->finding_count + record->passed_over == 0;
}

static bool leaves_blocks(const rf_attempt *attempt) {
  int64_t before = __atomic_load_n(&live_blocks, __ATOMIC_RELAXED);
  rf_execute(attempt);
  return __atomic_load_n(&live_blocks, __ATOMIC_RELAXED) > before && is_clean(&rf_share->record);
}

static void ask_leak_sanitizer(void) {
  rf_record *record = &rf_share->record;
  suspects_put_off = 0;
  suspects_to_put_off = 2 * suspects_to_put_off + 1;
  record->state = RF_RECORD_REPORTING;
  bool leaks = __lsan_do_recoverable_leak_check() != 0;
  if (leaks) rf_fail("leak", "Memory was leaked.");
  record->state = leaks ? RF_RECORD_ENDED : RF_RECORD_FINISHED;
}

void rf_execute_checking_leaks(const rf_attempt *attempt) {
  static bool counting;
  if (__lsan_do_recoverable_leak_check == NULL || rf_run_in_fresh_process != NULL ||
      rf_share->job.skip_leaks) {
    rf_execute(attempt);
    return;
  }
  if (!counting) counting = __sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);
  if (!leaves_blocks(attempt)) return;
  // Repeats rule out one-off set-up, and overwrite stale pointers that would hide the leak.
  bool repeatable = attempt->policy != NULL;
  if (repeatable && !(leaves_blocks(attempt) && leaves_blocks(attempt))) return;
  if (++suspects_put_off > suspects_to_put_off) ask_leak_sanitizer();
}

void rf_settle_leaks(void) {
  if (suspects_put_off > 0 && is_clean(&rf_share->record)) ask_leak_sanitizer();
}
