#include "supervisor/client/ids.h"

#include <criterion/criterion.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"

TestSuite(ids, .timeout = 60);

// Two chunks of four rows.
static const rf_plan plan = {.chunk_count = 2, .chunks = {{.size_bytes = 40}, {.size_bytes = 40}}};

static void expect(const char *output, uint64_t due, const char *sentences) {
  rf_ids ids = rf_ids_begin(8);
  for (const char *at = output; *at != '\0'; at++) rf_ids_hear(&ids, at, 1);
  rf_ids_hear_end(&ids);
  RF_SCOPED char *text = rf_ids_describe(&ids, due, &plan);
  cr_expect_str_eq(text, sentences);
  rf_ids_free(&ids);
}

Test(ids, each_fault_names_its_rows) {
  expect("0\r\n 1 \n\n2", 3, "");
  expect("0\n1\n2\n", 8, "Rows 3 to 7 (chunks 0 to 1) were lost.");
  expect("0\n2\n4\n", 0, "Row 1 (chunk 0) and 1 more were lost.");
  expect("0\n1\n0\n1\n2\n", 0, "Rows 0 to 1 (chunk 0) were repeated.");
  expect("0\n2\n1\n", 3, "Row 1 (chunk 0) was out of order.");
  expect("\033id\n0\n8\n-1\n", 1, "The line \"?id\" is no id of the result, nor are 2 more.");
}

Test(ids, any_one_edit_of_the_rows_is_noticed) {
  for (uint32_t seed = 0; seed < 400; seed++) {
    rf_random dice = {seed};
    enum { NONE, DROP, REPEAT, SWAP } edit = seed % 4;
    uint32_t total = 2 + rf_random_below(&dice, 300), at = rf_random_below(&dice, total - 1);
    RF_SCOPED char *text = NULL;
    for (uint32_t id = 0; id < total; id++) {
      bool is_swapped = edit == SWAP && (id == at || id == at + 1);
      int times = id != at ? 1 : edit == DROP ? 0 : edit == REPEAT ? 2 : 1;
      while (times-- > 0) rf_append(&text, "%u\n", is_swapped ? 2 * at + 1 - id : id);
    }
    rf_ids ids = rf_ids_begin(total);
    size_t length = strlen(text), split = rf_random_below(&dice, (uint32_t)length);
    rf_ids_hear(&ids, text, split);
    rf_ids_hear(&ids, text + split, length - split);
    cr_assert_eq(rf_ids_are_in_order(&ids), edit == NONE);
    cr_assert_eq(rf_ids_lost(&ids, total).count, edit == DROP);
    cr_assert(ids.repeated.count == (edit == REPEAT) && ids.misplaced.count == (edit == SWAP));
    rf_ids_free(&ids);
  }
}
