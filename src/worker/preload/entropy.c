#include "worker/preload/entropy.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sysmacros.h>

#include "base/random.h"
#include "worker/faults/stacks.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(getrandom);
RF_DECLARE_REAL(getentropy);

static uint32_t run_seed;
static bool is_used;
// A thread's numbers do not depend on the others', so they stay put while a case shrinks.
static uint64_t words_taken[RF_THREAD_ROOM];

void rf_seed_entropy(uint32_t seed) {
  run_seed = seed;
}

bool rf_has_used_entropy(void) {
  return is_used;
}

bool rf_is_random_device(const struct stat *status) {
  return S_ISCHR(status->st_mode) &&
         (status->st_rdev == makedev(1, 8) || status->st_rdev == makedev(1, 9));
}

void rf_fill_with_entropy(void *bytes, size_t size) {
  uint16_t id = rf_self->id;
  uint64_t word = 0;
  is_used = true;
  for (size_t i = 0; i < size; i++, word >>= 8) {
    if (i % 8 == 0) word = rf_hash_number(rf_hash_number(run_seed, id), words_taken[id]++);
    ((uint8_t *)bytes)[i] = (uint8_t)word;
  }
}

int rf_open_uuid_file(const char *path) {
  if (rf_self == NULL || path == NULL || strcmp(path, "/proc/sys/kernel/random/uuid") != 0)
    return -1;
  RF_UNSEEN;
  char text[] = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx\n";
  uint8_t rolls[sizeof text];
  rf_fill_with_entropy(rolls, sizeof rolls);
  for (size_t i = 0; i < sizeof text; i++) {
    if (text[i] == 'x') text[i] = "0123456789abcdef"[rolls[i] % 16];
    if (text[i] == 'y') text[i] = "89ab"[rolls[i] % 4];
  }
  int copy = memfd_create("uuid", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (copy >= 0) dprintf(copy, "%s", text);
  return copy;
}

// The real call comes first, for its errors and so that a sanitizer checks the buffer.
RF_INTERPOSE ssize_t getrandom(void *bytes, size_t size, unsigned flags) {
  ssize_t got = RF_REAL(getrandom)(bytes, size, flags);
  if (rf_self == NULL || got < 0) return got;
  rf_fill_with_entropy(bytes, size);
  return (ssize_t)size;
}

RF_INTERPOSE int getentropy(void *bytes, size_t size) {
  int result = RF_REAL(getentropy)(bytes, size);
  if (rf_self != NULL && result == 0) rf_fill_with_entropy(bytes, size);
  return result;
}

// Older C libraries lack these three, so they are built on getrandom even outside a run.
RF_INTERPOSE void arc4random_buf(void *bytes, size_t size);
RF_INTERPOSE uint32_t arc4random(void);
RF_INTERPOSE uint32_t arc4random_uniform(uint32_t bound);

void arc4random_buf(void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t got = getrandom((char *)bytes + done, size - done, 0);
    if (got < 0 && errno != EINTR) abort();
    if (got > 0) done += (size_t)got;
  }
}

uint32_t arc4random(void) {
  uint32_t number = 0;
  arc4random_buf(&number, sizeof number);
  return number;
}

uint32_t arc4random_uniform(uint32_t bound) {
  uint64_t number = 0;
  arc4random_buf(&number, sizeof number);
  return bound == 0 ? 0 : (uint32_t)(number % bound);
}

// libstdc++'s std::random_device, which would ask the processor.
RF_INTERPOSE uint32_t
rf_random_device_value(void *device) __asm__("_ZNSt13random_device9_M_getvalEv");

uint32_t rf_random_device_value(void *device) {
  (void)device;
  return arc4random();
}
