// Any bytes, read as a Thrift call and as a Range header: what gets through must be safe to use.
#include <stdlib.h>
#include <string.h>

#include "server/protocols/range.h"
#include "server/protocols/thrift.h"
#include "worker/harness/harness.h"

static bool read_as_call(const uint8_t *bytes, size_t size_bytes) {
  rf_thrift_call call;
  if (!rf_thrift_read_call(bytes, size_bytes, &call)) return false;
  rf_assert(strlen(call.method) < sizeof call.method && call.field_count <= RF_THRIFT_MAX_FIELDS);
  for (uint32_t i = 0; i < call.field_count; i++) {
    rf_assert(rf_thrift_find(&call, call.fields[i].id) != NULL);
  }
  rf_assert(!rf_thrift_read_call(bytes, size_bytes - 1, &call));
  return true;
}

static int read_as_range(const char *header, uint64_t size_bytes) {
  rf_range range = rf_range_read(header, size_bytes);
  rf_assert(range.from <= range.to && range.to <= size_bytes);
  rf_assert(range.status != 206 || range.from < range.to);
  rf_assert(range.status != 200 || range.to - range.from == size_bytes);
  return range.status;
}

void rf_test(void) {
  size_t size_bytes;
  const uint8_t *bytes = rf_input(&size_bytes);
  char *header = strndup((const char *)bytes, size_bytes);
  if (header == NULL) return;
  read_as_range(header, 0);
  read_as_range(header, UINT64_MAX);
  int status = read_as_range(header, 1000);
  free(header);
  rf_event("%s, status %d", read_as_call(bytes, size_bytes) ? "a call" : "no call", status);
}
