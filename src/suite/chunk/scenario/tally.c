#include "base/util.h"
#include "suite/chunk/scenario/storage.h"
#include "worker/harness/harness.h"

static const struct {
  int status;
  const char *name;
} statuses[] = {{400, "status 400"}, {403, "status 403"}, {404, "status 404"},
                {408, "status 408"}, {429, "status 429"}, {500, "status 500"},
                {502, "status 502"}, {503, "status 503"}, {504, "status 504"}};

void rf_storage_tally_note(rf_storage_tally *t, rf_fault fault, const rf_fault_series *series,
                           uint32_t attempt, uint32_t budget, bool on_storage) {
  if (fault.kind == RF_FAULT_NONE) return;
  t->kinds[on_storage] |= 1U << fault.kind;
  t->retry_afters |= 1U << fault.retry_after;
  for (uint32_t i = 0; i < RF_COUNT(statuses); i++) {
    t->statuses |= (uint32_t)(statuses[i].status == fault.status) << i;
  }
  t->one_less_than_budget |= attempt + 2 == budget && series->hits == budget - 1;
  t->exactly_budget |= attempt + 1 == budget && series->hits == budget;
  t->for_ever |= attempt + 1 == budget && series->hits == RF_FOR_EVER;
}

void rf_storage_tally_report(const rf_storage_tally *t) {
  for (rf_fault_kind kind = RF_FAULT_THROTTLED; kind <= RF_FAULT_OVERSIZED; kind++) {
    rf_reach(rf_fault_name(kind), t->kinds[true] >> kind & 1);
  }
  for (uint32_t i = 0; i < RF_COUNT(statuses); i++)
    rf_reach(statuses[i].name, t->statuses >> i & 1);
  rf_reach("failing link request", t->kinds[false] & ~(1U << RF_FAULT_TRICKLE));
  rf_reach("Retry-After", t->retry_afters >> RF_RETRY_AFTER_SECONDS & 1);
  rf_reach("Retry-After past the cap", t->retry_afters >> RF_RETRY_AFTER_A_DAY & 1);
  rf_reach("fault for one attempt less than the budget", t->one_less_than_budget);
  rf_reach("fault for exactly the budget", t->exactly_budget);
  rf_reach("fault for ever", t->for_ever);
  rf_reach("link expired on arrival", t->expired_on_arrival);
  rf_reach("link expired in the queue", t->expired_in_queue);
  rf_reach("link expired during backoff", t->expired_in_backoff);
  rf_reach("several links a page", t->several_links);
  rf_reach("slow first chunk", t->slow_first_chunk);
}
