#include "server/protocols/thrift.h"

#include <string.h>

enum { MAX_DEPTH = 32, REQUEST_ARGUMENT = 1 };
static const uint32_t version = 0x80010000;

// 0 unless it has a fixed size.
static unsigned width_of(uint64_t type) {
  static const unsigned widths[] = {
      [RF_THRIFT_BOOL] = 1, [RF_THRIFT_I8] = 1,  [RF_THRIFT_I16] = 2,
      [RF_THRIFT_I32] = 4,  [RF_THRIFT_I64] = 8, [RF_THRIFT_DOUBLE] = 8};
  return type <= RF_THRIFT_I64 ? widths[type] : 0;
}

typedef struct {
  const uint8_t *at;
  size_t left_bytes;
  bool damaged;
} reader;

static const uint8_t *take(reader *r, uint64_t size_bytes) {
  r->damaged |= size_bytes > r->left_bytes;
  if (r->damaged) return NULL;
  r->at += size_bytes;
  r->left_bytes -= size_bytes;
  return r->at - size_bytes;
}

static uint64_t take_number(reader *r, unsigned width) {
  const uint8_t *bytes = take(r, width);
  uint64_t number = 0;
  for (unsigned i = 0; i < width && bytes != NULL; i++) number = number << 8 | bytes[i];
  return number;
}

static void take_struct(reader *r, unsigned depth, rf_thrift_call *call);

// Every value takes a byte or is damaged, so no count can make a loop outlast the input.
static uint64_t take_value(reader *r, uint64_t type, unsigned depth) {
  r->damaged |= depth > MAX_DEPTH;
  if (r->damaged) return 0;
  if (width_of(type) > 0) return take_number(r, width_of(type));
  if (type == RF_THRIFT_STRING) {
    take(r, take_number(r, 4));
  } else if (type == RF_THRIFT_STRUCT) {
    take_struct(r, depth + 1, NULL);
  } else if (type == RF_THRIFT_MAP || type == RF_THRIFT_SET || type == RF_THRIFT_LIST) {
    uint64_t key_type = type == RF_THRIFT_MAP ? take_number(r, 1) : 0;
    uint64_t item_type = take_number(r, 1);
    for (uint64_t left = take_number(r, 4); left > 0 && !r->damaged; left--) {
      if (type == RF_THRIFT_MAP) take_value(r, key_type, depth + 1);
      take_value(r, item_type, depth + 1);
    }
  } else {
    r->damaged = true;
  }
  return 0;
}

// With a `call`, it is that call's arguments at depth 0, and its request below.
static void take_struct(reader *r, unsigned depth, rf_thrift_call *call) {
  for (uint64_t type; (type = take_number(r, 1)) != RF_THRIFT_STOP;) {
    uint16_t id = (uint16_t)take_number(r, 2);
    if (call != NULL && depth == 0 && id == REQUEST_ARGUMENT && type == RF_THRIFT_STRUCT) {
      take_struct(r, 1, call);
      continue;
    }
    uint64_t number = take_value(r, type, depth);
    if (call == NULL || depth == 0) continue;
    r->damaged |= call->field_count == RF_THRIFT_MAX_FIELDS;
    if (!r->damaged) call->fields[call->field_count++] = (rf_thrift_field){id, (int64_t)number};
  }
}

bool rf_thrift_read_call(const uint8_t *bytes, size_t size_bytes, rf_thrift_call *call) {
  *call = (rf_thrift_call){0};
  reader r = {.at = bytes, .left_bytes = size_bytes};
  if (take_number(&r, 4) != (version | RF_THRIFT_CALL)) return false;
  uint64_t length = take_number(&r, 4);
  const uint8_t *method = take(&r, length);
  if (method == NULL || length >= sizeof call->method || memchr(method, 0, length) != NULL) {
    return false;
  }
  memcpy(call->method, method, length);
  call->sequence = (uint32_t)take_number(&r, 4);
  take_struct(&r, 0, call);
  return !r.damaged && r.left_bytes == 0;
}

const rf_thrift_field *rf_thrift_find(const rf_thrift_call *call, uint16_t id) {
  for (uint32_t i = 0; i < call->field_count; i++) {
    if (call->fields[i].id == id) return &call->fields[i];
  }
  return NULL;
}

static void put(FILE *to, uint64_t number, unsigned width) {
  while (width-- > 0) fputc((uint8_t)(number >> 8 * width), to);
}

static void put_string(FILE *to, const void *bytes, size_t size_bytes) {
  put(to, size_bytes, 4);
  fwrite(bytes, 1, size_bytes, to);
}

static void put_field(FILE *to, uint16_t id, rf_thrift_type type) {
  put(to, type, 1);
  put(to, id, 2);
}

void rf_thrift_begin_message(FILE *to, rf_thrift_message kind, const char *method,
                             uint32_t sequence) {
  put(to, version | kind, 4);
  put_string(to, method, strlen(method));
  put(to, sequence, 4);
}

void rf_thrift_begin_struct(FILE *to, uint16_t id) {
  put_field(to, id, RF_THRIFT_STRUCT);
}

void rf_thrift_begin_structs(FILE *to, uint16_t id, uint32_t count) {
  put_field(to, id, RF_THRIFT_LIST);
  put(to, RF_THRIFT_STRUCT, 1);
  put(to, count, 4);
}

void rf_thrift_end(FILE *to) {
  put(to, RF_THRIFT_STOP, 1);
}

void rf_thrift_put_number(FILE *to, uint16_t id, rf_thrift_type type, uint64_t number) {
  put_field(to, id, type);
  put(to, number, width_of(type));
}

void rf_thrift_put_bytes(FILE *to, uint16_t id, const void *bytes, size_t size_bytes) {
  put_field(to, id, RF_THRIFT_STRING);
  put_string(to, bytes, size_bytes);
}

void rf_thrift_put_text(FILE *to, uint16_t id, const char *text) {
  rf_thrift_put_bytes(to, id, text, strlen(text));
}

void rf_thrift_put_map(FILE *to, uint16_t id, const char *key, const char *value) {
  put_field(to, id, RF_THRIFT_MAP);
  put(to, RF_THRIFT_STRING, 1);
  put(to, RF_THRIFT_STRING, 1);
  put(to, key != NULL, 4);
  if (key == NULL) return;
  put_string(to, key, strlen(key));
  put_string(to, value, strlen(value));
}
