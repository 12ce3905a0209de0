#include "supervisor/client/crew.h"

#include "base/lock.h"
#include "base/memory.h"
#include "supervisor/console.h"

typedef struct {
  const rf_client *client;
  const rf_crew_orders *orders;
  rf_mutex lock;  // held around each call to the orders
  atomic_bool cancelled;
} crew;

static bool take_order(crew *c, rf_scene *scene, uint64_t *ticket) {
  rf_lock(&c->lock);
  bool more = !atomic_load(&c->cancelled) && !rf_interrupted() &&
              c->orders->next(c->orders->context, scene, ticket);
  rf_unlock(&c->lock);
  return more;
}

static void *work(void *context) {
  crew *c = context;
  rf_scene scene;
  for (uint64_t ticket = 0; take_order(c, &scene, &ticket);) {
    rf_visit *visit = rf_visit_run(c->client, &scene, &c->cancelled);
    rf_lock(&c->lock);
    if (!c->orders->take(c->orders->context, visit, ticket)) atomic_store(&c->cancelled, true);
    rf_unlock(&c->lock);
  }
  return NULL;
}

// The caller is one of the crew, so the work gets done however few threads start.
void rf_crew_run(const rf_client *client, const rf_crew_orders *orders) {
  crew c = {.client = client, .orders = orders, .lock = RF_MUTEX_INIT};
  pthread_t *threads = rf_allocate(client->jobs, sizeof *threads);
  uint32_t count = 0;
  while (count + 1 < client->jobs && pthread_create(&threads[count], NULL, work, &c) == 0) count++;
  work(&c);
  while (count > 0) pthread_join(threads[--count], NULL);
  free(threads);
}

typedef struct {
  const rf_scene *scene;
  uint32_t left;
  rf_repeats *repeats;
} repetition;

static bool next_repeat(void *context, rf_scene *scene, uint64_t *ticket) {
  repetition *r = context;
  if (r->left == 0) return false;
  *ticket = r->left--;
  *scene = *r->scene;
  return true;
}

static bool take_repeat(void *context, rf_visit *visit, uint64_t ticket) {
  (void)ticket;
  rf_repeats *repeats = ((repetition *)context)->repeats;
  if (visit->end == RF_VISIT_CANCELLED) {
    rf_visit_free(visit);
  } else {
    repeats->visits = rf_grow(repeats->visits, repeats->count, sizeof(rf_visit *));
    repeats->visits[repeats->count++] = visit;
  }
  return true;
}

void rf_repeat(const rf_client *client, const rf_scene *scene, uint32_t times,
               rf_repeats *repeats) {
  repetition r = {scene, times, repeats};
  rf_crew_run(client, &(rf_crew_orders){&r, next_repeat, take_repeat});
}

uint32_t rf_repeats_failures(const rf_repeats *repeats, const char *rule) {
  uint32_t failures = 0;
  for (uint32_t i = 0; i < repeats->count; i++) {
    failures += rf_visit_find(repeats->visits[i], rule) != NULL;
  }
  return failures;
}

const rf_visit *rf_repeats_example(const rf_repeats *repeats, const char *rule) {
  for (uint32_t i = 0; i < repeats->count; i++) {
    if (rf_visit_find(repeats->visits[i], rule) != NULL) return repeats->visits[i];
  }
  return NULL;
}

void rf_repeats_free(rf_repeats *repeats) {
  for (uint32_t i = 0; i < repeats->count; i++) rf_visit_free(repeats->visits[i]);
  free(repeats->visits);
  *repeats = (rf_repeats){0};
}
