#include "suite/stream/scenario/reach.h"

#include "suite/stream/scenario/chain.h"

void rf_note_reached(rf_chain *chain, rf_variation variation) {
  rf_observe_begin();
  chain->reached |= 1U << variation;
  rf_observe_end();
}

static void count(const rf_chain *chain, const char *name, rf_variation variation) {
  rf_reach(name, chain->reached & 1U << variation);
}

static void count_flattening(const rf_chain *chain) {
  const rf_ledger *ledger = &chain->operators[0].ledger;
  count(chain, "failing-outer-source", RF_FAILING_OUTER_SOURCE);
  count(chain, "flood-of-empty-sources", RF_FLOOD_OF_SOURCES);
  rf_reach("one-subscription", ledger->most_open == 1);
  if (ledger->max_open > 1) rf_reach("several-subscriptions", ledger->most_open > 1);
}

static void count_sources(const rf_chain *chain) {
  const rf_subject *first = &chain->subjects[0];
  count(chain, "empty-source", RF_EMPTY_SOURCE);
  count(chain, "failing-source", RF_FAILING_SOURCE);
  count(chain, "ready-answer", RF_READY_ANSWER);
  count(chain, "later-answer", RF_LATER_ANSWER);
  count(chain, "held-answer", RF_HELD_ANSWER);
  count(chain, "flood-of-values", RF_FLOOD_OF_VALUES);
  if (first->traits & RF_TRAIT_FLATTENS) count_flattening(chain);
  bool opens_several = (first->traits & RF_TRAIT_FLATTENS) && first->max_limit > 1;
  if (opens_several || (first->traits & (RF_TRAIT_MAPS | RF_TRAIT_READS_AHEAD))) {
    count(chain, "several-failures", RF_SEVERAL_FAILURES);
  }
}

static void count_consumer(const rf_chain *chain) {
  const rf_operator *last = &chain->operators[chain->count - 1];
  uint32_t traits = last->subject->traits;
  count(chain, "wait-on-each-future", RF_WAIT_ON_EACH);
  count(chain, "slow-consumer", RF_SLOW_CONSUMER);
  if (!(traits & RF_TRAIT_WAITS_IN_ANSWERS)) count(chain, "pull-races-answer", RF_RACING_CONSUMER);
  count(chain, "pull-after-terminal", RF_PULL_AFTER_TERMINAL);
  if (traits & RF_TRAIT_PULLS_IN_FLIGHT) {
    count(chain, "pulls-in-flight", RF_PULLS_IN_FLIGHT);
    rf_reach("pull-during-final-drain", last->ledger.pulled_during_drain);
  }
  if (traits & RF_TRAIT_PULLS_FROM_CALLBACKS) {
    count(chain, "pull-in-callback", RF_PULL_IN_CALLBACK);
    count(chain, "blocking-pull-in-callback", RF_BLOCKING_PULL_IN_CALLBACK);
  }
  if (traits & RF_TRAIT_CONCURRENT_PULLS) count(chain, "concurrent-pulls", RF_CONCURRENT_PULLS);
  if (last->subject->close) count(chain, "close-early", RF_CLOSE_EARLY);
  if (traits & RF_TRAIT_CLOSES_FROM_CALLBACKS) {
    count(chain, "close-in-callback", RF_CLOSE_IN_CALLBACK);
  }
}

static void count_faults(const rf_chain *chain) {
  uint32_t traits = 0;
  bool can_cancel = false;
  for (uint32_t i = 0; i < chain->count; i++) {
    traits |= chain->subjects[i].traits;
    can_cancel |= chain->subjects[i].cancel != NULL;
  }
  if (can_cancel) count(chain, "cancel", RF_CANCEL);
  if (traits & RF_TRAIT_MAPS) count(chain, "failing-map", RF_FAILING_MAP);
  if (traits & RF_TRAIT_SURVIVES_NO_MEMORY) rf_reach("failed-allocation", rf_allocation_failed());
  if (traits & RF_TRAIT_SURVIVES_NO_THREAD) rf_reach("failed-thread", rf_thread_creation_failed());
}

void rf_count_reached(const rf_chain *chain) {
  rf_observe_begin();
  count_sources(chain);
  count_consumer(chain);
  count_faults(chain);
  rf_observe_end();
}
