#include "supervisor/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/console.h"
#include "supervisor/files.h"
#include "supervisor/process/diagnose.h"
#include "supervisor/process/spawn.h"
#include "supervisor/program/files/scratch.h"

enum { KEPT_OUTPUT_BYTES = 256 << 10, MAX_OUTPUT_BYTES = 16 << 20 };

static void require(bool done, const char *what) {
  if (done) return;
  rf_complain("cannot %s: %s", what, strerror(errno));
  exit(RF_EXIT_UNJUDGED);
}

void rf_child_open(rf_child *child) {
  *child = (rf_child){.memory = memfd_create("riffle", MFD_CLOEXEC), .left_file = -1};
  require(child->memory >= 0 && ftruncate(child->memory, sizeof(rf_shared)) == 0,
          "make shared memory");
  child->shared =
      mmap(NULL, sizeof(rf_shared), PROT_READ | PROT_WRITE, MAP_SHARED, child->memory, 0);
  require(child->shared != MAP_FAILED, "map shared memory");
  child->shared->version = RF_PROTOCOL_VERSION;
  child->shared->size = sizeof(rf_shared);
  child->shared->job.strategy = RF_ANY_STRATEGY;
}

void rf_child_close(rf_child *child) {
  rf_child_kill(child);
  munmap(child->shared, sizeof(rf_shared));
  close(child->memory);
  if (child->left_file >= 0) close(child->left_file);
  free(child->output);
}

static void start(rf_child *child, const rf_launch *launch) {
  int sockets[2];
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0, "make a socket");
  child->socket = sockets[0];
  child->output_file = memfd_create("output", MFD_CLOEXEC);
  require(child->output_file >= 0 && fcntl(child->output_file, F_SETFL, O_APPEND) == 0,
          "make a file for a worker's output");
  child->shared->program = (rf_program_state){.is_program = launch->target->program != NULL};
  child->progress_at_start = child->shared->tally.progress;
  if (launch->target->program != NULL && launch->symbolize && child->left_file < 0) {
    child->left_file = memfd_create("left", MFD_CLOEXEC);
  }
  child->pid = rf_spawn_worker(launch, sockets[1], child);
  require(child->pid > 0, "start a worker");
  close(sockets[1]);
}

void rf_child_submit(rf_child *child, const rf_launch *launch) {
  free(child->output);
  child->output = NULL;
  child->shared->record.finding_count = 0;
  child->shared->record.state = RF_RECORD_FINISHED;
  child->shared->record.is_suspected = false;
  child->shared->program.failed_status = 0;
  if (child->pid == 0) start(child, launch);
  child->busy = true;
  child->watchdog = (rf_watchdog){0};
  child->ticked_at_s = rf_now_s();
  send(child->socket, "J", 1, MSG_NOSIGNAL);  // if the worker is gone, the wait will say so
}

static char *read_output(int file) {
  off_t size = lseek(file, 0, SEEK_END);
  off_t from = size > KEPT_OUTPUT_BYTES ? size - KEPT_OUTPUT_BYTES : 0;
  return rf_read_printable(file, (size_t)from, (size_t)(size - from));
}

// A guard removes its keeper's folder as it ends, unless it is killed first.
static void clear_scratch(rf_child *child) {
  if (child->scratch != NULL && rf_scratch_remove(child->scratch)) {
    rf_record *record = &child->shared->record;
    record->state = RF_RECORD_UNJUDGED;
    record->finding_count = 0;
    RF_SET_TEXT(record->reason, "the process that keeps the program's files apart was killed");
  }
  free(child->scratch);
  child->scratch = NULL;
}

// A process that is already exiting keeps its own status.
static int reap(rf_child *child) {
  kill(child->pid, SIGTERM);
  int status = 0;
  struct rusage usage = {0};
  while (wait4(child->pid, &status, 0, &usage) < 0 && errno == EINTR) continue;
  if (usage.ru_maxrss > child->peak_kb) child->peak_kb = usage.ru_maxrss;
  free(child->output);
  child->output = read_output(child->output_file);
  close(child->socket);
  close(child->output_file);
  clear_scratch(child);
  child->pid = 0;
  child->busy = false;
  return status;
}

void rf_child_kill(rf_child *child) {
  if (child->pid != 0) reap(child);
}

static void hear_from(rf_child *child) {
  char byte = 0;
  child->busy = false;
  bool lives = recv(child->socket, &byte, 1, 0) == 1;
  if (lives && byte == RF_JOB_DONE) return;
  if (lives) child->output = read_output(child->output_file);
  int status = lives ? 0 : reap(child);
  bool ran = child->shared->tally.progress != child->progress_at_start;
  rf_diagnose_death(child->shared, ran, status, child->output);
}

void rf_child_stop(rf_child *child) {
  struct pollfd socket = {.fd = child->socket, .events = POLLIN};
  if (child->busy && poll(&socket, 1, 0) == 1) hear_from(child);
  rf_child_kill(child);
}

// A sanitizer that reports a fatal signal calls no hook, and may then wait for its symbolizer.
static bool has_begun_a_report(const rf_child *child) {
  RF_SCOPED char *output = read_output(child->output_file);
  return strstr(output, "DEADLYSIGNAL") != NULL;
}

// Returns true if the watchdog ended the child.
static bool watch(rf_child *child) {
  double now_s = rf_now_s();
  if ((int)((now_s - child->ticked_at_s) * 1000) < RF_WATCHDOG_TICK_MS) return false;
  child->ticked_at_s = now_s;
  const rf_shared *shared = child->shared;
  if (shared->record.state == RF_RECORD_RUNNING &&
      lseek(child->output_file, 0, SEEK_END) > MAX_OUTPUT_BYTES) {
    require(ftruncate(child->output_file, 0) == 0, "drop a worker's old output");
  }
  const rf_sched_log *log = &shared->record.log;
  pid_t running = shared->program.pid != 0 ? shared->program.pid : child->worker;
  rf_watchdog_tick(&child->watchdog, running,
                   shared->tally.progress << 32 ^ (log->steps + log->skipped_points));
  if (!rf_is_stalled(&shared->record, &child->watchdog)) return false;
  if (shared->record.state == RF_RECORD_RUNNING && has_begun_a_report(child)) {
    child->shared->record.state = RF_RECORD_REPORTING;
    return false;
  }
  const char *call = rf_blocking_call(running);
  reap(child);
  rf_diagnose_stall(child->shared, &child->watchdog, call);
  return true;
}

rf_child *rf_children_wait(rf_child *children, size_t count) {
  struct pollfd sockets[RF_MAX_JOBS];
  for (size_t i = 0; i < count; i++) {
    sockets[i] =
        (struct pollfd){.fd = children[i].busy ? children[i].socket : -1, .events = POLLIN};
  }
  poll(sockets, count, RF_WATCHDOG_TICK_MS);
  static size_t first;  // goes round, so that a child that answers often cannot starve the rest
  first++;
  for (size_t turn = 0; turn < count; turn++) {
    size_t i = (first + turn) % count;
    if (sockets[i].revents != 0) {
      hear_from(&children[i]);
      return &children[i];
    }
    if (children[i].busy && watch(&children[i])) return &children[i];
  }
  return NULL;
}

static void copy_items(void *to, const void *from, size_t count, size_t item_size) {
  if (count > 0) memcpy(to, from, count * item_size);
}

void rf_child_give(rf_child *child, const rf_case *given) {
  rf_given *shared = &child->shared->given;
  shared->draw_count = given->draw_count;
  shared->decision_count = given->decision_count;
  shared->input_size = given->input_size;
  copy_items(shared->draws, given->draws, given->draw_count, sizeof *given->draws);
  copy_items(shared->decisions, given->decisions, given->decision_count, sizeof *given->decisions);
  copy_items(shared->input, given->input, given->input_size, 1);
  // A replay owes nothing to the cases before it.
  if (child->shared->job.trace) child->shared->tally.loops = (rf_loops){0};
  child->shared->job.fair_from = given->fair_from;
  child->shared->job.loose = given->loose;
  child->shared->job.max_delay_ms = given->max_delay_ms;
  // A worker is shown its machine as it starts.
  rf_machine *machine = &child->shared->job.machine;
  if (machine->cores != given->machine.cores || machine->clock_s != given->machine.clock_s) {
    if (child->shared->program.is_program) rf_child_kill(child);
    *machine = given->machine;
  }
  // And it keeps the output that it compares others with.
  rf_terms terms;
  rf_terms_read(&terms, given);
  if (!rf_terms_are_same(&terms, &child->shared->job.terms)) rf_child_kill(child);
  child->shared->job.terms = terms;
  child->shared->job.checkpoint_event = given->event_count;
}
