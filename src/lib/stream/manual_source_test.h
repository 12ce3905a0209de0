// For tests: a source whose pulls are answered by hand, and values that count their drops.
#ifndef RIFFLE_LIB_STREAM_MANUAL_SOURCE_TEST_H
#define RIFFLE_LIB_STREAM_MANUAL_SOURCE_TEST_H

#include <riffle/stream.h>
#include <stdatomic.h>

enum { MANUAL_PULLS = 16, INJECTED = 1000 };

// Its close completes at once, so a test must answer every pull.
typedef struct manual_source {
  rf_generator generator;
  rf_future *pulls[MANUAL_PULLS];
  atomic_size_t pull_count;
  size_t answer_count;
  atomic_bool closed;
} manual_source;

static inline rf_future *manual_pull(rf_generator *generator) {
  manual_source *self = (manual_source *)generator;
  rf_future *future = rf_future_new();
  self->pulls[self->pull_count] = rf_future_acquire(future);
  self->pull_count++;
  return future;
}

static inline void manual_close(rf_generator *generator, void (*closed)(void *), void *argument) {
  ((manual_source *)generator)->closed = true;
  closed(argument);
}

static inline rf_generator *manual_open(manual_source *self) {
  static const rf_generator_type type = {manual_pull, manual_close};
  *self = (manual_source){.generator = {&type}};
  return &self->generator;
}

static inline void manual_answer_at(manual_source *self, size_t index, rf_result result) {
  rf_future_complete(self->pulls[index], result);
  rf_future_release(self->pulls[index]);
}

// Answers the oldest pull.
static inline void manual_answer(manual_source *self, rf_result result) {
  manual_answer_at(self, self->answer_count++, result);
}

static inline rf_result injected_error(void) {
  return rf_result_error(rf_error_new(INJECTED, "injected"));
}

static inline void count_drop(void *drops) {
  ++*(int *)drops;
}

static inline rf_result counted_value(int *drops) {
  return rf_result_value(drops, count_drop);
}

// Each of these waits for the future and releases it.
static inline rf_result consume(rf_future *future) {
  rf_result result = rf_future_take(future);
  rf_future_release(future);
  return result;
}

static inline bool gives_end(rf_future *future) {
  rf_result result = consume(future);
  rf_result_drop(result);
  return result.kind == RF_RESULT_END;
}

static inline bool gives_value(rf_future *future, const void *data) {
  rf_result result = consume(future);
  rf_result_drop(result);
  return result.kind == RF_RESULT_VALUE && result.value.data == data;
}

static inline bool is_error(rf_error *error, int code) {
  bool matches = error && rf_error_code(error) == code;
  rf_error_release(error);
  return matches;
}

static inline bool gives_error(rf_future *future, int code) {
  return is_error(consume(future).error, code);
}

#endif
