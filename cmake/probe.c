// Two threads that share nothing but libFuzzer's coverage counters. No sanitizer should object.
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

static void *count(void *limit) {
  for (volatile size_t i = 0; i < (size_t)limit; i++) continue;
  return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
  (void)input;
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, count, (void *)(size + 100));
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
  return 0;
}
