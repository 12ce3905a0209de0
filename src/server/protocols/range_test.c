#include "server/protocols/range.h"

#include <criterion/criterion.h>
#include <stdio.h>

#include "base/random.h"
#include "base/util.h"

TestSuite(range, .timeout = 60);

Test(range, each_form_gives_the_bytes_that_http_says) {
  static const struct {
    const char *header;
    rf_range range;
  } rows[] = {{"", {200, 0, 100}},           {"bytes=0-0", {206, 0, 1}},
              {"Bytes=10-", {206, 10, 100}}, {"bytes=-10", {206, 90, 100}},
              {"bytes=-500", {206, 0, 100}}, {"bytes=99-99999999999999999999999", {206, 99, 100}},
              {"bytes=100-", {416, 0, 0}},   {"bytes=-0", {416, 0, 0}},
              {"bytes=5-4", {200, 0, 100}},  {"bytes=0-1,5-6", {200, 0, 100}},
              {"bytes=-", {200, 0, 100}},    {"bytes=", {200, 0, 100}},
              {"rows=0-1", {200, 0, 100}}};
  for (size_t i = 0; i < RF_COUNT(rows); i++) {
    rf_range read = rf_range_read(rows[i].header, 100), due = rows[i].range;
    cr_expect(read.status == due.status && read.from == due.from && read.to == due.to, "%s",
              rows[i].header);
  }
}

Test(range, ranges_that_follow_each_other_cover_the_object_once) {
  for (uint64_t seed = 0; seed < 300; seed++) {
    rf_random dice = {seed};
    uint32_t size = rf_random_below(&dice, 500), covered = 0;
    for (uint32_t from = 0, last;; from = last + 1) {
      char header[40];
      last = from + rf_random_below(&dice, 90);
      snprintf(header, sizeof header, "bytes=%u-%u", from, last);
      rf_range range = rf_range_read(header, size);
      if (range.status == 416) break;
      cr_assert(range.status == 206 && range.from == covered);
      covered = (uint32_t)range.to;
    }
    cr_assert_eq(covered, size);
  }
}
