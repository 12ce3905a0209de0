#include <criterion/criterion.h>
#include <string.h>

#include "worker/harness/input.h"
#include "worker/harness/run.h"
#include "worker/harness/testing.h"

TestSuite(draws, .timeout = 300);

static uint32_t drawn[8];

static void draw_some(void) {
  drawn[0] = rf_draw(5, "sources");
  drawn[1] = rf_draw(UINT32_MAX, "source.%d.%s", 3, "size");
  drawn[2] = rf_draw_rare(2, 3, "fails");
  drawn[3] = rf_draw_rare(2, 1, "stalls");
}

static const rf_record *run_input(const uint8_t *input, size_t size) {
  rf_share_privately();
  rf_run_plan plan = rf_plan_input(draw_some, input, size);
  rf_execute(&plan);
  return &rf_share->record;
}

Test(draws, an_empty_input_gives_the_simplest_scenario) {
  memset(drawn, 1, sizeof drawn);
  run_input(NULL, 0);
  cr_assert(drawn[0] == 0 && drawn[1] == 0 && drawn[2] == 0 && drawn[3] == 0);
}

Test(draws, a_case_gives_draws_by_name_in_any_order_and_clamps_them) {
  const rf_record *record = rf_testing_case(draw_some, "draw source.3.size 77\ndraw sources 9");
  cr_assert(drawn[0] == 5 && drawn[1] == 77 && drawn[2] == 0);
  cr_assert_eq(record->clamped, 1);
}

Test(draws, any_bytes_give_draws_in_range_which_the_schedule_bytes_do_not_move) {
  rf_random dice = {7};
  for (int round = 0; round < 2000; round++) {
    uint8_t input[RF_SCHEDULE_BYTES + 16];
    for (size_t i = 0; i < sizeof input; i++) input[i] = (uint8_t)rf_random_next(&dice);
    size_t size = RF_SCHEDULE_BYTES + rf_random_below(&dice, sizeof input - RF_SCHEDULE_BYTES);
    run_input(input, size);
    cr_assert(drawn[0] <= 5 && drawn[2] <= 3 && drawn[3] <= 1);
    uint32_t before[8];
    memcpy(before, drawn, sizeof before);
    rf_input_generate_schedule(&dice, RF_ANY_STRATEGY, input);
    run_input(input, size);
    cr_assert_arr_eq(drawn, before, sizeof before);
  }
}

static unsigned runs_with_none;

static void draw_many_faults(void) {
  uint32_t faults = 0;
  for (int i = 0; i < 20; i++) faults += rf_draw_rare(2, 1, "source.%d.fails", i);
  runs_with_none += faults == 0;
}

// Left to chance, twenty coins would all show tails once in a million runs.
Test(draws, some_runs_switch_a_whole_variation_off) {
  rf_testing_search(draw_many_faults, 1000);
  cr_assert(runs_with_none > 100 && runs_with_none < 300, "%u", runs_with_none);
}

static unsigned times_drawn[5];

static void draw_a_count(void) {
  times_drawn[rf_draw_some(4, "sources")]++;
}

Test(draws, a_count_is_seldom_zero_and_zero_is_still_the_simplest) {
  rf_testing_once(draw_a_count);
  cr_assert_eq(times_drawn[0], 1);
  rf_testing_search(draw_a_count, 1600);
  cr_assert(times_drawn[0] > 50 && times_drawn[0] < 150, "%u", times_drawn[0]);
  for (int i = 1; i <= 3; i++) cr_assert_gt(times_drawn[i], 200);
  cr_assert_gt(times_drawn[4], 550);
}

static bool has_drawn[1 << 10];
static uint32_t odd_runs;

static void draw_several(void) {
  uint32_t all = rf_draw_rare(4, 3, "rare");
  for (unsigned i = 0; i < 4; i++) all = 4 * all + rf_draw(3, "digit.%u", i);
  has_drawn[all] = true;
  uint32_t large = rf_draw(UINT32_MAX, "large");
  odd_runs += large != UINT32_MAX && large % 2 == 1;
}

Test(draws, half_of_all_runs_lean_and_leave_no_gap_in_a_large_range) {
  rf_testing_search(draw_several, 2000);
  cr_assert(odd_runs > 650 && odd_runs < 850, "%u", odd_runs);
}

Test(draws, a_long_search_comes_to_every_combination) {
  rf_testing_search(draw_several, 100000);
  cr_assert_null(memchr(has_drawn, false, sizeof has_drawn));
}

static void draw_a_name_twice(void) {
  rf_draw(1, "twice");
  rf_draw(1, "twice");
}

Test(draws, a_name_drawn_twice_is_refused, .exit_code = 3) {
  rf_testing_once(draw_a_name_twice);
}

static void tell_numbers(void) {
  rf_event("%d %u %zu %s %c 100%%", INT32_MIN, UINT32_MAX, SIZE_MAX, "text", 'c');
}

Test(draws, events_are_formatted_as_printf_would) {
  cr_assert_str_eq(rf_testing_once(tell_numbers)->log.trace[0].text,
                   "-2147483648 4294967295 18446744073709551615 text c 100%");
}
