#include "supervisor/client/pool.h"

#include "base/lock.h"
#include "base/memory.h"
#include "supervisor/console.h"

typedef struct {
  const rf_client *client;
  const rf_client_pool_orders *orders;
  rf_mutex lock;  // held around each call to the orders
  atomic_bool cancelled;
} pool;

static bool take_order(pool *c, rf_scene *scene, uint64_t *ticket) {
  rf_lock(&c->lock);
  bool more = !atomic_load(&c->cancelled) && !rf_interrupted() &&
              c->orders->next(c->orders->context, scene, ticket);
  rf_unlock(&c->lock);
  return more;
}

static void *work(void *context) {
  pool *c = context;
  rf_scene scene;
  for (uint64_t ticket = 0; take_order(c, &scene, &ticket);) {
    rf_client_run run = rf_run_client(c->client, &scene, &c->cancelled);
    rf_lock(&c->lock);
    if (!c->orders->take(c->orders->context, &run, ticket)) atomic_store(&c->cancelled, true);
    rf_unlock(&c->lock);
    free(run.exchanges);
  }
  return NULL;
}

// The caller is one of the pool, so the work gets done however few threads start.
void rf_client_pool_run(const rf_client *client, const rf_client_pool_orders *orders) {
  pool c = {.client = client, .orders = orders, .lock = RF_MUTEX_INIT};
  RF_SCOPED pthread_t *threads = rf_allocate(client->jobs, sizeof *threads);
  uint32_t count = 0;
  while (count + 1 < client->jobs && pthread_create(&threads[count], NULL, work, &c) == 0) count++;
  work(&c);
  while (count > 0) pthread_join(threads[--count], NULL);
}
