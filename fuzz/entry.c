// The libFuzzer entry points. Started by `riffle`, the binary is a worker. Started by hand, or by a
// fuzzing service, it is an ordinary libFuzzer target that aborts at a finding.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "fuzz/counters.h"
#include "fuzz/mutator.h"
#include "worker/harness/harness.h"
#include "worker/harness/identity.h"
#include "worker/harness/input.h"
#include "worker/harness/trial.h"
#include "worker/harness/worker.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t max_size, unsigned seed);

__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));

static bool supervised;
static bool had_threads;       // before libFuzzer made its own
static bool is_past_corpus;    // libFuzzer has begun to mutate
static bool was_given_a_case;  // on the command line
static struct sigaction libfuzzer_handlers[NSIG];

static void handle_outside_run(int signal, siginfo_t *info, void *context) {
  void *token = rf_sched_leave();
  const struct sigaction *handler = &libfuzzer_handlers[signal];
  if ((handler->sa_flags & SA_SIGINFO) != 0) {
    handler->sa_sigaction(signal, info, context);
  } else {
    handler->sa_handler(signal);
  }
  rf_sched_return(token);
}

// libFuzzer's timer and interrupt handlers run on top of a scheduled thread, and need real time.
static void let_signals_through(void) {
  static const int signals[] = {SIGALRM, SIGINT, SIGTERM, SIGABRT, SIGUSR1, SIGUSR2};
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
    struct sigaction *handler = &libfuzzer_handlers[signals[i]];
    sigaction(signals[i], NULL, handler);
    if (handler->sa_handler == SIG_DFL || handler->sa_handler == SIG_IGN) continue;
    struct sigaction outside = *handler;
    outside.sa_flags |= SA_SIGINFO;
    outside.sa_sigaction = handle_outside_run;
    sigaction(signals[i], &outside, NULL);
  }
}

// As raw bytes, a damaged case would pass. Only its name tells it from a mutated input, and
// libFuzzer passes on no names, so the command line is checked before anything runs.
static void check_named_case(const char *path) {
  struct stat status;
  if (path[0] == '-' || !rf_is_named_as_case(path)) return;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
  if (file == NULL) return;
  char *text = rf_allocate((size_t)status.st_size, 1);
  size_t size = fread(text, 1, (size_t)status.st_size, file);
  fclose(file);
  rf_case parsed;
  rf_case_error error = {"line 1: a case starts with \"riffle-case\""};
  if (rf_case_parse(text, size, &parsed, &error) != RF_CASE_READ) {
    fprintf(stderr, "riffle: %s: %s\n", path, error.text);
    _Exit(2);
  }
  rf_case_free(&parsed);
  free(text);
  was_given_a_case = true;
}

static void note_damage(const rf_case_error *error) {
  static bool noted;
  if (noted || supervised) return;
  fprintf(stderr, "riffle: a damaged case runs as raw bytes: %s\n", error->text);
  noted = true;
}

// The quick race check would hide from TSan how a run is ordered with a thread outside it.
static rf_run_plan plan_input(const uint8_t *input, size_t size) {
  rf_run_plan plan = rf_plan_input(rf_test, input, size);
  plan.may_be_screened = supervised && is_past_corpus && !had_threads;
  return plan;
}

// A case runs as the case that it is, except in the corpus of a parser, which takes any bytes.
static void try_input(const uint8_t *input, size_t size) {
  rf_case parsed;
  rf_case_error error;
  rf_case_status status = rf_test_reads_bytes() && !was_given_a_case
                              ? RF_CASE_NOT_A_CASE
                              : rf_case_parse(input, size, &parsed, &error);
  if (status == RF_CASE_DAMAGED) note_damage(&error);
  bool is_case = status == RF_CASE_READ;
  rf_run_plan plan = is_case ? rf_plan_case(rf_test, &parsed) : plan_input(input, size);
  rf_trial(&plan);
  if (is_case) rf_case_free(&parsed);
}

// Returns true if the run should be made again, now on real threads.
static bool judge_alone(void) {
  const rf_record *record = &rf_share->record;
  if (record->state == RF_RECORD_NEEDS_THREADS) {
    fprintf(stderr, "riffle: %s; carrying on with real threads\n", record->reason);
    rf_share->job.backend = RF_BACKEND_THREADS;
    return true;
  }
  for (uint32_t i = 0; i < record->finding_count; i++) {
    fprintf(stderr, "riffle: %s: %s\n", record->findings[i].rule, record->findings[i].message);
  }
  if (record->finding_count > 0) {
    fputs("riffle: `riffle replay --target TARGET FILE` explains the input saved below\n", stderr);
    abort();
  }
  if (record->state != RF_RECORD_UNJUDGED) return false;
  fprintf(stderr, "riffle could not judge: %s\n", record->reason);
  _Exit(3);
}

static void start_alone(void) {
  let_signals_through();
  do {
    rf_warm_up(rf_test);
  } while (rf_share->record.state != RF_RECORD_FINISHED && judge_alone());
  if (rf_share->identity.subject[0] != '\0') {
    fprintf(stderr, "riffle: subject: %s\n", rf_share->identity.subject);
  }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  had_threads = rf_has_unscheduled_thread;
  supervised = rf_worker_attach();
  if (supervised) {
    setvbuf(stdout, NULL, _IOLBF, 0);  // so that a crash loses none of it
    rf_worker_serve(rf_test);
  } else {
    rf_share_privately();
    for (int i = 1; i < *argc; i++) check_named_case((*argv)[i]);
  }
  return 0;
}

static void answer_if_done(void) {
  if (rf_job_goes_on()) return;
  rf_worker_answer();
  rf_worker_serve(rf_test);
}

// libFuzzer begins with an empty input, and for want of a corpus a newline. Both are the simplest
// scenario, which the warm-up has just run.
static bool repeats_warm_up(const uint8_t *input, size_t size) {
  return rf_share->tally.runs == 0 && !rf_test_reads_bytes() &&
         (size == 0 || (size == 1 && input[0] == '\n'));
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  if (!supervised) {
    if (rf_share->tally.progress == 0) start_alone();
    do {
      try_input(input, size);
    } while (judge_alone());
    return 0;
  }
  // libFuzzer's would save the input, which the supervisor does not need, and can hang under TSan.
  if (__sanitizer_set_death_callback != NULL) __sanitizer_set_death_callback(NULL);
  if (repeats_warm_up(input, size)) return 0;
  try_input(input, size);
  answer_if_done();
  return 0;
}

// A sanitizer makes memcpy slow.
__attribute__((no_builtin("memcpy"))) static void copy_input(uint8_t *restrict to,
                                                             const uint8_t *from, size_t size) {
  for (size_t i = 0; i < size; i++) to[i] = from[i];
}

// libFuzzer spends as long on an input as a short run takes, and learns nothing from most. So the
// longer coverage has stood still, the more siblings of each input are run without it. One that
// covers something new is given to libFuzzer to run again, and keep.
size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t max_size, unsigned seed) {
  enum { DULL_RUNS_A_SIBLING = 128, MOST_SIBLINGS = 127 };
  static uint8_t sibling[RF_MAX_GENERATED_BYTES];
  static uint64_t news_at;
  is_past_corpus = true;
  if (!supervised || rf_test_reads_bytes() || rf_share->job.plain_mutator ||
      MAX(size, max_size) > sizeof sibling) {
    return rf_mutate(input, size, max_size, seed);
  }
  if (rf_counters_take_news()) news_at = rf_share->tally.runs;
  uint64_t count = MIN((rf_share->tally.runs - news_at) / DULL_RUNS_A_SIBLING, MOST_SIBLINGS);
  if (count > 0 && rf_has_instrumented_library()) count = 0;
  for (; count > 0; count--) {
    copy_input(sibling, input, size);
    size_t sibling_size = rf_mutate(sibling, size, max_size, seed);
    rf_run_plan plan = plan_input(sibling, sibling_size);
    rf_trial(&plan);
    answer_if_done();
    if (!rf_counters_take_news()) continue;
    news_at = rf_share->tally.runs;
    copy_input(input, sibling, sibling_size);
    return sibling_size;
  }
  return rf_mutate(input, size, max_size, seed);
}
