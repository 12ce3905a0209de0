#include "server/protocols/thrift.h"

#include <criterion/criterion.h>
#include <string.h>

#include "base/random.h"
#include "server/body.h"

TestSuite(thrift, .timeout = 60);

static void put_anything(FILE *to, uint16_t id, rf_random *dice, int depth) {
  uint32_t kind = rf_random_below(dice, depth > 0 ? 5 : 3), count = rf_random_below(dice, 3);
  if (kind == 0) rf_thrift_put_number(to, id, RF_THRIFT_DOUBLE, 0);
  if (kind == 1) rf_thrift_put_bytes(to, id, "\0\14\0", count);
  if (kind == 2) rf_thrift_put_map(to, id, count > 0 ? "key" : NULL, "value");
  if (kind == 3) rf_thrift_begin_struct(to, id);
  if (kind == 4) rf_thrift_begin_structs(to, id, count);
  for (uint32_t left = kind == 3 ? 1 : kind == 4 ? count : 0; left > 0; left--) {
    put_anything(to, 7, dice, depth - 1);
    rf_thrift_put_number(to, 1000, RF_THRIFT_I64, 1);  // not the request's own
    rf_thrift_end(to);
  }
}

static FILE *begin_call(rf_body_writer *writer, uint32_t sequence) {
  cr_assert(rf_body_begin(writer));
  rf_thrift_begin_message(writer->file, RF_THRIFT_CALL, "Fetch", sequence);
  rf_thrift_begin_struct(writer->file, 1);
  return writer->file;
}

static rf_body end_call(rf_body_writer *writer) {
  rf_thrift_end(writer->file);
  rf_thrift_end(writer->file);
  return rf_body_end(writer);
}

Test(thrift, a_number_is_read_whatever_is_around_it_and_no_cut_call_passes) {
  for (uint32_t seed = 0; seed < 300; seed++) {
    rf_random dice = {seed};
    rf_body_writer writer;
    uint64_t number = rf_random_next(&dice);
    FILE *to = begin_call(&writer, seed);
    put_anything(to, 1, &dice, 4);
    rf_thrift_put_number(to, 1000, RF_THRIFT_I64, number);
    put_anything(to, 2, &dice, 4);
    rf_body body = end_call(&writer);
    rf_thrift_call call;
    cr_assert(rf_thrift_read_call(body.bytes, body.size_bytes, &call));
    cr_assert(strcmp(call.method, "Fetch") == 0 && call.sequence == seed && call.field_count == 3);
    cr_assert(rf_thrift_find(&call, 1000)->number == (int64_t)number && !rf_thrift_find(&call, 7));
    for (size_t cut = 0; cut < body.size_bytes; cut++) {
      cr_assert_not(rf_thrift_read_call(body.bytes, cut, &call));
    }
    rf_body_free(body);
  }
}

Test(thrift, a_huge_count_and_endless_nesting_are_refused) {
  for (int deep = 0; deep < 2; deep++) {
    rf_body_writer writer;
    FILE *to = begin_call(&writer, 0);
    if (!deep) rf_thrift_begin_structs(to, 1, UINT32_MAX);
    for (int i = 0; deep && i < 100000; i++) rf_thrift_begin_struct(to, 1);
    for (int i = 0; deep && i < 100000; i++) rf_thrift_end(to);
    rf_body body = end_call(&writer);
    cr_expect_not(rf_thrift_read_call(body.bytes, body.size_bytes, &(rf_thrift_call){0}));
    rf_body_free(body);
  }
}
