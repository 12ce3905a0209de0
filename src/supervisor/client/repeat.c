#include "supervisor/client/repeat.h"

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/client/pool.h"
#include "supervisor/client/witness.h"

enum { STEADY_RUNS = 5 };

typedef struct rf_tried_scene {
  rf_scene scene;
  uint64_t begun;  // runs, less those that were cancelled
  rf_evidence evidence;
} tried_scene;

// The given scenario, and then those that may be asked for next. These get the idle time.
typedef struct {
  rf_tried_scenes *tried;
  size_t *queue;  // places in `tried`
  size_t length;
  const rf_order *order;
} repetition;

static tried_scene *queued(const repetition *r, size_t at) {
  return &r->tried->items[r->queue[at]];
}

// A failure that came every time must go on doing so. Otherwise shrinking would trade a drawn order
// of answers for a lucky one. A hang takes too long to be asked for again.
static bool must_be_steady(const repetition *r, const rf_evidence *evidence) {
  return r->order->best != NULL && r->order->runs == 1 && evidence->witness_count > 0 &&
         !rf_rule_is(evidence->witnesses[0].found.rule, RF_WAITED_OUT);
}

static bool is_steady_so_far(const rf_evidence *evidence) {
  return evidence->witnesses[0].failures == evidence->runs;
}

static uint64_t runs_wanted(const repetition *r, const tried_scene *each) {
  bool wants_more = must_be_steady(r, &each->evidence) && is_steady_so_far(&each->evidence);
  return wants_more ? STEADY_RUNS : r->order->runs;
}

static bool has_failed(const repetition *r, const tried_scene *each) {
  const rf_evidence *evidence = &each->evidence;
  if (r->order->manner != RF_QUICK || evidence->witness_count == 0) return false;
  return !must_be_steady(r, evidence) ||
         (is_steady_so_far(evidence) && evidence->runs >= STEADY_RUNS);
}

// A failure changes what will be asked for next, so nothing behind one is wanted.
static bool is_unfinished(const repetition *r) {
  for (size_t i = 0; i < r->length && !has_failed(r, queued(r, i)); i++) {
    if (queued(r, i)->evidence.runs < runs_wanted(r, queued(r, i))) return true;
  }
  return false;
}

static bool next_repeat(void *context, rf_scene *scene, uint64_t *ticket) {
  const repetition *r = context;
  for (size_t i = 0; i < r->length && !has_failed(r, queued(r, i)); i++) {
    if (queued(r, i)->begun >= runs_wanted(r, queued(r, i))) continue;
    queued(r, i)->begun++;
    *scene = queued(r, i)->scene;
    *ticket = i;
    return true;
  }
  return false;
}

static bool take_repeat(void *context, const rf_client_run *run, uint64_t ticket) {
  const repetition *r = context;
  tried_scene *each = queued(r, ticket);
  if (run->end == RF_CLIENT_CANCELLED) {
    each->begun--;
  } else {
    uint64_t wanted = runs_wanted(r, each);
    rf_client_testify(run, &each->evidence);
    // Workers that found nothing to do have gone, so a new pool makes the further runs.
    if (runs_wanted(r, each) > wanted) return false;
  }
  return is_unfinished(r);
}

// What a real server could cause must not shrink into what none could.
static bool is_less_credible(const repetition *r, const rf_scene *scene,
                             const rf_client_settings *settings) {
  if (r->order->best == NULL || !rf_scene_is_far_fetched(scene)) return false;
  const rf_scene best = rf_scene_of_case(r->order->best, settings);
  return !rf_scene_is_far_fetched(&best);
}

// From now on it counts as having passed.
static void write_off(const repetition *r, tried_scene *each) {
  rf_evidence_clear(&each->evidence);
  each->begun = each->evidence.runs = r->order->runs;
}

static void enqueue(repetition *r, const rf_case *given, const rf_client_settings *settings) {
  rf_tried_scenes *tried = r->tried;
  rf_scene scene = rf_scene_of_case(given, settings);
  size_t at = 0;
  while (at < tried->count && !rf_scenes_are_same(&tried->items[at].scene, &scene)) at++;
  if (at == tried->count) {
    tried->items = rf_grow(tried->items, tried->count, sizeof *tried->items);
    tried->items[tried->count++] = (tried_scene){.scene = scene};
  }
  if (is_less_credible(r, &scene, settings)) write_off(r, &tried->items[at]);
  r->queue[r->length++] = at;
}

void rf_client_repeat(rf_client client, rf_tried_scenes *tried, const rf_case *given,
                      const rf_order *order, rf_evidence *evidence) {
  RF_SCOPED_BY(rf_tried_scenes_clear) rf_tried_scenes afresh = {0};
  RF_SCOPED size_t *queue = rf_allocate(1 + order->ahead_count, sizeof *queue);
  repetition r = {order->best != NULL ? tried : &afresh, queue, 0, order};
  if (order->filter != NULL) client.filter = order->filter;
  enqueue(&r, given, &client.settings);
  bool is_known = !is_unfinished(&r);
  for (size_t i = 0; i < order->ahead_count && !is_known; i++) {
    enqueue(&r, &order->ahead[i], &client.settings);
  }
  const rf_client_pool_orders orders = {&r, next_repeat, take_repeat, order->deadline_s};
  while (is_unfinished(&r) && !rf_interrupted() &&
         (order->deadline_s == 0 || rf_now_s() < order->deadline_s)) {
    rf_client_pool_run(&client, &orders);
  }
  // If it is asked for again it passes: its failure was kept, or else it was no smaller.
  tried_scene *first = queued(&r, 0);
  rf_evidence_clear(evidence);
  if (must_be_steady(&r, &first->evidence) && !has_failed(&r, first)) write_off(&r, first);
  *evidence = first->evidence;
  first->evidence = (rf_evidence){0};
  write_off(&r, first);
  rf_client_sign(&client.settings, (uint32_t)evidence->runs, evidence);
  if (rf_interrupted()) RF_SET_TEXT(evidence->unjudged, "interrupted");
}

void rf_tried_scenes_clear(rf_tried_scenes *tried) {
  for (size_t i = 0; i < tried->count; i++) rf_evidence_clear(&tried->items[i].evidence);
  free(tried->items);
  *tried = (rf_tried_scenes){0};
}
