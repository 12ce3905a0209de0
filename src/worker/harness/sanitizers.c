// The sanitizers' defaults, and what happens as one of them starts a report.
#include "worker/harness/identity.h"
#include "worker/harness/run.h"

#define RF_SANITIZER_HOOK __attribute__((visibility("default"), used))

RF_SANITIZER_HOOK const char *__asan_default_options(void);
RF_SANITIZER_HOOK const char *__ubsan_default_options(void);
RF_SANITIZER_HOOK const char *__tsan_default_options(void);
RF_SANITIZER_HOOK void __asan_on_error(void);
RF_SANITIZER_HOOK void __ubsan_on_report(void);
RF_SANITIZER_HOOK void __tsan_on_report(const void *report);
RF_SANITIZER_HOOK void rf_ignore_comparison(void);

// Leaks are checked run by run. A small quarantine still outlasts any one run.
const char *__asan_default_options(void) {
  return "leak_check_at_exit=0:quarantine_size_mb=16:allocator_release_to_os_interval_ms=-1";
}

const char *__ubsan_default_options(void) {
  return "print_stacktrace=1:halt_on_error=1";
}

// Without halt_on_error, libFuzzer would carry on and save an input that replays clean. Its crash
// handler allocates, and a report of that would hang it. TSan's own report of a fatal signal comes
// with no notice, and on a fiber would never end.
const char *__tsan_default_options(void) {
  return "halt_on_error=1:suppress_equal_stacks=0:suppress_equal_addresses=0:atexit_sleep_ms=0:"
         "report_thread_leaks=0:report_signal_unsafe=0"
#ifndef RF_PRELOADED
         ":handle_segv=0:handle_sigbus=0:handle_sigfpe=0"
#endif
      ;
}

// A TSan target is linked with this in place of libFuzzer's hooks on string functions.
void rf_ignore_comparison(void) {}

// Nothing that the report does may add a step to the run that it ends.
static void freeze_run(void) {
  rf_sched_leave();
  if (rf_share == NULL) return;
  rf_share->record.state = RF_RECORD_REPORTING;
  rf_note_loaded_modules();
  if (rf_share->job.debugged) rf_breakpoint();
}

void __asan_on_error(void) {
  freeze_run();
}

void __ubsan_on_report(void) {
  freeze_run();
}

void __tsan_on_report(const void *report) {
  (void)report;
  freeze_run();
}
