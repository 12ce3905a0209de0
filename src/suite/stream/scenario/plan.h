// One run's workload and faults, all drawn before a thread starts.
#ifndef RIFFLE_SUITE_STREAM_SCENARIO_PLAN_H
#define RIFFLE_SUITE_STREAM_SCENARIO_PLAN_H

#include <riffle/subject.h>

enum { RF_MAX_SOURCES = 8, RF_MAX_OPERATORS = 4 };

typedef enum rf_timing {
  RF_LATER,  // On a worker thread.
  RF_READY,  // Before the pull returns.
  RF_HELD,   // On a worker thread, once nothing else can run.
} rf_timing;

// What a fake source gives: `ready_first` + `count` items, then the end or an error.
typedef struct rf_script {
  uint32_t ready_first;  // A flood: values, or empty inner sources.
  uint32_t count;
  uint32_t timings;  // For the answers after the flood, a digit each in base 3.
  bool fails;
  bool fails_again;  // The error is followed by a value and a second error.
  uint32_t first_value;
} rf_script;

// Value numbers, or 0.
typedef struct rf_map_plan {
  uint32_t timings;
  uint32_t fails_at;
  uint32_t also_fails_at;
} rf_map_plan;

// What the consumer waits for before each pull but the first. A real one is busy with its last
// value meanwhile, so that its pull lands in the middle of whatever the operator is doing.
typedef enum rf_pace {
  RF_EAGER,
  RF_RACES_TERMINALS,  // For a source to begin to end or fail.
  RF_RACES_FAILURES,   // For one to begin to fail.
  RF_RACES_ANSWERS,    // For any answer to begin.
  RF_SLOW,             // For everything to go quiet.
} rf_pace;

typedef struct rf_consumer_plan {
  uint32_t in_flight;
  uint32_t pulls_after_terminal;
  bool pulls_in_callback;
  bool blocks_in_callback;
  bool closes_in_callback;
  bool has_second_thread;
  rf_pace pace;
  uint32_t cancel_pull;  // Cancels in place of waiting to make this pull, counting from 1.
  uint32_t close_pull;   // Closes in place of making this one.
} rf_consumer_plan;

typedef struct rf_stream_plan {
  rf_script outer;
  rf_script sources[RF_MAX_SOURCES];
  uint32_t value_count;
  uint32_t limits[RF_MAX_OPERATORS];
  rf_map_plan maps[RF_MAX_OPERATORS];
  rf_consumer_plan consumer;
  uint32_t threads;
  bool newest_first;  // Which answer a worker takes next.
  bool closes_late;
  bool holds;  // Some answer is RF_HELD.
  uint32_t failing_allocation;
  uint32_t failing_thread;
} rf_stream_plan;

// Draws only what this chain of subjects, from the source to the consumer, can take.
void rf_draw_stream_plan(rf_stream_plan *plan, const rf_subject *subjects, uint32_t count);

rf_timing rf_timing_at(uint32_t timings, uint32_t index);

#endif
