#include "suite/stream/scenario/source.h"

#include "suite/stream/scenario/latch.h"

rf_source *rf_source_for(rf_operator *reader) {
  rf_chain *chain = reader->chain;
  rf_source *source = rf_run_arena_take(&chain->arena, sizeof *source);
  source->reader = reader;
  source->input.allows_overlap = reader->subject->traits & RF_TRAIT_READS_AHEAD;
  if (reader != chain->operators) {
    source->upstream = reader - 1;
    source->input.name = "its source";
  } else if (reader->subject->traits & RF_TRAIT_FLATTENS) {
    source->script = &chain->plan.outer;
    source->input.name = "the outer source";
  } else {
    source->script = &chain->plan.sources[0];
  }
  return source;
}

void rf_source_answer(rf_source_call *call) {
  rf_ledger *ledger = &call->source->reader->ledger;
  rf_inlet *inner = call->item.source ? &call->item.source->input : NULL;
  rf_ledger_source_answers(ledger, &call->source->input, call->position, call->item, inner);
  call->answer(call->argument, call->item);
  rf_ledger_answer_returns(ledger);
}

static void forward(void *argument, rf_item item) {
  rf_source_call *call = argument;
  call->item = (rf_item){item.kind, item.id, NULL};
  if (item.kind == RF_ITEM_VALUE) call->item.id += RF_ID_STRIDE;
  rf_source_answer(call);
}

void rf_source_pull(rf_source *source, rf_answer *answer, void *argument) {
  rf_operator *reader = source->reader;
  rf_source_call *call = rf_run_arena_take(&reader->chain->arena, sizeof *call);
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  *call = (rf_source_call){.source = source, .answer = answer, .argument = argument};
  call->position = rf_ledger_source_entered(&reader->ledger, &source->input, frame);
  // The stay ends before an answer can come, since an answer may rightly lead to the next pull.
  rf_point();
  rf_ledger_source_left(&source->input);
  if (source->upstream) {
    rf_operator_pull(source->upstream, forward, call);
  } else {
    rf_fake_pull(call);
  }
}

rf_item rf_source_read(rf_source *source) {
  rf_item_latch latch = RF_ITEM_LATCH_INIT;
  rf_source_pull(source, rf_item_latch_open, &latch);
  return rf_item_latch_await(&latch);
}

typedef struct closing {
  rf_work work;
  rf_ledger *ledger;
  void (*closed)(void *argument);
  void *argument;
} closing;

static void on_closed(void *argument) {
  const closing *close = argument;
  rf_ledger_source_closed(close->ledger);
  close->closed(close->argument);
}

static void finish_close(rf_work *work) {
  on_closed(work);
}

void rf_source_close(rf_source *source, void (*closed)(void *argument), void *argument) {
  rf_operator *reader = source->reader;
  closing *close = rf_run_arena_take(&reader->chain->arena, sizeof *close);
  *close = (closing){{.run = finish_close}, &reader->ledger, closed, argument};
  rf_ledger_source_closing(&reader->ledger, &source->input);
  if (source->upstream) {
    rf_operator_close(source->upstream, on_closed, close);
  } else {
    rf_fake_close(source, &close->work);
  }
}

void rf_item_drop(int id) {
  rf_ledger_value_dropped(&rf_operator_of(id)->ledger, id);
}
