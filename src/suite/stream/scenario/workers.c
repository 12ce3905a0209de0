#include "suite/stream/scenario/workers.h"

static bool has_turn_locked(const rf_workers *workers, const rf_work *work)
    RF_REQUIRES(workers->lock) {
  if (!work->waits_turn) return true;
  const rf_work *first = workers->locked.oldest;
  while (first->owner != work->owner) first = first->next;
  return first == work;
}

// The next work to run, or with `held` the next to release.
static rf_work *choose_locked(const rf_workers *workers, bool held) RF_REQUIRES(workers->lock) {
  rf_work *chosen = NULL;
  for (rf_work *work = workers->locked.oldest; work; work = work->next) {
    if (work->is_running || work->is_held != held) continue;
    if (!held && !has_turn_locked(workers, work)) continue;
    chosen = work;
    if (!workers->newest_first) break;
  }
  return chosen;
}

static bool is_over_locked(const rf_workers *workers) RF_REQUIRES(workers->lock) {
  return workers->locked.stopping && !workers->locked.oldest;
}

static void wake_worker_locked(rf_workers *workers) RF_REQUIRES(workers->lock) {
  if (workers->locked.sleepers > 0) pthread_cond_signal(&workers->work_came);
}

static void wake_all_locked(rf_workers *workers) RF_REQUIRES(workers->lock) {
  if (workers->locked.sleepers > 0) pthread_cond_broadcast(&workers->work_came);
  if (workers->on_quiet) pthread_cond_broadcast(&workers->changed);
}

static void announce_locked(rf_workers *workers, rf_moment moment) RF_REQUIRES(workers->lock) {
  workers->locked.passed[moment]++;
  if (!workers->locked.is_watched[moment]) return;
  workers->locked.is_watched[moment] = false;
  pthread_cond_broadcast(&workers->changed);
}

static void run_locked(rf_workers *workers, rf_work *work) RF_REQUIRES(workers->lock) {
  work->is_running = true;
  work->thread = pthread_self();
  announce_locked(workers, RF_WORK_STARTS);
  if (work->is_terminal) announce_locked(workers, RF_TERMINAL_STARTS);
  if (work->is_failure) announce_locked(workers, RF_FAILURE_STARTS);
  rf_unlock(&workers->lock);
  work->run(work);
  rf_lock(&workers->lock);
  rf_work **place = &workers->locked.oldest;
  while (*place != work) place = &(*place)->next;
  *place = work->next;
  if (!workers->locked.oldest) announce_locked(workers, RF_WORK_RUNS_OUT);
  if (is_over_locked(workers)) wake_all_locked(workers);
}

static void *run_worker(void *argument) {
  rf_workers *workers = argument;
  rf_lock(&workers->lock);
  while (!is_over_locked(workers)) {
    rf_work *work = choose_locked(workers, false);
    if (work) {
      run_locked(workers, work);
      continue;
    }
    workers->locked.sleepers++;
    rf_wait(&workers->work_came, &workers->lock);
    workers->locked.sleepers--;
  }
  rf_unlock(&workers->lock);
  return NULL;
}

static void release_one_locked(rf_workers *workers) RF_REQUIRES(workers->lock) {
  rf_unlock(&workers->lock);
  if (rf_wait_quiet()) workers->on_quiet(workers->argument);
  rf_lock(&workers->lock);
  choose_locked(workers, true)->is_held = false;
  wake_worker_locked(workers);
}

static void *run_releaser(void *argument) {
  rf_workers *workers = argument;
  rf_lock(&workers->lock);
  while (!is_over_locked(workers)) {
    if (choose_locked(workers, true)) {
      release_one_locked(workers);
    } else {
      rf_wait(&workers->changed, &workers->lock);
    }
  }
  rf_unlock(&workers->lock);
  return NULL;
}

void rf_workers_start(rf_workers *workers) {
  rf_mark_scaffolding(workers, sizeof *workers);
  rf_mutex_init(&workers->lock);
  pthread_cond_init(&workers->work_came, NULL);
  pthread_cond_init(&workers->changed, NULL);
  for (uint32_t i = 0; i < workers->count; i++) {
    workers->threads[i] = rf_spawn(run_worker, workers, "worker-%u", i + 1);
  }
  if (workers->on_quiet) workers->releaser = rf_spawn(run_releaser, workers, "releaser");
}

static void post_locked(rf_workers *workers, rf_work *work) RF_REQUIRES(workers->lock) {
  rf_work **place = &workers->locked.oldest;
  while (*place) place = &(*place)->next;
  *place = work;
  if (work->is_held) {
    pthread_cond_broadcast(&workers->changed);
  } else {
    wake_worker_locked(workers);
  }
}

void rf_workers_post(rf_workers *workers, rf_work *work) {
  rf_lock(&workers->lock);
  post_locked(workers, work);
  rf_unlock(&workers->lock);
}

bool rf_workers_post_if_busy(rf_workers *workers, rf_work *work) {
  bool is_busy = false;
  rf_lock(&workers->lock);
  for (const rf_work *other = workers->locked.oldest; other; other = other->next) {
    bool is_mine = other->is_running && pthread_equal(other->thread, pthread_self());
    is_busy |= other->owner == work->owner && !is_mine;
  }
  if (is_busy) post_locked(workers, work);
  rf_unlock(&workers->lock);
  return is_busy;
}

void rf_workers_await(rf_workers *workers, rf_moment moment) {
  rf_lock(&workers->lock);
  uint32_t before = workers->locked.passed[moment];
  while (workers->locked.oldest && workers->locked.passed[moment] == before) {
    workers->locked.is_watched[moment] = workers->locked.is_watched[RF_WORK_RUNS_OUT] = true;
    rf_wait(&workers->changed, &workers->lock);
  }
  rf_unlock(&workers->lock);
}

void rf_workers_stop(rf_workers *workers) {
  rf_lock(&workers->lock);
  workers->locked.stopping = true;
  wake_all_locked(workers);
  rf_unlock(&workers->lock);
  for (uint32_t i = 0; i < workers->count; i++) pthread_join(workers->threads[i], NULL);
  if (workers->on_quiet) pthread_join(workers->releaser, NULL);
  pthread_cond_destroy(&workers->changed);
  pthread_cond_destroy(&workers->work_came);
  rf_mutex_destroy(&workers->lock);
}
