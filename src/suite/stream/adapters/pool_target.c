// Threads submit tasks, some of which submit more, and the pool is destroyed with work queued.
#include <errno.h>
#include <riffle/stream.h>

#include "worker/harness/harness.h"

enum { MAX_SUBMITTERS = 3, MAX_TASKS = 3 };

typedef struct chore {
  struct submitter *submitter;
  uint32_t index;
  rf_task task;
  struct chore *child;    // Submitted by this one.
  struct chore *awaited;  // Its child, or the next task of its submitter.
  rf_future *done;
  uint32_t runs;  // In observer sections only.
} chore;

typedef struct submitter {
  struct workload *load;
  uint32_t number;
  uint32_t count;
  chore chores[MAX_TASKS];
  chore children[MAX_TASKS];
} submitter;

typedef struct workload {
  rf_pool *pool;
  uint32_t threads;
  uint32_t count;
  submitter submitters[MAX_SUBMITTERS];
  bool has_waiter;
  bool awaits_tasks;  // In place of the submitters, which may then still be inside the pool.
  // In observer sections only.
  uint32_t running;
  bool ran_in_parallel;
  bool destroying;
  bool submitted_during_destroy;
  bool destroyed;
} workload;

static void note_start(chore *self) {
  workload *load = self->submitter->load;
  bool follows_another = self->index > 0 && self->index < MAX_TASKS;
  rf_observe_begin();
  rf_event("task %u.%u runs", self->submitter->number, self->index + 1);
  if (++self->runs > 1) rf_fail("value-repeated", "A task ran twice.");
  if (++load->running > load->threads) rf_fail("bound-exceeded", "More tasks ran than threads.");
  if (load->threads == 1 && follows_another && self[-1].runs == 0) {
    rf_fail("value-misordered", "A task ran before one that was submitted earlier.");
  }
  load->ran_in_parallel |= load->running > 1;
  load->submitted_during_destroy |= self->child && load->destroying;
  rf_observe_end();
}

static void run_chore(void *argument) {
  chore *self = argument;
  workload *load = self->submitter->load;
  self->task.next = &self->task;  // The memory is ours again.
  note_start(self);
  rf_point();
  if (self->child) rf_pool_submit(load->pool, &self->child->task);
  if (self->awaited) rf_future_wait(self->awaited->done);
  rf_future_complete(self->done, rf_result_end());
  rf_observe_begin();
  load->running--;
  if (load->destroyed) rf_fail("work-after-close", "A task ran after the pool was destroyed.");
  rf_observe_end();
}

static void *submit_all(void *argument) {
  submitter *self = argument;
  for (uint32_t i = 0; i < self->count; i++)
    rf_pool_submit(self->load->pool, &self->chores[i].task);
  return NULL;
}

static chore *prepare(chore *self, submitter *owner, uint32_t index) {
  *self = (chore){.submitter = owner,
                  .index = index,
                  .task = {.run = run_chore, .argument = self},
                  .done = rf_future_new()};
  return self;
}

// Only one task waits for another, and only if a second thread can run that.
static void draw_chore(submitter *owner, uint32_t index) {
  workload *load = owner->load;
  chore *parent = prepare(&owner->chores[index], owner, index);
  if (rf_draw_rare(3, 1, "task.%u.%u.submits", owner->number, index + 1)) {
    parent->child = prepare(&owner->children[index], owner, MAX_TASKS + index);
  }
  if (load->threads == 1 || load->has_waiter) return;
  if (!parent->child && index + 1 == owner->count) return;
  load->has_waiter = rf_draw_rare(2, 1, "task.%u.%u.waits", owner->number, index + 1);
  if (load->has_waiter) parent->awaited = parent->child ? parent->child : parent + 1;
}

static void draw_workload(workload *load) {
  load->threads = rf_draw_threads(4);
  load->count = 1 + rf_draw(MAX_SUBMITTERS - 1, "extra-submitters");
  for (uint32_t i = 0; i < load->count; i++) {
    submitter *next = &load->submitters[i];
    *next = (submitter){.load = load, .number = i + 1};
    next->count = rf_draw(MAX_TASKS, "submitter.%u.tasks", i + 1);
    for (uint32_t index = 0; index < next->count; index++) draw_chore(next, index);
  }
  load->awaits_tasks = rf_draw(1, "awaits-tasks");
  rf_fail_allocation(rf_draw_rare(16, 1, "allocation.fails-at"));
  rf_fail_thread_creation(rf_draw_rare(8, load->threads, "thread.fails-at"));
}

static void await_tasks(const workload *load) {
  for (const submitter *one = load->submitters; one < load->submitters + load->count; one++) {
    for (uint32_t i = 0; i < one->count; i++) rf_future_wait(one->chores[i].done);
  }
}

static void destroy(workload *load) {
  rf_observe_begin();
  rf_event("destroy");
  load->destroying = true;
  rf_observe_end();
  rf_pool_destroy(load->pool);
  rf_observe_begin();
  load->destroyed = true;
  rf_observe_end();
}

static void submit_and_destroy(workload *load) {
  pthread_t threads[MAX_SUBMITTERS];
  uint32_t count = load->count;
  for (uint32_t i = 1; i < count; i++) {
    threads[i] = rf_spawn(submit_all, &load->submitters[i], "submitter-%u", i + 1);
  }
  submit_all(&load->submitters[0]);
  if (load->awaits_tasks) {
    await_tasks(load);
    destroy(load);
  }
  for (uint32_t i = 1; i < count; i++) pthread_join(threads[i], NULL);
  if (!load->awaits_tasks) destroy(load);
}

static void audit_refusal(rf_error *error) {
  int code = rf_error_code(error);
  rf_event("the pool does not start");
  if (!(code == ENOMEM && rf_allocation_failed()) &&
      !(code == EAGAIN && rf_thread_creation_failed())) {
    rf_fail("error-invented", "The pool did not start: %s.", rf_error_message(error));
  }
  rf_error_release(error);
}

static void audit_and_free(const workload *load, const chore *parent) {
  bool all_ran = parent->runs > 0 && (!parent->child || parent->child->runs > 0);
  if (load->destroyed && !all_ran) rf_fail("value-lost", "A task never ran.");
  if (all_ran && parent->task.next != &parent->task) {
    rf_fail("memory-error", "The pool wrote to a task that it had begun to run.");
  }
  if (parent->child) rf_future_release(parent->child->done);
  rf_future_release(parent->done);
}

void rf_test(void) {
  workload load = {0};
  draw_workload(&load);
  rf_error *error = rf_pool_new(load.threads, &load.pool);
  if (error) {
    audit_refusal(error);
  } else {
    if (rf_thread_creation_failed()) rf_fail("error-lost", "A thread failed to start, unreported.");
    submit_and_destroy(&load);
  }
  for (const submitter *one = load.submitters; one < load.submitters + load.count; one++) {
    for (uint32_t i = 0; i < one->count; i++) audit_and_free(&load, &one->chores[i]);
  }
  rf_reach("tasks-in-parallel", load.ran_in_parallel);
  rf_reach("task-waits-for-task", load.destroyed && load.has_waiter);
  rf_reach("destroy-once-tasks-are-done", load.destroyed && load.awaits_tasks);
  rf_reach("submit-during-destroy", load.submitted_during_destroy);
  rf_reach("failed-allocation", rf_allocation_failed());
  rf_reach("failed-thread", rf_thread_creation_failed());
}
