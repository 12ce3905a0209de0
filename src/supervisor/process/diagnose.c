#include "supervisor/process/diagnose.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/util.h"
#include "protocol/corruption.h"

enum {
  TICKS_PER_S = 1000 / RF_WATCHDOG_TICK_MS,
  FREE_ASLEEP_S = 10,
  SCHEDULED_ASLEEP_S = 3,  // under the scheduler, one thread should always be running
  BUSY_S = 20,
  OUTSIDE_RUN_S = 120,
};

static void end_with_list(rf_shared *shared, const char *rule, const char *format,
                          va_list arguments) {
  rf_record *record = &shared->record;
  if (!rf_filter_wants(&shared->job.filter, rule)) shared->tally.passed_over++;
  rf_finding *finding = rf_record_add(record, &shared->job.filter, rule, 0);
  if (finding == NULL) return;
  vsnprintf(finding->message, sizeof finding->message, format, arguments);
  memcpy(finding->frames, rf_record_ending_frames(record), sizeof finding->frames);
}

__attribute__((format(printf, 3, 4))) static void end_with(rf_shared *shared, const char *rule,
                                                           const char *format, ...) {
  shared->record.state = RF_RECORD_ENDED;
  va_list arguments;
  va_start(arguments, format);
  end_with_list(shared, rule, format, arguments);
  va_end(arguments);
}

// For an end that the subject chose, which a long delay excuses.
__attribute__((format(printf, 3, 4))) static void give_up_with(rf_shared *shared, const char *rule,
                                                               const char *format, ...) {
  shared->record.state = RF_RECORD_ENDED;
  if (rf_record_excuse(&shared->record, rule)) return;
  va_list arguments;
  va_start(arguments, format);
  end_with_list(shared, rule, format, arguments);
  va_end(arguments);
}

__attribute__((format(printf, 2, 3))) static void cannot_judge(rf_shared *shared,
                                                               const char *format, ...) {
  shared->record.state = RF_RECORD_UNJUDGED;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(shared->record.reason, sizeof shared->record.reason, format, arguments);
  va_end(arguments);
}

static const char *line_start(const char *text, const char *within) {
  while (within > text && within[-1] != '\n') within--;
  return within;
}

// The start of the last line that holds `needle`, or NULL.
static const char *last_line_with(const char *text, const char *needle) {
  const char *last = NULL;
  for (const char *at = text; (at = strstr(at, needle)) != NULL; at++) last = at;
  return last != NULL ? line_start(text, last) : NULL;
}

static int line_length(const char *line) {
  return (int)strcspn(line, "\n");
}

static bool line_has(const char *line, const char *needle) {
  return memmem(line, (size_t)line_length(line), needle, strlen(needle)) != NULL;
}

static const char *last_line(const char *text) {
  const char *end = text + strlen(text);
  while (end > text && end[-1] == '\n') end--;
  return line_start(text, end);
}

// A run goes on after a broken rule, and a sanitizer may then end it over something else.
bool rf_ended_the_worker(const rf_record *record, const rf_finding *finding) {
  return record->state == RF_RECORD_ENDED &&
         finding == &record->findings[record->finding_count - 1] &&
         finding->mark.step == record->log.steps;
}

const char *rf_find_report(const char *output) {
  static const char *const openings[] = {"WARNING: ThreadSanitizer",
                                         ": runtime error: ", "==ERROR: ", "Assertion `",
                                         "terminate called"};
  for (size_t i = 0; i < RF_COUNT(openings) && output != NULL; i++) {
    const char *line = last_line_with(output, openings[i]);
    if (line != NULL) return line;
  }
  return NULL;
}

static const char *rule_of_summary(const char *summary) {
  static const struct {
    const char *words;
    const char *rule;
  } kinds[] = {{": SEGV", "crash"},
               {": BUS", "crash"},
               {": FPE", "crash"},
               {": ILL", "crash"},
               {": ABRT", "crash"},
               {": stack-overflow", "crash"},
               {"libFuzzer: ", "crash"},
               {"ThreadSanitizer: data race", "data-race"},
               {"ThreadSanitizer: lock-order-inversion", "deadlock"},
               {"ThreadSanitizer: heap-use-after-free", "memory-error"},
               {"ThreadSanitizer: unlock of", "lock-misuse"},
               {"ThreadSanitizer: double lock", "lock-misuse"},
               {"ThreadSanitizer: destroy of", "lock-misuse"},
               {"ThreadSanitizer: use of an invalid mutex", "lock-misuse"},
               {"ThreadSanitizer: ", "data-race"},
               {"UndefinedBehaviorSanitizer: ", "undefined-behavior"},
               {" leaked in ", "leak"}};
  for (size_t i = 0; i < RF_COUNT(kinds); i++) {
    if (line_has(summary, kinds[i].words)) return kinds[i].rule;
  }
  return "memory-error";
}

static void end_with_summary(rf_shared *shared, const char *summary, const char *output) {
  const char *rule = rule_of_summary(summary);
  const char *cause = last_line_with(output, ": runtime error: ");
  const char *line =
      rf_rule_is(rule, RF_NAMES_ITS_LINE) && cause != NULL ? cause : summary + strlen("SUMMARY: ");
  if (line_has(summary, ": ABRT")) {
    give_up_with(shared, rule, "%.*s", line_length(line), line);
  } else {
    end_with(shared, rule, "%.*s", line_length(line), line);
  }
}

static void diagnose_run(rf_shared *shared, int status, const char *output) {
  const char *summary = last_line_with(output, "SUMMARY: ");
  const char *assertion = last_line_with(output, "Assertion `");
  const char *thrown = last_line_with(output, "terminate called");
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  bool is_program = shared->program.is_program;
  // A program may print a summary of its own.
  if (is_program && summary != NULL && !line_has(summary, "Sanitizer: ")) summary = NULL;
  if (signal == SIGABRT && assertion != NULL) {
    give_up_with(shared, "assertion", "%.*s", line_length(assertion), assertion);
  } else if (summary != NULL && !line_has(summary, "fuzz target exited")) {
    end_with_summary(shared, summary, output);
  } else if (strstr(output, "LeakSanitizer has encountered a fatal error") != NULL) {
    cannot_judge(shared,
                 "LeakSanitizer cannot run here: it needs ptrace, and no debugger attached");
  } else if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP) {
    cannot_judge(shared, "a worker was ended from outside (%s), perhaps for want of memory",
                 strsignal(signal));
  } else if (is_program && signal == SIGALRM) {
    give_up_with(shared, "crash", "The program's own alarm ended it.");
  } else if (signal == SIGABRT && thrown != NULL) {
    give_up_with(shared, "crash", "%.*s", line_length(thrown), thrown);
  } else if (signal == SIGTRAP || (signal == SIGABRT && !rf_tells_of_corruption(output))) {
    give_up_with(shared, "crash", "The process died: %s.", strsignal(signal));
  } else if (signal != 0) {
    end_with(shared, "crash", "The process died: %s.", strsignal(signal));
  } else if (is_program) {
    give_up_with(shared, "exit-status", "The program exited with status %d%s.", WEXITSTATUS(status),
                 shared->record.log.thread_count > 1 ? "" : " before it started any thread");
  } else {
    give_up_with(shared, "crash", "The process exited in the middle of a run.");
  }
}

static void diagnose_start(rf_shared *shared, int status, const char *output) {
  bool layout = strstr(output, "unexpected memory mapping") != NULL ||
                strstr(output, "incompatible memory layout") != NULL ||
                strstr(output, "Shadow memory range") != NULL ||
                (WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
  const char *line = last_line(output);
  cannot_judge(shared, "the target did not start: %.*s%s", line_length(line), line,
               layout ? " (older sanitizers cannot start with vm.mmap_rnd_bits=32: use clang 19, "
                        "or `sysctl vm.mmap_rnd_bits=28`)"
                      : "");
}

void rf_diagnose_death(rf_shared *shared, bool ran, int status, const char *output) {
  rf_record_state state = shared->record.state;
  int run_status = shared->program.failed_status;
  bool has_crashed =
      WIFSIGNALED(status) && (WTERMSIG(status) == SIGSEGV || WTERMSIG(status) == SIGBUS);
  if (shared->program.is_program && ran && run_status == 0 && has_crashed) {
    shared->record.finding_count = 0;
    cannot_judge(shared, "the process that forks the runs crashed (%s), which is riffle's fault",
                 strsignal(WTERMSIG(status)));
  } else if (state == RF_RECORD_RUNNING || state == RF_RECORD_REPORTING) {
    diagnose_run(shared, run_status != 0 ? run_status : status, output);
    rf_count_giving_up(&shared->tally, &shared->record);
  } else if (state == RF_RECORD_FINISHED && !ran && shared->program.is_program) {
    const char *line = last_line(output);
    cannot_judge(shared, "the program did not start with riffle's runtime in it%s%.*s",
                 line_length(line) > 0 ? ": " : "", line_length(line), line);
  } else if (state == RF_RECORD_FINISHED && !ran) {
    diagnose_start(shared, status, output);
  } else if (state == RF_RECORD_FINISHED || state == RF_RECORD_CHECKING) {
    const char *line = last_line(output);
    cannot_judge(shared, "a worker ended between runs: %.*s", line_length(line), line);
  }
}

static bool slept_too_long(const rf_record *record, const rf_watchdog *watchdog) {
  uint32_t limit_s = record->state != RF_RECORD_RUNNING ? OUTSIDE_RUN_S
                     : record->scheduled                ? SCHEDULED_ASLEEP_S
                                                        : FREE_ASLEEP_S;
  return watchdog->asleep_ticks > limit_s * TICKS_PER_S;
}

// ci/mutate lowers it, since many of its mutants spin.
static long busy_limit_s(void) {
  const char *lowered = getenv("RIFFLE_INTERNAL_BUSY_S");
  return lowered != NULL ? strtol(lowered, NULL, 10) : BUSY_S;
}

bool rf_is_stalled(const rf_record *record, const rf_watchdog *watchdog) {
  return slept_too_long(record, watchdog) ||
         watchdog->busy_s >
             (double)(record->state == RF_RECORD_RUNNING ? busy_limit_s() : OUTSIDE_RUN_S);
}

void rf_diagnose_stall(rf_shared *shared, const rf_watchdog *watchdog, const char *blocking_call) {
  const rf_record *record = &shared->record;
  bool asleep = slept_too_long(record, watchdog);
  if (record->state == RF_RECORD_CHECKING) {
    cannot_judge(shared, "--check did not end in %d s", OUTSIDE_RUN_S);
  } else if (record->state != RF_RECORD_RUNNING) {
    cannot_judge(shared, "a worker stalled outside any run");
  } else if (asleep && record->scheduled) {
    cannot_judge(shared, "the scheduler does not model blocking in the system call %s",
                 blocking_call);
  } else if (asleep) {
    end_with(shared, "hang", "Every thread slept for %d s with no event.", FREE_ASLEEP_S);
  } else if (record->scheduled && (record->log.thread_count > 1 || shared->program.is_program)) {
    cannot_judge(shared,
                 "a thread ran for %d s without a scheduling point: it loops for ever, or spins on "
                 "memory, which the scheduler sees only in code built with preemption there",
                 BUSY_S);
  } else {
    end_with(shared, "hang", "%d s of processor time went by with no event.", BUSY_S);
  }
}
