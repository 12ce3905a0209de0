#include "worker/harness/pairs.h"

#include <sys/param.h>

#include "base/random.h"
#include "worker/harness/focus.h"
#include "worker/sched/core.h"

enum {
  MOST_OBJECTS = 1 << 11,  // in one run
  MOST_USES = 1 << 12,
  MANY = RF_NO_THREAD,
};

static rf_pair pairs[RF_MOST_PAIRS];
static uint32_t pair_count;
static uint16_t pair_slots[2 * RF_MOST_PAIRS];  // an index plus 1, or 0
static uint16_t places_after[RF_PLACES];
static bool is_reached[RF_PLACES];
static uint32_t run_number;

// An object's use at one place.
typedef struct use {
  struct use *next;
  const void *guard;  // the outermost lock that was held
  uint32_t visits;
  uint16_t place, thread;  // or MANY
  bool only_reads;
} use;

typedef struct {
  const void *address;
  use *uses;
  use *last, *last_write;
  uint16_t last_thread, last_writer;
  uint16_t slot;
} object;

typedef struct {
  const void *guard;
  rf_pair *last_seen;
  uint16_t place;
} walker;

// Addresses only find an object. What is learnt follows the order of the steps, which is the same
// in every process.
static object objects[MOST_OBJECTS];
static uint32_t object_count;
static uint16_t object_slots[2 * MOST_OBJECTS];
static use uses[MOST_USES];
static uint32_t use_count;
static walker walkers[RF_THREAD_ROOM];

static size_t first_slot(uint64_t key, size_t slots) {
  return (key * 0x9e3779b97f4a7c15U >> 40) % slots;
}

// These three give NULL once their table is full.
static object *object_at(const void *address) {
  size_t slot = first_slot((uintptr_t)address, RF_COUNT(object_slots));
  for (; object_slots[slot] != 0; slot = (slot + 1) % RF_COUNT(object_slots)) {
    if (objects[object_slots[slot] - 1].address == address) return &objects[object_slots[slot] - 1];
  }
  if (object_count == MOST_OBJECTS) return NULL;
  objects[object_count] = (object){.address = address, .slot = (uint16_t)slot};
  object_slots[slot] = (uint16_t)++object_count;
  return &objects[object_count - 1];
}

static use *use_of(object *used, const rf_touch *touch, uint16_t place, const void *guard) {
  use *each = used->uses;
  while (each != NULL && each->place != place) each = each->next;
  if (each == NULL) {
    if (use_count == MOST_USES) return NULL;
    each = &uses[use_count++];
    *each = (use){used->uses, guard, 0, place, touch->thread, rf_op_only_reads(touch->op)};
    used->uses = each;
  }
  if (each->thread != touch->thread) each->thread = MANY;
  if (each->guard != guard) each->guard = NULL;
  each->visits++;
  return each;
}

static rf_pair *pair_of(const use *first, const use *then, uint16_t witness) {
  size_t slot = first_slot((uint64_t)first->place << 16 | then->place, RF_COUNT(pair_slots));
  for (; pair_slots[slot] != 0; slot = (slot + 1) % RF_COUNT(pair_slots)) {
    rf_pair *known = &pairs[pair_slots[slot] - 1];
    if (known->places[RF_FIRST] == first->place && known->places[RF_THEN] == then->place) {
      return known;
    }
  }
  if (pair_count == RF_MOST_PAIRS) return NULL;
  pairs[pair_count] = (rf_pair){.places = {first->place, then->place}, .witness = witness};
  pair_slots[slot] = (uint16_t)++pair_count;
  return &pairs[pair_count - 1];
}

// Under one lock, the order of the critical sections says it all.
static bool can_race(const use *one, const use *other) {
  return !(one->only_reads && other->only_reads) &&
         (one->guard == NULL || one->guard != other->guard);
}

static void note_shown(const use *first, const use *then, walker *who, uint16_t witness,
                       rf_news *news) {
  rf_pair *pair = can_race(first, then) ? pair_of(first, then, witness) : NULL;
  if (pair == NULL) return;
  who->last_seen = pair;
  if (pair->last_run == run_number) return;
  pair->last_run = run_number;
  pair->shown++;
  news->rarity = MAX(news->rarity, 1.0F / (float)pair->shown);
  if (pair->shown > 1) return;
  pair->witness = witness;
  news->is_new = true;
}

static void follow(const rf_touch *touch, uint16_t witness, rf_news *news) {
  walker *who = &walkers[touch->thread];
  if (touch->op == RF_OP_UNLOCK && touch->address == who->guard) who->guard = NULL;
  if (!rf_may_race(touch->op, touch->address)) return;
  bool takes_lock = rf_op_takes_lock(touch->op);
  const void *guard = who->guard == touch->address ? NULL : who->guard;
  // Whether a try took the lock is not logged.
  if (takes_lock && guard == NULL && touch->op != RF_OP_TRYLOCK) who->guard = touch->address;
  if (rf_is_scaffolding(touch->address)) return;

  uint16_t place = rf_place_code(touch->site, touch->op);
  places_after[who->place] = place;
  who->place = place;
  if (!is_reached[place]) {
    is_reached[place] = news->is_new = true;
    if (news->cause == NULL) news->cause = who->last_seen;
  }
  object *used = object_at(touch->address);
  use *here = used != NULL ? use_of(used, touch, place, guard) : NULL;
  if (here == NULL) return;
  if (used->last_write != NULL && used->last_writer != touch->thread) {
    note_shown(used->last_write, here, who, witness, news);
  }
  if (used->last != used->last_write && used->last_thread != touch->thread) {
    note_shown(used->last, here, who, witness, news);
  }
  used->last = here;
  used->last_thread = touch->thread;
  if (here->only_reads) return;
  used->last_write = here;
  used->last_writer = touch->thread;
}

static uint8_t doublings(uint32_t count) {
  return count <= 1 ? 0 : (uint8_t)(32 - __builtin_clz(count - 1));
}

// Also the pairs that the run did not show, and that another schedule might.
static void add_pairs_of(const object *used, uint16_t witness) {
  for (const use *first = used->uses; first != NULL; first = first->next) {
    for (const use *then = used->uses; then != NULL; then = then->next) {
      if ((first->thread == then->thread && first->thread != MANY) || !can_race(first, then)) {
        continue;
      }
      rf_pair *pair = pair_of(first, then, witness);
      if (pair == NULL) return;
      pair->visits[RF_FIRST] = doublings(first->visits);
      pair->visits[RF_THEN] = doublings(then->visits);
    }
  }
}

rf_news rf_pairs_learn(const rf_sched_log *log, uint16_t witness) {
  rf_news news = {0};
  run_number++;
  while (object_count > 0) object_slots[objects[--object_count].slot] = 0;
  use_count = 0;
  for (uint32_t i = 0; i < log->thread_count; i++) walkers[i] = (walker){0};
  uint32_t count = rf_touch_count(log);
  for (uint32_t i = 0; i < count; i++) follow(&log->touches[i], witness, &news);
  for (uint32_t i = 0; i < object_count && news.is_new; i++) add_pairs_of(&objects[i], witness);
  return news;
}

rf_pair *rf_pairs(uint32_t *count) {
  *count = pair_count;
  return pairs;
}

uint16_t rf_place_after(uint16_t place) {
  return places_after[place];
}
