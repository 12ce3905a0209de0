// Fake sources and the fake map function. A fake keeps the stream rules itself, and never answers
// one pull from inside another.
#include "suite/stream/scenario/source.h"

// The code of an injected error says where it came from.
enum { SOURCE_ERROR = 1000, OUTER_ERROR = 1100, SECOND_ERROR = 1200, MAP_ERROR = 2000 };

static void note_answer(rf_chain *chain, rf_item item, rf_timing timing) {
  static const rf_variation timings[] = {
      [RF_LATER] = RF_LATER_ANSWER, [RF_READY] = RF_READY_ANSWER, [RF_HELD] = RF_HELD_ANSWER};
  rf_note_reached(chain, timings[timing]);
  if (item.kind == RF_ITEM_ERROR && ++chain->failures > 1) {
    rf_note_reached(chain, RF_SEVERAL_FAILURES);
  }
}

static rf_source *new_inner_source(const rf_source *outer, uint32_t position) {
  static const rf_script ready_and_empty = {.timings = RF_READY};
  rf_chain *chain = outer->reader->chain;
  uint32_t flood = outer->script->ready_first;
  rf_source *inner = rf_run_arena_take(&chain->arena, sizeof *inner);
  inner->reader = outer->reader;
  inner->input.is_inner = true;
  inner->input.allows_overlap = outer->reader->subject->traits & RF_TRAIT_READS_INNER_AHEAD;
  inner->input.number = position < flood ? RF_MAX_SOURCES + 1 + position : position - flood;
  inner->script = position < flood ? &ready_and_empty : &chain->plan.sources[position - flood];
  return inner;
}

static rf_item outer_item(const rf_source *outer, uint32_t position) {
  const rf_script *script = outer->script;
  rf_chain *chain = outer->reader->chain;
  uint32_t count = script->ready_first + script->count;
  if (position + 1 == script->ready_first) rf_note_reached(chain, RF_FLOOD_OF_SOURCES);
  if (position < count) return (rf_item){RF_ITEM_SOURCE, 0, new_inner_source(outer, position)};
  if (position > count || !script->fails) return (rf_item){.kind = RF_ITEM_END};
  rf_note_reached(chain, RF_FAILING_OUTER_SOURCE);
  return (rf_item){.kind = RF_ITEM_ERROR, .id = OUTER_ERROR};
}

static rf_item item_after_values(const rf_source *source, uint32_t count, uint32_t after) {
  const rf_script *script = source->script;
  if (after == 0 && script->fails) {
    rf_note_reached(source->reader->chain, RF_FAILING_SOURCE);
    return (rf_item){.kind = RF_ITEM_ERROR, .id = SOURCE_ERROR + (int)source->input.number};
  }
  if (count == 0 && !script->fails) rf_note_reached(source->reader->chain, RF_EMPTY_SOURCE);
  if (after > 2 || !script->fails_again) return (rf_item){.kind = RF_ITEM_END};
  if (after == 2) return (rf_item){.kind = RF_ITEM_ERROR, .id = SECOND_ERROR};
  return (rf_item){.kind = RF_ITEM_VALUE, .id = (int)(script->first_value + count)};
}

static rf_item inner_item(const rf_source *source, uint32_t position) {
  const rf_script *script = source->script;
  uint32_t count = script->ready_first + script->count;
  if (position >= count) return item_after_values(source, count, position - count);
  if (position + 1 == script->ready_first)
    rf_note_reached(source->reader->chain, RF_FLOOD_OF_VALUES);
  return (rf_item){.kind = RF_ITEM_VALUE, .id = (int)(script->first_value + position)};
}

// Once a recursion has been reported, the flood stops short of a real overflow. The values that
// then go missing are held against nobody.
static bool stop_recursion(rf_chain *chain) {
  bool stack_grew = false;
  for (uint32_t i = 0; i < chain->count; i++) stack_grew |= chain->operators[i].ledger.stack_grew;
  for (uint32_t i = 0; i < chain->count; i++) chain->operators[i].ledger.muted = stack_grew;
  return stack_grew;
}

static rf_timing script_answer(rf_source_call *call) {
  const rf_source *source = call->source;
  const rf_script *script = source->script;
  rf_chain *chain = source->reader->chain;
  uint32_t position = call->position;
  rf_timing timing = position < script->ready_first
                         ? RF_READY
                         : rf_timing_at(script->timings, position - script->ready_first);
  if (stop_recursion(chain)) return timing;
  bool is_outer = script == &chain->plan.outer;
  call->item = is_outer ? outer_item(source, position) : inner_item(source, position);
  note_answer(chain, call->item, timing);
  return timing;
}

static void answer_pull(rf_work *work) {
  rf_source_answer((rf_source_call *)work);
}

void rf_fake_pull(rf_source_call *call) {
  rf_source *source = call->source;
  rf_workers *workers = &source->reader->chain->workers;
  rf_observe_begin();
  rf_timing timing = script_answer(call);
  bool used_workers = source->used_workers |= timing != RF_READY;
  rf_observe_end();

  // A terminal must not overtake the source's earlier answers.
  bool is_terminal = rf_is_terminal(call->item);
  call->work = (rf_work){.run = answer_pull,
                         .owner = source,
                         .is_terminal = is_terminal,
                         .is_failure = call->item.kind == RF_ITEM_ERROR,
                         .is_held = timing == RF_HELD,
                         .waits_turn = is_terminal && source->input.allows_overlap};
  if (timing != RF_READY) {
    rf_workers_post(workers, &call->work);
  } else if (!used_workers || !call->work.waits_turn ||
             !rf_workers_post_if_busy(workers, &call->work)) {
    rf_source_answer(call);
  }
}

void rf_fake_close(rf_source *source, rf_work *finish) {
  rf_chain *chain = source->reader->chain;
  rf_observe_begin();
  bool used_workers = source->used_workers;
  rf_observe_end();
  finish->owner = source;
  finish->waits_turn = true;
  if (chain->plan.closes_late) {
    rf_workers_post(&chain->workers, finish);
  } else if (!used_workers || !rf_workers_post_if_busy(&chain->workers, finish)) {
    finish->run(finish);
  }
}

typedef struct map_call {
  rf_work work;
  rf_ledger *ledger;
  int id;
  rf_item item;
  rf_answer *answer;
  void *argument;
} map_call;

static void answer_map(rf_work *work) {
  const map_call *call = (map_call *)work;
  rf_ledger_map_answers(call->ledger, call->id, call->item);
  call->answer(call->argument, call->item);
  rf_ledger_answer_returns(call->ledger);
}

static rf_timing script_map(rf_operator *reader, map_call *call) {
  rf_chain *chain = reader->chain;
  const rf_map_plan *plan = &chain->plan.maps[reader - chain->operators];
  uint32_t value = (uint32_t)(call->id - reader->ledger.id_base);
  rf_timing timing = rf_timing_at(plan->timings, value - 1);
  call->item = (rf_item){.kind = RF_ITEM_VALUE, .id = call->id};
  if (value != 0 && (value == plan->fails_at || value == plan->also_fails_at)) {
    call->item = (rf_item){.kind = RF_ITEM_ERROR, .id = MAP_ERROR + (int)value};
    rf_note_reached(chain, RF_FAILING_MAP);
  }
  note_answer(chain, call->item, timing);
  return timing;
}

void rf_item_map(int id, rf_answer *answer, void *argument) {
  rf_operator *reader = rf_operator_of(id);
  map_call *call = rf_run_arena_take(&reader->chain->arena, sizeof *call);
  *call = (map_call){.ledger = &reader->ledger, .id = id, .answer = answer, .argument = argument};
  rf_observe_begin();
  rf_ledger_map_called(call->ledger);
  rf_timing timing = script_map(reader, call);
  rf_observe_end();
  bool fails = call->item.kind == RF_ITEM_ERROR;
  call->work = (rf_work){.run = answer_map,
                         .owner = call,
                         .is_terminal = fails,
                         .is_failure = fails,
                         .is_held = timing == RF_HELD};
  if (timing == RF_READY) {
    answer_map(&call->work);
  } else {
    rf_workers_post(&reader->chain->workers, &call->work);
  }
}
