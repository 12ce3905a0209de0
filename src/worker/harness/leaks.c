#include "worker/harness/leaks.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "worker/harness/harness.h"
#include "worker/sched/sanitizer.h"

RF_WEAK int __lsan_do_recoverable_leak_check(void);
RF_WEAK int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const void *, size_t),
                                                      void (*on_free)(const void *));

static int64_t live_blocks;
// A subject that fills a cache looks like a leak in every run. Each false alarm doubles the number
// of suspects that are put off; a leaked block stays leaked, so a later check still sees it. A run
// that leaves more blocks than any before it is asked about at once, so that it gets the blame.
static int64_t most_left;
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

// 0 unless the run was clean.
static int64_t blocks_left_by(const rf_run_plan *plan) {
  int64_t before = __atomic_load_n(&live_blocks, __ATOMIC_RELAXED);
  rf_execute(plan);
  int64_t left = __atomic_load_n(&live_blocks, __ATOMIC_RELAXED) - before;
  rf_record *record = &rf_share->record;
  // A subject that gives up need not clean up, and no later run may be blamed for that.
  if (left > 0 && record->gave_up && record->state == RF_RECORD_FINISHED) {
    record->state = RF_RECORD_ENDED;
  }
  return is_clean(record) ? left : 0;
}

static unsigned count_running_threads(void) {
  glob_t found = {0};
  unsigned count = 0;
  glob("/proc/self/task/*/stat", GLOB_NOSORT, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    char text[64] = "";
    FILE *file = fopen(found.gl_pathv[i], "re");
    if (file == NULL) continue;
    const char *name_end = fgets(text, sizeof text, file) != NULL ? strrchr(text, ')') : NULL;
    count += name_end != NULL && (name_end[2] == 'R' || name_end[2] == 'D');
    fclose(file);
  }
  globfree(&found);
  return count;
}

// LSan does not scan the stack of a thread that is still starting, and takes what that has
// allocated for a leak. libFuzzer starts one just before the first input.
static void let_threads_start(void) {
  enum { MOST_WAITS = 1000, WAIT_US = 1000 };
  static bool have_started;
  for (int i = 0; !have_started && i < MOST_WAITS && count_running_threads() > 1; i++) {
    usleep(WAIT_US);
  }
  have_started = true;
}

static void ask_leak_sanitizer(void) {
  rf_record *record = &rf_share->record;
  suspects_put_off = 0;
  suspects_to_put_off = 2 * suspects_to_put_off + 1;
  record->state = RF_RECORD_REPORTING;
  let_threads_start();
  bool leaks = __lsan_do_recoverable_leak_check() != 0;
  if (leaks) rf_fail("leak", "Memory was leaked.");
  record->state = leaks ? RF_RECORD_ENDED : RF_RECORD_FINISHED;
}

void rf_execute_checking_leaks(const rf_run_plan *plan) {
  static bool counting;
  if (__lsan_do_recoverable_leak_check == NULL || rf_run_in_fresh_process != NULL ||
      rf_share->job.skip_leaks) {
    rf_execute(plan);
    return;
  }
  if (!counting) counting = __sanitizer_install_malloc_and_free_hooks(count_malloc, count_free);
  int64_t left = blocks_left_by(plan);
  // Repeats rule out one-off set-up, and overwrite stale pointers that would hide the leak.
  for (int repeats = plan->policy != NULL ? 2 : 0; repeats > 0 && left > 0; repeats--) {
    left = blocks_left_by(plan);
  }
  if (left <= 0) return;
  // A first run on free threads also leaves one-off set-up, which is no measure of the rest.
  bool is_most = left > most_left;
  if (is_most && (plan->policy != NULL || suspects_to_put_off > 0)) most_left = left;
  if (++suspects_put_off > suspects_to_put_off || is_most) ask_leak_sanitizer();
}

void rf_settle_leaks(void) {
  if (suspects_put_off > 0 && is_clean(&rf_share->record)) ask_leak_sanitizer();
}
