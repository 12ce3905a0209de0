// Runs a drawn litmus program, and adds each new outcome as a line to the file $OUTCOMES. It is
// built with no hooks.
#include <riffle/test.h>
#include <stdio.h>
#include <stdlib.h>

#include "litmus.h"

atomic_int x, y, z;
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;

int foreign_load(atomic_int *place, int unused) {
  (void)unused;
  return atomic_load_explicit(place, memory_order_acquire);
}

void foreign_store(atomic_int *place, int value) {
  atomic_store_explicit(place, value, memory_order_release);
}

int foreign_swap(atomic_int *place, int value) {
  return atomic_exchange(place, value);
}

void foreign_fence(atomic_int *unused, int also_unused) {
  (void)unused, (void)also_unused;
  atomic_thread_fence(memory_order_seq_cst);
}

static bool is_new(const long *numbers, size_t count) {
  static uint64_t met[1 << 16];
  uint64_t hash = 1;
  for (size_t i = 0; i < count; i++)
    hash = (hash ^ hash >> 29 ^ (uint64_t)numbers[i]) * 0x9e3779b97f4a7c15U;
  bool is_met = met[hash >> 48] == hash;
  met[hash >> 48] = hash;
  return !is_met;
}

void rf_test(void) {
  const char *only = getenv("PROGRAM");
  long number = only != NULL ? strtol(only, NULL, 10) : rf_draw(litmus_count - 1, "program");
  long line[1 + LITMUS_THREADS + 3] = {number};
  pthread_t threads[LITMUS_THREADS];
  x = y = z = 0;
  size_t count = 0;
  for (; count < LITMUS_THREADS && litmus_programs[number][count] != NULL; count++) {
    pthread_create(&threads[count], NULL, litmus_programs[number][count], &line[4 + count]);
  }
  while (count > 0) pthread_join(threads[--count], NULL);
  line[1] = x, line[2] = y, line[3] = z;
  if (!is_new(line, sizeof line / sizeof *line)) return;
  const char *path = getenv("OUTCOMES");
  FILE *file = path != NULL ? fopen(path, "ae") : NULL;
  if (file == NULL) abort();
  for (size_t i = 0; i < sizeof line / sizeof *line; i++) fprintf(file, "%ld ", line[i]);
  fputc('\n', file);
  fclose(file);
}
