#include "protocol/pasted.h"

#include <criterion/criterion.h>
#include <locale.h>
#include <stdlib.h>
#include <uchar.h>

#include "base/random.h"
#include "base/util.h"

TestSuite(pasted, .timeout = 60);

enum { MAX_UNITS = 64 };

// The units, after a byte-order mark and before `stray_bytes`, are one line in either byte order.
static void expect_line(const char16_t *units, size_t count, size_t stray_bytes, const char *line) {
  for (size_t high = 0; high < 2; high++) {
    uint8_t bytes[2 * MAX_UNITS + 3] = {0};
    for (size_t i = 0; i <= count; i++) {
      char16_t unit = i == 0 ? 0xfeff : units[i - 1];
      bytes[2 * i + high] = (uint8_t)(unit >> 8);
      bytes[2 * i + 1 - high] = (uint8_t)unit;
    }
    rf_lines lines = rf_lines_open(bytes, 2 + 2 * count + stray_bytes);
    cr_assert_str_eq(lines.text, line);
    free(lines.text);
  }
}

Test(pasted, utf16_keeps_characters_of_every_plane) {
  cr_assert_not_null(setlocale(LC_CTYPE, "C.UTF-8"));
  static const char32_t firsts[] = {'!', 0x100, 0x3000, 0x10000, 0x1f600, 0x10ff00};
  for (uint64_t seed = 0; seed < 200; seed++) {
    rf_random dice = {rf_scramble(seed)};
    char16_t units[MAX_UNITS];
    char line[4 * MAX_UNITS] = "";
    size_t count = 0, length = 0;
    while (count + 2 <= seed % MAX_UNITS) {
      char32_t code = firsts[rf_random_below(&dice, RF_COUNT(firsts))] + rf_random_below(&dice, 90);
      length += c32rtomb(line + length, code, &(mbstate_t){0});
      if (code > 0xffff) units[count++] = (char16_t)(0xd800 + ((code - 0x10000) >> 10));
      units[count++] = (char16_t)(code > 0xffff ? 0xdc00 + (code & 0x3ff) : code);
    }
    expect_line(units, count, 0, line);
  }
}

Test(pasted, damaged_utf16_loses_only_the_damage) {
  expect_line((char16_t[]){'a', 0xd83d, 'b', 0xde00, 0xde00, 'c'}, 6, 0, "a?b??c");
  expect_line((char16_t[]){'a', 0xd83d}, 2, 0, "a");
  expect_line((char16_t[]){'a', 'b'}, 2, 1, "ab");
}
