// Subjects that collect a whole table. The first request waits for it, and then it is read out row
// by row, so a table that is short, or that hides an error, breaks the ordinary rules.
#include <stdlib.h>

#include "suite/stream/adapters/bridge.h"
#include "suite/stream/adapters/subjects.h"

enum { SCAN_WIDTH = 4, SCAN_READAHEAD = 4 };

typedef struct table {
  rf_generator *generator;  // Until it is collected.
  size_t batch_readahead;
  rf_result rows;
  size_t next_row;
} table;

static void collect(table *self) {
  rf_future *all = NULL;
  rf_error *error = rf_collect(self->generator, &all);
  if (error) rf_generator_close_and_wait(self->generator);
  self->generator = NULL;
  self->rows = error ? rf_result_error(error) : rf_future_take(all);
  rf_future_release(all);
}

static rf_item next_row(table *self) {
  size_t row = self->next_row++;
  const rf_values *rows = self->rows.value.data;
  if (!rows && row == 0) return rf_bridge_item(&self->rows);
  if (!rows || row >= rows->count) return (rf_item){.kind = RF_ITEM_END};
  return rf_bridge_item(&(rf_result){.kind = RF_RESULT_VALUE, .value = rows->items[row]});
}

static void request(void *opened, rf_answer *answer, void *argument) {
  table *self = opened;
  if (self->generator) collect(self);
  answer(argument, next_row(self));
}

static void destroy(void *opened) {
  table *self = opened;
  if (self->generator) rf_generator_close_and_wait(self->generator);
  rf_result_drop(self->rows);
  free(self);
}

static void *open_collect(rf_setup *setup) {
  table *self = rf_bridge_allocate(sizeof *self);
  self->generator = rf_bridge_source(setup->source);
  setup->max_buffered = RF_UNBOUNDED;
  return self;
}

rf_subject rf_collect_subject(void) {
  return (rf_subject){.size = sizeof(rf_subject),
                      .name = "collect",
                      .traits = RF_TRAIT_DROPS_VALUES | RF_TRAIT_SURVIVES_NO_MEMORY,
                      .open = open_collect,
                      .request = request,
                      .destroy = destroy};
}

static rf_future *read_fragment_ahead(void *context, rf_value fragment) {
  const table *self = context;
  rf_generator *batches = fragment.data;
  rf_error *error = rf_readahead(&batches, self->batch_readahead);
  if (error) fragment.drop(fragment.data);
  return rf_future_ready(error ? rf_result_error(error) : rf_result_generator(batches));
}

static void *open_scan(rf_setup *setup) {
  table *self = open_collect(setup);
  self->batch_readahead = setup->limit;
  setup->max_open = SCAN_WIDTH;
  rf_error *error = rf_map(&self->generator, read_fragment_ahead, self);
  if (!error) error = rf_merge(&self->generator, SCAN_WIDTH);
  if (!error) error = rf_readahead(&self->generator, SCAN_READAHEAD);
  if (!error) error = rf_map(&self->generator, rf_bridge_map, NULL);
  if (!error) return self;
  rf_error_release(error);
  destroy(self);
  return NULL;
}

rf_subject rf_scan_subject(void) {
  rf_subject subject = rf_collect_subject();
  subject.name = "scan";
  subject.traits |= RF_TRAIT_FLATTENS | RF_TRAIT_READS_INNER_AHEAD | RF_TRAIT_MAPS;
  subject.max_limit = 3;
  subject.open = open_scan;
  return subject;
}
