#include <riffle/chunk.h>
#include <riffle/stream.h>
#include <stdio.h>

int main(void) {
  const rf_value values[] = {{"one", NULL}, {"two", NULL}};
  rf_generator *stream = NULL;
  if (rf_generate(values, 2, &stream) != NULL || rf_readahead(&stream, 2) != NULL) return 1;
  rf_future *first = rf_generator_pull(stream);
  printf("%s %s\n", (const char *)rf_future_wait(first)->value.data,
         rf_chunk_state_name(RF_CHUNK_PENDING));
  rf_future_release(first);
  rf_generator_close_and_wait(stream);
  return 0;
}
