// A program that exits 0 after the error that its argument names. Only a sanitizer can tell.
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static volatile int number = INT_MAX;
static char *volatile block;

#ifdef OPTIONS
const char *__tsan_default_options(void) {
  return OPTIONS;
}
#endif

#ifdef SUPPRESSIONS
const char *__tsan_default_suppressions(void) {
  return SUPPRESSIONS;
}
#endif

static void *write_number(void *unused) {
  number = INT_MAX;
  return unused;
}

__attribute__((noinline)) static void allocate(void) {
  block = malloc(4);
}

__attribute__((noinline)) static void lose_blocks(void) {
  for (int i = 0; i < 8; i++) allocate();
  block = NULL;
}

int main(int count, char **words) {
  const char *error = words[count - 1];
  pthread_t thread;
  pthread_create(&thread, NULL, write_number, NULL);
  if (strcmp(error, "data-race") == 0) write_number(NULL);
  pthread_join(thread, NULL);
  if (strcmp(error, "undefined-behavior") == 0) number++;
  if (strcmp(error, "leak") == 0) lose_blocks();
  if (strcmp(error, "memory-error") == 0) {
    allocate();
    block[4] = 0;
    free(block);
  }
  return 0;
}
