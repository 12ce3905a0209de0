#include "suite/chunk/rules/model.h"

#include "suite/chunk/rules/history.h"
#include "worker/harness/harness.h"

typedef struct search {
  const rf_chunk_call *calls;
  uint32_t count;
  rf_chunk_state last;
} search;

static uint32_t apply(rf_chunk_model *model, const rf_chunk_call *call) {
  if (call->verb == RF_VERB_LOOK) return model->state;
  if (call->verb == RF_VERB_RELEASE) {
    uint32_t data = model->data;
    *model = (rf_chunk_model){.state = RF_CHUNK_RELEASED};
    return data;
  }
  if (model->state == RF_CHUNK_RELEASED) return RF_MOVE_LOST_RACE;
  if (!rf_history_allows(model->state, call->to)) return RF_MOVE_ILLEGAL;
  *model = (rf_chunk_model){.state = call->to, .data = call->data};
  return RF_MOVE_DONE;
}

// `left` is a set of calls, a bit for each.
static bool can_come_first(const search *s, uint32_t left, uint32_t call) {
  for (uint32_t other = 0; other < s->count; other++) {
    if ((left >> other & 1) && s->calls[other].ended < s->calls[call].began) return false;
  }
  return left >> call & 1;
}

static bool some_order_fits(const search *s, rf_chunk_model model, uint32_t left) {
  if (left == 0) return model.state == s->last;
  for (uint32_t i = 0; i < s->count; i++) {
    rf_chunk_model after = model;
    if (!can_come_first(s, left, i) || apply(&after, &s->calls[i]) != s->calls[i].answer) continue;
    uint32_t rest = left & ~(1U << i);
    if (some_order_fits(s, after, rest)) return true;
    // A call that can change nothing, whenever it runs, loses nothing by going first.
    bool is_move = s->calls[i].verb == RF_VERB_MOVE || s->calls[i].verb == RF_VERB_STORE;
    if (s->calls[i].verb == RF_VERB_LOOK || (is_move && s->calls[i].answer != RF_MOVE_DONE)) break;
  }
  return false;
}

// A move that was called illegal, though the history fits had it been told that it lost a race.
static const rf_chunk_call *find_blamed_loser(search s, rf_chunk_model start) {
  const rf_chunk_call *calls = s.calls;
  rf_chunk_call changed[RF_MODEL_MAX_CALLS];
  s.calls = changed;
  for (uint32_t i = 0; i < s.count; i++) {
    if (calls[i].verb > RF_VERB_STORE || calls[i].answer != RF_MOVE_ILLEGAL) continue;
    for (uint32_t j = 0; j < s.count; j++) changed[j] = calls[j];
    changed[i].answer = RF_MOVE_LOST_RACE;
    if (some_order_fits(&s, start, (1U << s.count) - 1)) return &calls[i];
  }
  return NULL;
}

void rf_chunk_model_check(rf_chunk_model start, const rf_chunk_call *calls, uint32_t count,
                          rf_chunk_state last) {
  if (count > RF_MODEL_MAX_CALLS) rf_give_up("%u calls are too many for the model", count);
  search s = {.calls = calls, .count = count, .last = last};
  if (some_order_fits(&s, start, (1U << count) - 1)) return;
  const rf_chunk_call *loser = find_blamed_loser(s, start);
  if (loser) {
    rf_fail("illegal-transition",
            "A move to %s lost a race with release, and was answered as an illegal transition.",
            rf_history_name(loser->to));
  } else {
    rf_fail("illegal-transition",
            "No order of the %u calls takes the chunk from %s to %s with the answers they got.",
            count, rf_history_name(start.state), rf_history_name(last));
  }
}
