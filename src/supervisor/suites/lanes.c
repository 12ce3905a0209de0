#include "supervisor/suites/lanes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/process/child.h"
#include "supervisor/report/fields.h"
#include "supervisor/search/journal.h"
#include "supervisor/suites/lane.h"
#include "supervisor/suites/rows.h"

enum { TICK_MS = 100 };

typedef struct {
  const rf_tests *tests;
  const rf_options *options;
  rf_board *board;
  pid_t processes[RF_MAX_JOBS];
  struct pollfd channels[RF_MAX_JOBS];  // -1 once the lane has ended
  size_t count, running;
  json_t *results;
  size_t done, failed;
  bool is_whole;
} lanes;

// In a group of its own it hears of Ctrl-C just once, from its parent.
__attribute__((noreturn)) static void become_lane(const lanes *self, pid_t parent, int channel) {
  setpgid(0, 0);
  signal(SIGTTOU, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  rf_run_lane(self->tests, self->options, self->board, self->count == 0, channel);
  _exit(rf_journal_has_lost(self->options->output.journal));
}

static bool start_lane(lanes *self) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return false;
  pid_t parent = getpid();
  fflush(NULL);
  pid_t process = fork();
  if (process == 0) become_lane(self, parent, ends[1]);
  close(ends[1]);
  if (process < 0) {
    close(ends[0]);
    return false;
  }
  self->processes[self->count] = process;
  self->channels[self->count++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
  self->running++;
  return true;
}

static void take_result(lanes *self, size_t index, json_t *result) {
  json_array_set(self->results, index, result);
  self->done++;
  self->failed += rf_row_kind_of(result) == RF_ROW_FAILED;
  if (!rf_interrupted()) rf_say_why_unjudged(result);
  if (self->options->output.json) rf_json_print(json_incref(result), RF_JSON_DIGITS);
}

static void reap(lanes *self, size_t lane) {
  close(self->channels[lane].fd);
  self->channels[lane].fd = -1;
  self->running--;
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(self->processes[lane], &status, 0));
  self->is_whole &= status == 0;
}

static void hear(lanes *self, size_t lane) {
  json_auto_t *news = json_loadfd(self->channels[lane].fd, JSON_DISABLE_EOF_CHECK, NULL);
  json_t *result = json_object_get(news, "result");
  if (news == NULL) {
    reap(self, lane);
  } else if (result != NULL) {
    take_result(self, (size_t)rf_field_count(news, "index"), result);
  } else {
    rf_say("%s", rf_field_text(news, "text"));
  }
}

static void pass_on_interrupt(const lanes *self) {
  for (size_t i = 0; i < self->count; i++) {
    if (self->channels[i].fd >= 0) kill(self->processes[i], rf_terminated() ? SIGTERM : SIGINT);
  }
}

static void listen_to_all(lanes *self) {
  double started_s = rf_now_s();
  for (bool has_passed_on = false; self->running > 0;) {
    if (rf_interrupted() && !has_passed_on) {
      pass_on_interrupt(self);
      has_passed_on = true;
    }
    size_t total = self->tests->count;
    rf_progress("%zu of %zu tests begun, %zu done, %zu failed; %" PRIu64 " runs in %.0f s",
                MIN(self->board->next, total), total, self->done, self->failed,
                (uint64_t)self->board->runs, rf_now_s() - started_s);
    if (poll(self->channels, self->count, TICK_MS) <= 0) continue;
    for (size_t i = 0; i < self->count; i++) {
      if (self->channels[i].revents != 0) hear(self, i);
    }
  }
}

static void account_for_the_lost(lanes *self) {
  RF_SCOPED rf_outcome *outcome = rf_allocate(1, sizeof *outcome);
  RF_SET_TEXT(outcome->unjudged, "the process that was to search it has died");
  for (size_t i = 0; i < self->tests->count; i++) {
    if (!json_is_null(json_array_get(self->results, i))) continue;
    RF_SET_TEXT(outcome->target, self->tests->items[i].name);
    rf_journal_add(self->options->output.journal, NULL, outcome);
    json_auto_t *result = rf_outcome_json(outcome);
    take_result(self, i, result);
  }
}

static void run_lanes(lanes *self) {
  size_t wanted = MIN(self->options->workers.jobs, self->tests->count);
  self->board->lanes = (unsigned)wanted;
  while (self->count < wanted && start_lane(self)) continue;
  if (self->count < wanted) rf_complain("cannot start every job: %s", strerror(errno));
  listen_to_all(self);
}

json_t *rf_search_tests(const rf_tests *tests, const rf_options *options, bool *is_whole) {
  lanes self = {.tests = tests, .options = options, .results = json_array(), .is_whole = true};
  for (size_t i = 0; i < tests->count; i++) json_array_append_new(self.results, json_null());
  self.board =
      mmap(NULL, sizeof *self.board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (self.board != MAP_FAILED) {
    run_lanes(&self);
    munmap(self.board, sizeof *self.board);
  }
  account_for_the_lost(&self);
  *is_whole &= self.is_whole;
  return self.results;
}
