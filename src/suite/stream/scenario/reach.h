// Which of the scenario's variations really took place in a run.
#ifndef RIFFLE_SUITE_STREAM_SCENARIO_REACH_H
#define RIFFLE_SUITE_STREAM_SCENARIO_REACH_H

typedef enum rf_variation {
  RF_EMPTY_SOURCE,
  RF_FAILING_SOURCE,
  RF_FAILING_OUTER_SOURCE,
  RF_FAILING_MAP,
  RF_SEVERAL_FAILURES,
  RF_READY_ANSWER,
  RF_LATER_ANSWER,
  RF_HELD_ANSWER,
  RF_FLOOD_OF_VALUES,
  RF_FLOOD_OF_SOURCES,
  RF_WAIT_ON_EACH,
  RF_SLOW_CONSUMER,
  RF_RACING_CONSUMER,
  RF_PULLS_IN_FLIGHT,
  RF_CONCURRENT_PULLS,
  RF_PULL_IN_CALLBACK,
  RF_BLOCKING_PULL_IN_CALLBACK,
  RF_PULL_AFTER_TERMINAL,
  RF_CANCEL,
  RF_CLOSE_EARLY,
  RF_CLOSE_IN_CALLBACK,
} rf_variation;

struct rf_chain;

void rf_note_reached(struct rf_chain *chain, rf_variation variation);
// Counts each variation that these subjects allow.
void rf_count_reached(const struct rf_chain *chain);

#endif
