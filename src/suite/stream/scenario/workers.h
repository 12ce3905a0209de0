// The threads on which fake sources answer. They share no code with any subject, so that a bug
// in one cannot bend the scenario.
#ifndef RIFFLE_SUITE_STREAM_SCENARIO_WORKERS_H
#define RIFFLE_SUITE_STREAM_SCENARIO_WORKERS_H

#include "base/lock.h"
#include "worker/harness/harness.h"

typedef enum rf_moment {
  RF_WORK_STARTS,
  RF_TERMINAL_STARTS,
  RF_FAILURE_STARTS,
  RF_WORK_RUNS_OUT,
  RF_MOMENTS,
} rf_moment;

typedef struct rf_work {
  void (*run)(struct rf_work *work);
  const void *owner;
  bool is_terminal;
  bool is_failure;
  bool is_held;     // Until nothing else can run.
  bool waits_turn;  // For the owner's earlier work to return.

  struct rf_work *next;
  bool is_running;
  pthread_t thread;
} rf_work;

typedef struct rf_workers {
  // Set before the start.
  uint32_t count;
  bool newest_first;
  void (*on_quiet)(void *argument);  // If set, a thread releases held work, and calls this first.
  void *argument;

  pthread_t threads[RF_MAX_DRAWN_THREADS];
  pthread_t releaser;
  rf_mutex lock;
  pthread_cond_t work_came;
  pthread_cond_t changed;
  struct {
    rf_work *oldest;  // Queued or running.
    uint32_t sleepers;
    uint32_t passed[RF_MOMENTS];
    bool is_watched[RF_MOMENTS];
    bool stopping;
  } locked;
} rf_workers;

void rf_workers_start(rf_workers *workers);
void rf_workers_post(rf_workers *workers, rf_work *work);
// Posts only if the owner has work queued, or running on another thread.
bool rf_workers_post_if_busy(rf_workers *workers, rf_work *work);
// Waits for `moment`, or until there is no work.
void rf_workers_await(rf_workers *workers, rf_moment moment);
// Finishes the work and joins the threads.
void rf_workers_stop(rf_workers *workers);

#endif
