// A first-in, first-out queue whose links lie in its items, so that adding cannot fail.
#ifndef RIFFLE_LIB_STREAM_QUEUE_H
#define RIFFLE_LIB_STREAM_QUEUE_H

#include <stddef.h>

typedef struct rf_queue_link {
  struct rf_queue_link *older;
  struct rf_queue_link *newer;
} rf_queue_link;

// All zeros is empty.
typedef struct rf_queue {
  rf_queue_link *oldest;
  rf_queue_link *newest;
  size_t count;
} rf_queue;

static inline void *rf_bytes_before(void *pointer, size_t bytes) {
  return (char *)pointer - bytes;
}

// The struct of `type` whose `member` is at `pointer`.
#define RF_OWNER(pointer, type, member) ((type *)rf_bytes_before(pointer, offsetof(type, member)))

static inline void rf_queue_push(rf_queue *queue, rf_queue_link *link) {
  *link = (rf_queue_link){.older = queue->newest};
  *(queue->newest ? &queue->newest->newer : &queue->oldest) = link;
  queue->newest = link;
  queue->count++;
}

static inline void rf_queue_remove(rf_queue *queue, rf_queue_link *link) {
  *(link->older ? &link->older->newer : &queue->oldest) = link->newer;
  *(link->newer ? &link->newer->older : &queue->newest) = link->older;
  queue->count--;
}

// The queue must not be empty.
static inline rf_queue_link *rf_queue_pop(rf_queue *queue) {
  rf_queue_link *link = queue->oldest;
  queue->oldest = link->newer;
  *(link->newer ? &link->newer->older : &queue->newest) = NULL;
  queue->count--;
  return link;
}

#endif
