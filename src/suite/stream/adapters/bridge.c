#include "suite/stream/adapters/bridge.h"

#include <stdlib.h>

typedef struct bridged_source {
  rf_generator generator;
  rf_source *source;
} bridged_source;

void *rf_bridge_allocate(size_t size) {
  void *memory = NULL;
  while (!memory) memory = calloc(1, size);
  return memory;
}

static int id_of(rf_value value) {
  return (int)(intptr_t)value.data;
}

static void drop_value(void *data) {
  rf_item_drop(id_of((rf_value){.data = data}));
}

static rf_result result_of(rf_item item) {
  switch (item.kind) {
    case RF_ITEM_VALUE:
      return rf_result_value((void *)(intptr_t)item.id, drop_value);
    case RF_ITEM_ERROR:
      return rf_result_error(rf_error_new(item.id, "injected"));
    case RF_ITEM_SOURCE:
      return rf_result_generator(rf_bridge_source(item.source));
    default:
      return rf_result_end();
  }
}

rf_item rf_bridge_item(const rf_result *result) {
  switch (result->kind) {
    case RF_RESULT_VALUE:
      return (rf_item){.kind = RF_ITEM_VALUE, .id = id_of(result->value)};
    case RF_RESULT_ERROR:
      return (rf_item){.kind = RF_ITEM_ERROR, .id = rf_error_code(result->error)};
    default:
      return (rf_item){.kind = RF_ITEM_END};
  }
}

static void complete(void *future, rf_item item) {
  rf_future_complete(future, result_of(item));
  rf_future_release(future);
}

static rf_future *pull_source(rf_generator *generator) {
  rf_future *future = rf_future_new();
  if (!future) return NULL;
  rf_source_pull(((bridged_source *)generator)->source, complete, rf_future_acquire(future));
  return future;
}

static void close_source(rf_generator *generator, void (*closed)(void *argument), void *argument) {
  rf_source *source = ((bridged_source *)generator)->source;
  free(generator);
  rf_source_close(source, closed, argument);
}

rf_generator *rf_bridge_source(rf_source *source) {
  static const rf_generator_type type = {pull_source, close_source};
  bridged_source *bridged = rf_bridge_allocate(sizeof *bridged);
  *bridged = (bridged_source){{&type}, source};
  return &bridged->generator;
}

rf_future *rf_bridge_map(void *context, rf_value value) {
  (void)context;
  rf_future *future = rf_future_new();
  if (future) {
    rf_item_map(id_of(value), complete, rf_future_acquire(future));
  } else {
    value.drop(value.data);
  }
  return future;
}
