// Thrift's strict binary encoding: enough to read a call's numbers, and to write any reply. Its C
// library would bring in GLib and a generated copy of the whole service.
#ifndef RIFFLE_SERVER_PROTOCOLS_THRIFT_H
#define RIFFLE_SERVER_PROTOCOLS_THRIFT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
  RF_THRIFT_STOP = 0,
  RF_THRIFT_BOOL = 2,
  RF_THRIFT_I8 = 3,
  RF_THRIFT_DOUBLE = 4,
  RF_THRIFT_I16 = 6,
  RF_THRIFT_I32 = 8,
  RF_THRIFT_I64 = 10,
  RF_THRIFT_STRING = 11,
  RF_THRIFT_STRUCT = 12,
  RF_THRIFT_MAP = 13,
  RF_THRIFT_SET = 14,
  RF_THRIFT_LIST = 15,
} rf_thrift_type;

typedef enum { RF_THRIFT_CALL = 1, RF_THRIFT_REPLY, RF_THRIFT_EXCEPTION } rf_thrift_message;

enum { RF_THRIFT_MAX_FIELDS = 64 };

typedef struct {
  uint16_t id;
  int64_t number;  // 0 for a field that is none
} rf_thrift_field;

typedef struct {
  char method[64];
  uint32_t sequence;
  rf_thrift_field fields[RF_THRIFT_MAX_FIELDS];  // of the request, which is its first argument
  uint32_t field_count;
} rf_thrift_call;

// Any bytes are safe to read, in time that grows with their number alone. False unless they are
// one whole call.
bool rf_thrift_read_call(const uint8_t *bytes, size_t size_bytes, rf_thrift_call *call);
// NULL if the request has none.
const rf_thrift_field *rf_thrift_find(const rf_thrift_call *call, uint16_t id);

// A message and a struct are each some fields and then rf_thrift_end. So is a struct in a list.
void rf_thrift_begin_message(FILE *to, rf_thrift_message kind, const char *method,
                             uint32_t sequence);
void rf_thrift_begin_struct(FILE *to, uint16_t id);
void rf_thrift_begin_structs(FILE *to, uint16_t id, uint32_t count);
void rf_thrift_end(FILE *to);
void rf_thrift_put_number(FILE *to, uint16_t id, rf_thrift_type type, uint64_t number);
void rf_thrift_put_bytes(FILE *to, uint16_t id, const void *bytes, size_t size_bytes);
void rf_thrift_put_text(FILE *to, uint16_t id, const char *text);
// A map of one string to another, or an empty one for a NULL `key`.
void rf_thrift_put_map(FILE *to, uint16_t id, const char *key, const char *value);

#endif
