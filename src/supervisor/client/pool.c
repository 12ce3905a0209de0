#include "supervisor/client/pool.h"

#include <semaphore.h>

#include "base/lock.h"
#include "base/memory.h"
#include "supervisor/console.h"

typedef struct {
  const rf_client *client;
  const rf_client_pool_orders *orders;
  rf_mutex lock;  // held around each call to the orders
  atomic_bool cancelled;
  sem_t starts;  // a command holds one from its start until it first rests
} pool;

static bool take_order(pool *c, rf_scene *scene, uint64_t *ticket) {
  double deadline_s = c->orders->deadline_s;
  rf_lock(&c->lock);
  bool more = !atomic_load(&c->cancelled) && !rf_interrupted() &&
              (deadline_s == 0 || rf_now_s() < deadline_s) &&
              c->orders->next(c->orders->context, scene, ticket);
  rf_unlock(&c->lock);
  return more;
}

static void let_another_start(rf_client_reins *reins) {
  sem_post(&((pool *)reins->context)->starts);
}

static bool make_a_run(pool *c, rf_client_reins *reins) {
  rf_scene scene;
  uint64_t ticket = 0;
  if (!take_order(c, &scene, &ticket)) return false;
  rf_client_run run = rf_run_client(c->client, &scene, reins);
  rf_lock(&c->lock);
  if (!c->orders->take(c->orders->context, &run, ticket)) atomic_store(&c->cancelled, true);
  rf_unlock(&c->lock);
  rf_client_run_free(&run);
  return true;
}

static void *work(void *context) {
  pool *c = context;
  for (bool more = true; more;) {
    rf_client_reins reins = {&c->cancelled, c->orders->deadline_s, let_another_start, c};
    while (sem_wait(&c->starts) != 0) continue;
    more = make_a_run(c, &reins);
    if (reins.on_rest != NULL) reins.on_rest(&reins);
  }
  return NULL;
}

// A thread that has made a run may be confined for good, so the caller makes one only if it must.
void rf_client_pool_run(const rf_client *client, const rf_client_pool_orders *orders) {
  pool c = {.client = client, .orders = orders, .lock = RF_MUTEX_INIT};
  sem_init(&c.starts, 0, client->starts);
  RF_SCOPED pthread_t *threads = rf_allocate(client->jobs, sizeof *threads);
  uint32_t count = 0;
  while (count < client->jobs && pthread_create(&threads[count], NULL, work, &c) == 0) count++;
  if (count == 0) work(&c);
  while (count > 0) pthread_join(threads[--count], NULL);
  sem_destroy(&c.starts);
}
