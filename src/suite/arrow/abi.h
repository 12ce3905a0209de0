// The layout of Arrow's C async stream interface, as far as a handler needs it. The tags are
// Arrow's, since UBSan compares them at each call through a pointer.
#ifndef RIFFLE_SUITE_ARROW_ABI_H
#define RIFFLE_SUITE_ARROW_ABI_H

#include <stdint.h>

typedef struct ArrowSchema {
  const void *unread[7];
  void (*release)(struct ArrowSchema *schema);
  void *private_data;
} rf_abi_schema;

typedef struct ArrowArray {
  int64_t length;
  int64_t unread_counts[4];
  const void *unread[3];
  void (*release)(struct ArrowArray *array);
  void *private_data;
} rf_abi_array;

typedef struct ArrowDeviceArray {
  rf_abi_array array;
  int64_t unread[6];
} rf_abi_device_array;

typedef struct ArrowAsyncTask {
  int (*extract_data)(struct ArrowAsyncTask *task, rf_abi_device_array *out);
  void *private_data;
} rf_abi_task;

typedef struct ArrowAsyncProducer {
  int32_t device_type;
  void (*request)(struct ArrowAsyncProducer *producer, int64_t count);
  void (*cancel)(struct ArrowAsyncProducer *producer);
  const char *additional_metadata;
  void *private_data;
} rf_abi_producer;

typedef struct ArrowAsyncDeviceStreamHandler rf_abi_handler;
struct ArrowAsyncDeviceStreamHandler {
  int (*on_schema)(rf_abi_handler *handler, rf_abi_schema *schema);
  int (*on_next_task)(rf_abi_handler *handler, rf_abi_task *task, const char *metadata);
  void (*on_error)(rf_abi_handler *handler, int code, const char *message, const char *metadata);
  void (*release)(rf_abi_handler *handler);
  rf_abi_producer *producer;
  void *private_data;
};

#endif
