#include "worker/sched/policy/history.h"

#include "base/random.h"
#include "worker/sched/touch.h"

enum { TABLE_SIZE = 4096, MAX_OBJECTS = TABLE_SIZE * 3 / 4 };

typedef struct {
  uintptr_t word;
  uint32_t run;
  uint64_t written;  // the hash of the last step to change it
  uint64_t read;     // the sum of those that have read it since, in any order
} object_history;

static struct {
  uint32_t run;
  uint32_t object_count;
  uint32_t thread_count;
  uint64_t state;  // the sum of the threads' hashes, and of the barriers
  const void *step_address;
  bool step_only_reads;
  object_history shared;
  uint64_t threads[RF_THREAD_ROOM];
  object_history objects[TABLE_SIZE];
} history;

void rf_history_begin(void) {
  history.run++;
  history.object_count = history.thread_count = 0;
  history.state = history.shared.written = history.shared.read = 0;
  history.step_address = NULL;
  rf_sched.touched_shared = false;
}

// By 8-byte word, so that accesses of different sizes meet. Past the table's room, objects count
// as the shared one, which only merges fewer orders.
static object_history *find(const void *address) {
  uintptr_t word = (uintptr_t)address / 8;
  for (size_t at = rf_scramble(word) % TABLE_SIZE;; at = (at + 1) % TABLE_SIZE) {
    object_history *object = &history.objects[at];
    if (object->run == history.run && object->word == word) return object;
    if (object->run == history.run) continue;
    if (history.object_count == MAX_OBJECTS) return &history.shared;
    history.object_count++;
    object->word = word;
    object->run = history.run;
    object->written = object->read = 0;
    return object;
  }
}

static uint64_t hash_of(const rf_thread *thread) {
  for (; history.thread_count <= thread->id; history.thread_count++) {
    history.threads[history.thread_count] = 0;
  }
  return history.threads[thread->id];
}

static void set_hash(const rf_thread *thread, uint64_t hash) {
  history.state += hash - history.threads[thread->id];
  history.threads[thread->id] = hash;
}

void rf_history_begin_step(const rf_thread *thread) {
  history.step_address = thread->address;
  history.step_only_reads = rf_op_only_reads(thread->op);
}

void rf_history_add_to_step(const rf_thread *thread, uint64_t outcome) {
  set_hash(thread, rf_hash_number(hash_of(thread), outcome));
}

void rf_history_end_step(const rf_thread *thread) {
  object_history *changed[4];
  size_t count = 0;
  object_history *read = NULL;
  if (history.step_address != NULL) {
    *(history.step_only_reads ? &read : &changed[count++]) = find(history.step_address);
  }
  // A thread that stands before an operation has not touched its object, unless it queued there.
  bool has_touched = !rf_is_about_to_touch(thread->op, thread->address) ||
                     (!rf_set_has(&rf_sched.enabled, thread->id) && thread->op != RF_OP_LOCK);
  if (thread->address != NULL && has_touched) changed[count++] = find(thread->address);
  if (thread->relock != NULL) changed[count++] = find(thread->relock->address);
  if (rf_sched.touched_shared || thread->op == RF_OP_CREATE) changed[count++] = &history.shared;
  rf_sched.touched_shared = false;

  uint64_t hash = rf_hash_number(hash_of(thread), (uint64_t)thread->id << 8 | thread->op);
  if (read != NULL) hash = rf_hash_number(hash, read->written);
  for (size_t i = 0; i < count; i++)
    hash = rf_hash_number(hash, changed[i]->written + changed[i]->read);
  if (read != NULL) read->read += hash;
  for (size_t i = 0; i < count; i++) {
    changed[i]->written = hash;
    changed[i]->read = 0;
  }
  set_hash(thread, hash);
}

void rf_history_add_barrier(uint64_t what) {
  history.state = rf_hash_number(history.state, what);
}

uint64_t rf_history_state(void) {
  return history.state;
}
