// Check a producer for Apache Arrow's C async stream interface, in any language that can export a
// C function. riffle plays the source that it reads and the handler that it calls. This needs no
// part of Arrow.
#ifndef RIFFLE_CHECK_ARROW_H
#define RIFFLE_CHECK_ARROW_H

#include <riffle/subject.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ArrowAsyncDeviceStreamHandler;

// Zero it first: later releases add members at the end, for which zero changes nothing.
typedef struct rf_arrow_producer {
  size_t size;  // sizeof(rf_arrow_producer)
  const char *name;
  // Any of RF_TRAIT_READS_AHEAD, _FAILS_WITH_REQUESTS, _ENDS_WITH_REQUESTS and _FAILS_IN_ORDER.
  uint32_t traits;
  // How many values it may take from its source beyond those requested, or RF_UNBOUNDED.
  uint32_t max_buffered;

  // Streams `source` to `handler`: a value as a batch of `id` rows, with any columns or none, and
  // an error with "#ID" in its message. This has a thread to itself, so it may block.
  void *(*start)(rf_source *source, struct ArrowAsyncDeviceStreamHandler *handler);
  // Optional. It gets what `start` returned, once the handler is released and every task is
  // extracted. Wait for your threads and your pulls of the source, and free everything.
  void (*finish)(void *producer);
} rf_arrow_producer;

// Draws one scenario, runs it on `producer` and reports each rule that is broken. Once a run.
void rf_check_arrow_producer(const rf_arrow_producer *producer);

#ifdef __cplusplus
}
#endif

#endif
