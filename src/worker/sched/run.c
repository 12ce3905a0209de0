// The life of a run and of its threads.
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "worker/sched/core.h"
#include "worker/sched/model/robust.h"
#include "worker/sched/object.h"
#include "worker/sched/sanitizer.h"

rf_scheduler rf_sched;
_Thread_local rf_thread *rf_self;
unsigned rf_set_extra_words;

static const char *abandon_reason = "";
static void (*run_main)(void);

// An assignment might call memset, which is slow and which TSan would see.
RF_INLINE void clear(void *from, size_t size) {
  typedef uint32_t __attribute__((vector_size(16), aligned(4), may_alias)) block;
#pragma GCC unroll 64
  for (size_t at = 0; at < size; at += sizeof(block)) {
    *(block *)((char *)from + MIN(at, size - sizeof(block))) = (block){0};
  }
}

// Ids follow the order of creation. Only when they run out is a gone thread's id used again.
static rf_thread *find_slot(rf_sched_log *log) {
  if (log->thread_count < RF_THREAD_ROOM) {
    rf_thread *thread = &rf_sched.threads[log->thread_count];
    thread->id = (uint16_t)log->thread_count;
    thread->points = 0;
    clear(rf_sched.choices_made[thread->id], sizeof *rf_sched.choices_made);
    return thread;
  }
  for (rf_thread *thread = rf_sched.threads + 1; thread < rf_sched.threads + RF_THREAD_ROOM;
       thread++) {
    if (thread->finished && (thread->joined || thread->detached)) return thread;
  }
  static char reason[40];
  snprintf(reason, sizeof reason, "more than %d threads at once", RF_THREAD_ROOM);
  rf_abandon(RF_RUN_UNMODELLED, reason);
}

rf_thread *rf_thread_create(void *(*main)(void *), void *argument,
                            const pthread_attr_t *attributes) {
  rf_sched_log *log = rf_sched.config.log;
  rf_thread *thread = find_slot(log);
  clear(&thread->observing, sizeof *thread - offsetof(rf_thread, observing));
  thread->op = RF_OP_START;
  thread->address = thread;
  thread->site = (const void *)main;
  thread->deadline_ns = RF_NEVER;
  thread->created_at = rf_sched.memory_time;
  thread->main = main;
  thread->argument = argument;
  if (rf_sched.backend->create(thread, attributes) != 0) {
    rf_abandon(RF_RUN_UNMODELLED, "this machine would not give the scheduler another thread");
  }
  if (log->thread_count < RF_THREAD_ROOM) rf_set_extra_words = log->thread_count++ / 64;
  if (rf_set_extra_words != 0) rf_sched.quick_until = 0;
  log->thread_names[thread->id][0] = '\0';
  rf_set_add(&rf_sched.live, thread->id);
  rf_set_add(&rf_sched.enabled, thread->id);
  if (rf_sched.config.trace) rf_trace_start(thread);
  return thread;
}

void rf_thread_finish(rf_thread *self) {
  RF_INVARIANT(rf_set_has(&rf_sched.live, self->id));
  rf_robust_end_thread(self);
  self->finished = true;
  rf_set_remove(&rf_sched.live, self->id);
  rf_set_remove(&rf_sched.enabled, self->id);
  rf_wake_all(self);
  if (rf_set_empty(&rf_sched.live)) {
    rf_sched.backend->leave(self);
  } else {
    rf_step(self, RF_OP_EXIT, self, NULL);
  }
}

void rf_thread_name(rf_thread *thread, const char *name) {
  RF_SET_TEXT(rf_sched.config.log->thread_names[thread->id], name);
  rf_sched.backend->name(thread, name);
}

void rf_abandon(rf_run_end end, const char *reason) {
  rf_sched.end = end;
  abandon_reason = reason;
  if (rf_self == NULL) {  // not even the first thread could start, so there is no run to leave
    fprintf(stderr, "riffle: %s\n", reason);
    _exit(3);
  }
  if (rf_sched.config.fresh_process) {
    rf_self = NULL;
    rf_sched.config.on_abandon(end);
  }
  for (;;) rf_sched.backend->leave(rf_self);
}

void rf_misuse(rf_thread *self, const char *message) {
  self->observing++;
  rf_sched.config.on_misuse(message);
  self->observing--;
}

static void *first_thread_main(void *unused) {
  run_main();
  return unused;
}

static void reset(const rf_sched_config *config) {
  rf_sched.config = *config;
  rf_sched.is_watched = config->trace || rf_has_asan() || rf_has_tsan();
  rf_sched.backend = &rf_turns_backend;
  rf_sched.switches_inline = rf_sched.may_be_disturbed = false;
#if RF_HAVE_FIBERS
  if (config->backend == RF_BACKEND_FIBERS) rf_sched.backend = &rf_fiber_backend;
#endif
  rf_sched.enabled = rf_sched.live = rf_sched.timed = (rf_thread_set){0};
  rf_sched.spurious = rf_sched.quiet_waiters = (rf_thread_set){0};
  rf_sched.quick_until = rf_sched.idle_jumps = rf_sched.spins = rf_sched.memory_time = 0;
  rf_sched.has_stale_read = false;
  rf_sched.now_ns = rf_sched.reading_ns = 0;
  rf_sched.next_deadline_ns = RF_NEVER;
  rf_sched.end = RF_RUN_FINISHED;
  rf_log_clear(config->log);
  rf_objects_reset();
  rf_robust_begin_run();
  rf_fair_reset();
  rf_spinning_was_work();
}

static void end_policy(void) {
  const rf_sched_config *config = &rf_sched.config;
  if (config->log->fair_from == 0 && config->policy->end != NULL) config->policy->end();
}

rf_run_end rf_sched_run(const rf_sched_config *config, void (*main)(void)) {
  if (RF_IS_STARTING) {  // in a copy of a process that stopped there
    rf_sched.config = *config;
    config->policy->begin();
    rf_self = &rf_sched.threads[0];
    main();
  }
  reset(config);
  run_main = main;
  config->policy->begin();
  rf_sched.backend->run(rf_thread_create(first_thread_main, NULL, NULL));
  RF_INVARIANT(rf_sched.end != RF_RUN_FINISHED || rf_set_empty(&rf_sched.live));
  end_policy();
  return rf_sched.end;
}

void rf_sched_quit(void) {
  rf_sched.quick_until = 0;  // so that the policy sees this step
  if (rf_self != NULL && rf_set_count(&rf_sched.live) > 1) rf_step(rf_self, RF_OP_QUIT, NULL, NULL);
  rf_self = NULL;
  end_policy();
}

const char *rf_sched_reason(void) {
  return abandon_reason;
}

bool rf_sched_active(void) {
  return rf_self != NULL;
}

void *rf_sched_leave(void) {
  rf_thread *self = rf_self;
  rf_self = NULL;
  return self;
}

void rf_sched_return(void *token) {
  rf_self = token;
}
