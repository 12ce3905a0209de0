// The subject table as an outsider uses it: a prefetcher with a thread and blocking calls.
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "suite/stream/adapters/subjects.h"
#include "suite/stream/scenario/chain.h"
#include "worker/harness/testing.h"

TestSuite(own_subject, .timeout = 120);

static enum { NONE, HIDES_ERRORS, SKIPS_A_VALUE } flaw;

typedef struct prefetcher {
  rf_source *source;
  pthread_t thread;
  bool is_fetching;
  rf_item fetched;
} prefetcher;

static void *fetch(void *argument) {
  prefetcher *self = argument;
  self->fetched = rf_source_read(self->source);
  if (flaw == SKIPS_A_VALUE && self->fetched.id == 2) self->fetched = rf_source_read(self->source);
  return NULL;
}

static void *open_prefetcher(rf_setup *setup) {
  prefetcher *self = calloc(1, sizeof *self);
  self->source = setup->source;
  return self;
}

static void request(void *stream, rf_answer *answer, void *argument) {
  prefetcher *self = stream;
  if (self->is_fetching) pthread_join(self->thread, NULL);
  rf_item item = self->is_fetching ? self->fetched : rf_source_read(self->source);
  self->is_fetching = item.kind == RF_ITEM_VALUE;
  if (self->is_fetching) pthread_create(&self->thread, NULL, fetch, self);
  if (flaw == HIDES_ERRORS && item.kind == RF_ITEM_ERROR) item = (rf_item){.kind = RF_ITEM_END};
  answer(argument, item);
}

static rf_subject subject = {.size = sizeof subject,
                             .name = "prefetcher",
                             .open = open_prefetcher,
                             .request = request,
                             .destroy = free};

static void check_prefetcher(void) {
  rf_check_stream(&subject);
}

Test(own_subject, a_correct_blocking_stream_passes) {
  const rf_record *record = rf_testing_search(check_prefetcher, 1000);
  cr_expect_eq(record->finding_count, 0, "%s", record->findings[0].message);
}

Test(own_subject, a_hidden_error_is_found) {
  flaw = HIDES_ERRORS;
  cr_expect(rf_record_find(rf_testing_search(check_prefetcher, 1000), "error-lost"));
}

Test(own_subject, a_skipped_value_is_found) {
  flaw = SKIPS_A_VALUE;
  const char *three_values = "draw source.0.values 3\nfair 1";
  cr_expect(rf_record_find(rf_testing_case(check_prefetcher, three_values), "value-lost"));
}

Test(own_subject, a_table_without_its_size_is_refused, .exit_code = 3) {
  subject.size = 0;
  rf_testing_once(check_prefetcher);
}

Test(own_subject, a_table_with_half_of_the_future_calls_is_refused, .exit_code = 3) {
  subject.release = free;
  rf_testing_once(check_prefetcher);
}

static rf_subject honest;

static void hide_error(rf_item *item) {
  if (item->kind == RF_ITEM_ERROR) *item = (rf_item){.kind = RF_ITEM_END};
}

static bool peek_without_errors(void *future, rf_item *item) {
  bool finished = honest.peek(future, item);
  if (finished) hide_error(item);
  return finished;
}

typedef struct relay {
  rf_answer *answer;
  void *argument;
} relay;

static void answer_without_errors(void *argument, rf_item item) {
  relay next = *(relay *)argument;
  free(argument);
  hide_error(&item);
  next.answer(next.argument, item);
}

static void listen_without_errors(void *future, rf_answer *answer, void *argument) {
  relay *next = malloc(sizeof *next);
  *next = (relay){answer, argument};
  honest.listen(future, answer_without_errors, next);
}

static void check_chain_with_a_faulty_middle(void) {
  honest = rf_readahead_subject();
  rf_subject chain[] = {rf_map_subject(), honest, rf_transfer_subject()};
  chain[1].peek = peek_without_errors;
  chain[1].listen = listen_without_errors;
  rf_check_chain(chain, 3);
}

Test(own_subject, in_a_chain_only_the_operator_at_fault_is_named) {
  const rf_record *record =
      rf_testing_case(check_chain_with_a_faulty_middle,
                      "draw source.0.values 2\ndraw stage.1.map.fails-at 2\nfair 1");
  cr_assert_eq(record->finding_count, 1);
  cr_expect_str_eq(record->findings[0].rule, "error-lost");
  cr_expect_not_null(strstr(record->findings[0].message, "In readahead (stage 2): "));
}

Test(own_subject, closing_from_callbacks_needs_a_close, .exit_code = 3) {
  subject.traits = RF_TRAIT_CLOSES_FROM_CALLBACKS;
  rf_testing_once(check_prefetcher);
}
