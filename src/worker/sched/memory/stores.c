// The last stores of a run, in a ring. Which are kept depends on their order alone and never on
// their addresses, so it is the same in every process.
#include <stdio.h>

#include "worker/sched/memory/memory.h"
#include "worker/sched/observe.h"

enum { KEPT = 1024, LIST_BITS = 10, BLOCK_BYTES = 16 };

static rf_store stores[KEPT];
static uint64_t lists[1 << LIST_BITS];  // the number of each one's newest store
static uint64_t last_number, last_forgotten;
static uint32_t horizon;

// Numbers go on from run to run, so that the lists need no clearing.
void rf_stores_begin_run(void) {
  last_forgotten = last_number = (last_number + KEPT - 1) / KEPT * KEPT;
  horizon = 0;
}

uint32_t rf_horizon(void) {
  return horizon;
}

void rf_forget_stores(void) {
  rf_sched.touched_shared |= last_forgotten != last_number;
  last_forgotten = last_number;
  horizon = rf_sched.memory_time;
}

static uint64_t *list_for(uintptr_t address) {
  return &lists[address / BLOCK_BYTES * 0x9e3779b97f4a7c15U >> (64 - LIST_BITS)];
}

static rf_store *store_numbered(uint64_t number) {
  return number > last_forgotten ? &stores[(number - 1) % KEPT] : NULL;
}

static bool overlaps(const rf_store *store, uintptr_t address, size_t size) {
  return store->address < address + size && address < store->address + store->size &&
         store->address / BLOCK_BYTES == address / BLOCK_BYTES;
}

// Nothing looks past a plain write, so lists stay short if it takes the place of the last.
static void unlink_covered(uint64_t *link, uintptr_t address, size_t size) {
  for (rf_store *each; (each = store_numbered(*link)) != NULL; link = &each->older) {
    if (!overlaps(each, address, size)) continue;
    if (!each->is_atomic && each->address == address && each->size == size) *link = each->older;
    return;
  }
}

rf_store *rf_add_store(const rf_thread *self, rf_view *view, const void *address, size_t size,
                       bool is_atomic) {
  rf_store *store = &stores[last_number++ % KEPT];
  if (last_number - last_forgotten > KEPT) {
    last_forgotten++;
    horizon = store->stamp;
  }
  uint64_t *list = list_for((uintptr_t)address);
  if (!is_atomic) unlink_covered(list, (uintptr_t)address, size);
  store->older = *list;
  *list = last_number;
  store->address = (uintptr_t)address;
  store->stamp = rf_stamp(self, view);
  store->point_entry = rf_sched.config.trace ? rf_trace_store(self, view->position) : 0;
  store->thread = self->id;
  store->size = (uint8_t)size;
  store->is_atomic = is_atomic;
  store->before = rf_peek(address, size);
  return store;
}

void rf_move_before(rf_store *added, rf_store *later) {
  *list_for(added->address) = added->older;
  if (later == NULL) return;
  added->older = later->older;
  later->older = last_number;
  later->before = added->value;
  later->follows = true;
}

static rf_store *find_from(uint64_t number, uintptr_t address, size_t size, uint32_t floor) {
  rf_store *each = store_numbered(number);
  while (each != NULL && each->stamp > floor) {
    if (overlaps(each, address, size)) return each;
    each = store_numbered(each->older);
  }
  return NULL;
}

rf_store *rf_newest_store(const void *address, size_t size, uint32_t floor) {
  return find_from(*list_for((uintptr_t)address), (uintptr_t)address, size, floor);
}

rf_store *rf_store_before(const rf_store *later, uint32_t floor) {
  return find_from(later->older, later->address, later->size, floor);
}

// Not memcpy itself, which a sanitizer would take for the program's.
#define FOR_SIZE(size, act) \
  ((size) == 4   ? act(4)   \
   : (size) == 8 ? act(8)   \
   : (size) == 1 ? act(1)   \
   : (size) == 2 ? act(2)   \
                 : act(16))

rf_word rf_peek(const void *address, size_t size) {
  rf_word value = 0;
#define READ(bytes) __builtin_memcpy(&value, address, bytes)
  FOR_SIZE(size, READ);
  return value;
}

void rf_poke(void *address, size_t size, rf_word value) {
#define WRITE(bytes) __builtin_memcpy(address, &value, bytes)
  FOR_SIZE(size, WRITE);
}

// Small values are likely counts, and the rest addresses.
static void write_value(char *text, size_t room, const char *verb, rf_word value, size_t size) {
  unsigned spare_bits = size < 8 ? 64 - 8 * (unsigned)size : 0;
  long long number = (long long)((uint64_t)value << spare_bits) >> spare_bits;
  unsigned long long high = (uint64_t)(value >> 64);
  unsigned long long low = (uint64_t)value;
  if (high != 0) {
    snprintf(text, room, "%s %#llx%016llx", verb, high, low);
  } else if (number > -65536 && number < 1 << 20) {
    snprintf(text, room, "%s %lld", verb, number);
  } else {
    snprintf(text, room, "%s %#llx", verb, low);
  }
}

void rf_trace_witness(const char *verb, rf_word value, size_t size, const rf_store *store) {
  rf_trace_entry *entry = rf_sched_trace(RF_TRACE_WITNESS);
  if (entry == NULL) return;
  entry->index = store != NULL ? store->point_entry : 0;
  rf_observe_begin();
  write_value(entry->text, sizeof entry->text, verb, value, size);
  rf_observe_end();
}
