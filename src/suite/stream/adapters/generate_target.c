// Threads pull from rf_generate, and then it is closed with values left. Some of the values are
// generators, whose close completes on another thread.
#include <errno.h>
#include <riffle/stream.h>

#include "worker/harness/harness.h"

enum { MAX_VALUES = 4, MAX_PULLERS = 3, MAX_PULLS = 3 };

typedef struct item {
  rf_generator generator;  // First, so that either kind of value points at its item.
  uint32_t number;
  bool is_generator;
  bool has_closer;
  pthread_t closer;
  void (*closed)(void *argument);
  void *argument;
  // In observer sections only.
  uint32_t deliveries;
  uint32_t drops;
} item;

typedef struct puller {
  rf_generator *stream;
  uint32_t pulls;
  rf_future *futures[MAX_PULLS];
} puller;

typedef struct workload {
  uint32_t value_count;
  item items[MAX_VALUES];
  uint32_t puller_count;
  puller pullers[MAX_PULLERS];
  uint32_t pulls;
  bool closed_a_generator;
} workload;

static void drop_item(void *data) {
  item *self = data;
  rf_point();
  rf_observe_begin();
  rf_event("value %u is freed", self->number);
  self->drops++;
  rf_observe_end();
}

static void *finish_close(void *argument) {
  item *self = argument;
  drop_item(self);
  self->closed(self->argument);
  return NULL;
}

static void close_item(rf_generator *generator, void (*closed)(void *argument), void *argument) {
  item *self = (item *)generator;
  self->closed = closed;
  self->argument = argument;
  self->has_closer = true;
  self->closer = rf_spawn(finish_close, self, "closer-%u", self->number);
}

static rf_value value_of(item *self) {
  static const rf_generator_type type = {.close = close_item};
  self->generator.type = &type;
  return self->is_generator ? rf_result_generator(&self->generator).value
                            : (rf_value){self, drop_item};
}

static void draw_workload(workload *load) {
  load->value_count = rf_draw(MAX_VALUES, "values");
  for (uint32_t i = 0; i < load->value_count; i++) {
    load->items[i].number = i + 1;
    load->items[i].is_generator = rf_draw(1, "value.%u.is-generator", i + 1);
  }
  load->puller_count = rf_draw_threads(MAX_PULLERS);
  if (load->puller_count > MAX_PULLERS) load->puller_count = MAX_PULLERS;
  for (uint32_t i = 0; i < load->puller_count; i++) {
    load->pullers[i].pulls = rf_draw(MAX_PULLS, "thread.%u.pulls", i + 1);
    load->pulls += load->pullers[i].pulls;
  }
  rf_fail_allocation(rf_draw_rare(8, 1 + load->pulls, "allocation.fails-at"));
}

// A failed call leaves the values with us, so it can be made again.
static rf_generator *open_stream(workload *load) {
  rf_value values[MAX_VALUES];
  rf_generator *stream = NULL;
  for (uint32_t i = 0; i < load->value_count; i++) values[i] = value_of(&load->items[i]);
  for (rf_error *error; (error = rf_generate(values, load->value_count, &stream));) {
    if (rf_error_code(error) != ENOMEM || !rf_allocation_failed()) {
      rf_give_up("The source did not open: %s.", rf_error_message(error));
    }
    rf_error_release(error);
  }
  return stream;
}

static void *pull_all(void *argument) {
  puller *self = argument;
  for (uint32_t i = 0; i < self->pulls; i++) {
    rf_event("pull");
    while (!self->futures[i]) self->futures[i] = rf_generator_pull(self->stream);
    rf_future_wait(self->futures[i]);
  }
  return NULL;
}

static void audit_pulls(const puller *self) {
  uint32_t last = 0;  // The number of its last value, or UINT32_MAX after the end.
  for (uint32_t i = 0; i < self->pulls; i++) {
    const rf_result *result = rf_future_peek(self->futures[i]);
    item *got = result->value.data;
    if (result->error)
      rf_fail("error-invented", "A pull failed: %s.", rf_error_message(result->error));
    if (got && got->number < last) {
      rf_fail(last == UINT32_MAX ? "value-after-terminal" : "value-misordered",
              "Value %u came too late.", got->number);
    }
    if (got) got->deliveries++;
    last = got ? got->number : UINT32_MAX;
  }
}

// Close has completed, and the futures still hold what they were given.
static void audit(workload *load) {
  rf_observe_begin();
  for (uint32_t i = 0; i < load->puller_count; i++) audit_pulls(&load->pullers[i]);
  for (const item *one = load->items; one < load->items + load->value_count; one++) {
    bool is_due = one->number <= load->pulls;
    if (one->deliveries > 1) {
      rf_fail("value-repeated", "Value %u arrived twice.", one->number);
    } else if (is_due && one->deliveries == 0) {
      rf_fail("value-lost", "Value %u never arrived.", one->number);
    } else if (one->deliveries + one->drops == 0) {
      rf_fail("work-after-close", "Close completed though value %u was still held.", one->number);
    } else if (one->deliveries + one->drops > 1) {
      rf_fail("memory-error", "Value %u had two owners.", one->number);
    }
    load->closed_a_generator |= one->is_generator && !is_due;
  }
  rf_observe_end();
}

static void free_workload(workload *load) {
  for (const puller *one = load->pullers; one < load->pullers + load->puller_count; one++) {
    for (uint32_t i = 0; i < one->pulls; i++) rf_future_release(one->futures[i]);
  }
  for (const item *one = load->items; one < load->items + load->value_count; one++) {
    if (one->has_closer) pthread_join(one->closer, NULL);
  }
}

void rf_test(void) {
  workload load = {0};
  pthread_t threads[MAX_PULLERS];
  draw_workload(&load);
  uint32_t count = load.puller_count;
  rf_generator *stream = open_stream(&load);
  for (uint32_t i = 0; i < count; i++) {
    load.pullers[i].stream = stream;
    threads[i] = rf_spawn(pull_all, &load.pullers[i], "thread-%u", i + 1);
  }
  for (uint32_t i = 0; i < count; i++) pthread_join(threads[i], NULL);
  rf_event("close");
  rf_generator_close_and_wait(stream);
  rf_event("close completes");
  audit(&load);
  free_workload(&load);

  rf_reach("no-values", load.value_count == 0);
  rf_reach("pull-after-terminal", load.pulls > load.value_count + 1);
  rf_reach("close-early", load.pulls < load.value_count);
  rf_reach("close-waits-for-a-value", load.closed_a_generator);
  rf_reach("failed-allocation", rf_allocation_failed());
}
