// Raw inputs, which libFuzzer mutates. Any bytes are valid, and missing bytes read as zero. The
// schedule's bytes come first and have a fixed size, so neither part shifts the other.
#ifndef RIFFLE_WORKER_HARNESS_INPUT_H
#define RIFFLE_WORKER_HARNESS_INPUT_H

#include "base/random.h"
#include "worker/sched/policy/search.h"

enum {
  RF_SCHEDULE_BYTES = 40,
  RF_SWARM_BYTES = 3,  // the first of the scenario's: which variations are switched off
  RF_INPUT_HEADER_BYTES = RF_SCHEDULE_BYTES + RF_SWARM_BYTES,
  RF_MAX_GENERATED_BYTES = 16384,
};

typedef struct {
  rf_search_plan search;
  uint32_t fair_from;
  uint32_t jitter_one_in;  // on free-running threads
} rf_schedule_plan;

// With the job's strategy, if it has one.
rf_schedule_plan rf_input_schedule(const uint8_t *input, size_t size);

// Makes a new input, or only its schedule bytes. Sizes and lengths suit the runs noted so far.
// The strategy is one of those with a name, or RF_ANY_STRATEGY.
size_t rf_input_generate(rf_random *dice, uint32_t strategy, uint8_t *input, size_t max_size);
void rf_input_generate_schedule(rf_random *dice, uint32_t strategy, uint8_t *input);
// Makes the schedule one that is steered to these orders.
void rf_input_steer(uint8_t *input, const rf_orders *orders);
bool rf_input_is_steered(const uint8_t *input);
// Keeps the schedule up to a random step, and makes the rest new.
void rf_input_fork_schedule(rf_random *dice, uint8_t *input);
// Changes a few of the draws of an input that is longer than its schedule.
void rf_input_redraw_some(rf_random *dice, uint8_t *input, size_t size);
void rf_input_note_run(uint32_t steps, size_t bytes_wanted);

#endif
