// Every plan that can be drawn can be served, and every fault can be drawn.
#include "server/plan.h"

#include <criterion/criterion.h>

#include "base/random.h"

TestSuite(plan, .timeout = 60);

enum { ATTEMPTS = 3 };
static rf_random dice;

static uint32_t draw(uint32_t max, const char *name, ...) {
  (void)name;
  return rf_random_below(&dice, max + 1);
}

static uint32_t draw_rare(uint32_t one_in, uint32_t max, const char *name, ...) {
  return draw(one_in - 1, name) == 0 ? 1 + draw(max - 1, name) : 0;
}

static uint32_t draw_zero(uint32_t max, const char *name, ...) {
  (void)max, (void)name;
  return 0;
}

static uint32_t draw_rare_zero(uint32_t one_in, uint32_t max, const char *name, ...) {
  return draw_zero(one_in + max, name);
}

Test(plan, with_every_draw_zero_it_is_one_healthy_chunk) {
  rf_plan plan;
  rf_plan_draw(&plan, &(rf_plan_options){draw_zero, draw_rare_zero, ATTEMPTS, 1, UINT32_MAX});
  const rf_planned_chunk *chunk = &plan.chunks[0];
  cr_expect(plan.chunk_count == 1 && !plan.lz4 && !plan.slow_first_chunk);
  cr_expect(chunk->size_bytes > 0 && chunk->link_life == RF_LINK_LONG);
  cr_expect_eq(plan.statement.hits + chunk->page.hits + chunk->storage.hits, 0);
}

// Gives a bit for each kind of fault in the series.
static uint32_t check_series(const rf_plan *plan, const rf_fault_series *series) {
  uint32_t kinds = 0;
  cr_assert(series->hits <= ATTEMPTS || series->hits == RF_FOR_EVER);
  for (uint32_t attempt = 0; attempt <= ATTEMPTS; attempt++) {
    rf_fault fault = rf_fault_at(series, attempt);
    rf_fault_kind kind = fault.kind;
    cr_assert((kind != RF_FAULT_NONE) == (attempt < series->hits));
    cr_assert((fault.status != 0) ==
              (kind == RF_FAULT_THROTTLED || kind == RF_FAULT_GONE || kind == RF_FAULT_EXPIRED));
    cr_assert(kind != RF_FAULT_EXPIRED ||
              fault.status == (plan->store == RF_STORE_GCS ? 400 : 403));
    cr_assert(kind != RF_FAULT_CUT_AT_FRAME || plan->lz4);
    cr_assert(kind == RF_FAULT_THROTTLED || fault.retry_after == RF_RETRY_AFTER_ABSENT);
    kinds |= 1U << kind;
  }
  return kinds;
}

Test(plan, storage_shows_every_fault_and_the_api_only_its_own) {
  uint32_t on_api = 0, on_storage = 0;
  for (uint64_t seed = 0; seed < 500; seed++) {
    rf_plan plan;
    dice.state = rf_scramble(seed);
    uint32_t traits = RF_HAS_LINKS | RF_HAS_PAGES | (seed % 4 != 0 ? RF_HAS_LZ4 : 0) |
                      (seed % 3 == 0 ? RF_HAS_ROWS | RF_HAS_SESSIONS : 0);
    rf_plan_draw(&plan, &(rf_plan_options){draw, draw_rare, ATTEMPTS, 1, traits});
    cr_assert(plan.links_per_page >= 1 && (!plan.lz4 || seed % 4 != 0));
    on_api |= check_series(&plan, &plan.statement) | check_series(&plan, &plan.session) |
              check_series(&plan, &plan.last_poll) | check_series(&plan, &plan.closing);
    for (uint32_t i = 0; i < plan.chunk_count; i++) {
      cr_assert((plan.chunks[i].frames > 0) == plan.lz4);
      on_api |= check_series(&plan, &plan.chunks[i].page);
      on_storage |= check_series(&plan, &plan.chunks[i].storage);
    }
  }
  cr_expect_eq(on_storage, (1U << RF_FAULT_KINDS) - 1);
  cr_expect_eq(on_api, (2U << RF_FAULT_GONE) - 1);
}

Test(plan, rows_differ_by_chunk_and_by_position) {
  char rows[120] = "";
  rf_plan_fill(1, (uint8_t *)rows, 114);
  cr_expect_str_eq(rows + 90, "b,0000009\nb,0000010\nb,00");
}
