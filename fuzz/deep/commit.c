// Group commit. A leader whose log was rotated under it writes its batch again, and then takes all
// that has been appended for durable. Write | rotate | write again | append and wait | wake it.
#include "deep.h"

static rf_mutex lock = RF_MUTEX_INIT, disk_lock = RF_MUTEX_INIT;
static pthread_cond_t flushed = PTHREAD_COND_INITIALIZER;
static struct state {
  unsigned appended, durable, on_disk, file, queries;
  bool has_leader;
} the;

static void set_up(void) {
  the = (struct state){0};
}

static void query(void) {
  rf_lock(&lock);
  the.queries++;
  rf_unlock(&lock);
}

static void write_up_to(unsigned record) {
  rf_lock(&disk_lock);
  the.on_disk = record;
  rf_unlock(&disk_lock);
}

static void lead_locked(void) RF_REQUIRES(lock) {
  unsigned batch = the.appended;
  unsigned file = the.file;
  the.has_leader = true;
  rf_unlock(&lock);
  write_up_to(batch);
  rf_lock(&lock);
  if (the.file != file) {
    batch = the.appended;
    rf_unlock(&lock);
    write_up_to(batch);
    rf_lock(&lock);
    if (!rf_deep_is_fixed()) batch = the.appended;
  }
  the.durable = batch;
  the.has_leader = false;
  pthread_cond_broadcast(&flushed);
}

static void commit(void) {
  rf_lock(&lock);
  unsigned record = ++the.appended;
  while (the.durable < record) {
    if (the.has_leader) {
      rf_wait(&flushed, &lock);
    } else {
      lead_locked();
    }
  }
  rf_unlock(&lock);
}

static void rotate(void) {
  rf_lock(&lock);
  the.file++;
  rf_unlock(&lock);
}

static void check(void) {
  rf_assert(the.on_disk == the.appended);
}

const rf_deep_bug rf_deep_commit = {set_up, query, {commit, rotate, commit}, check};
