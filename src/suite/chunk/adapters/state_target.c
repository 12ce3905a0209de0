// Threads race on one chunk's state machine, and a sequential model judges their answers.
#include <stdlib.h>
#include <string.h>

#include "suite/chunk/adapters/lock_count.h"
#include "suite/chunk/rules/history.h"
#include "suite/chunk/rules/model.h"
#include "worker/harness/harness.h"

enum { MAX_THREADS = 4, MAX_CALLS_EACH = RF_MODEL_MAX_CALLS / MAX_THREADS, INDEX = 7 };

typedef struct race {
  rf_chunk *chunk;
  bool listening;
  rf_history history;  // this and `clock` are touched in observer sections
  uint32_t clock;
  rf_chunk_call calls[RF_MODEL_MAX_CALLS];
  uint32_t count;
} race;

typedef struct racer {
  race *race;
  uint32_t first, end;  // its calls
  pthread_t thread;
} racer;

static void on_change(void *context, uint32_t chunk, rf_chunk_state from, rf_chunk_state to) {
  rf_observe_begin();
  rf_assert(chunk == INDEX);
  rf_history_note(&((race *)context)->history, chunk, from, to);
  rf_observe_end();
}

static uint32_t stamp(race *r) {
  rf_observe_begin();
  uint32_t now = ++r->clock;
  rf_observe_end();
  return now;
}

static uint32_t store(race *r, uint32_t tag) {
  uint32_t *data = malloc(sizeof *data);
  if (!data) rf_give_up("out of memory");
  *data = tag;
  return rf_chunk_store(r->chunk, data);
}

static uint32_t release(race *r) {
  uint32_t *data = rf_chunk_release(r->chunk);
  uint32_t tag = data ? *data : 0;
  free(data);
  return tag;
}

static uint32_t perform(race *r, const rf_chunk_call *call) {
  if (call->verb == RF_VERB_LOOK) return rf_chunk_state_of(r->chunk);
  if (call->verb == RF_VERB_RELEASE) return release(r);
  return call->verb == RF_VERB_STORE ? store(r, call->data) : rf_chunk_move(r->chunk, call->to);
}

static void announce(const rf_chunk_call *call) {
  static const char *const answers[] = {"done", "lost the race", "illegal"};
  if (call->verb == RF_VERB_LOOK) {
    rf_event("sees %s", rf_history_name((rf_chunk_state)call->answer));
  } else if (call->verb == RF_VERB_RELEASE) {
    rf_event("release gives %s", call->answer ? "the data" : "no data");
  } else {
    rf_event_about("chunk", INDEX, "move to %s: %s", rf_history_name(call->to),
                   call->answer <= RF_MOVE_ILLEGAL ? answers[call->answer] : "no known answer");
  }
}

static void *run_racer(void *argument) {
  racer *self = argument;
  for (uint32_t i = self->first; i < self->end; i++) {
    rf_chunk_call *call = &self->race->calls[i];
    call->began = stamp(self->race);
    call->answer = perform(self->race, call);
    call->ended = stamp(self->race);
    announce(call);
  }
  return NULL;
}

// 0 releases, 1 looks, 2 stores, and the rest move to each state and to one that does not exist.
static rf_chunk_call draw_call(uint32_t thread, uint32_t nth, uint32_t tag) {
  uint32_t drawn = rf_draw(3 + RF_CHUNK_STATES, "thread.%u.call.%u", thread, nth);
  if (drawn < 2) return (rf_chunk_call){.verb = drawn ? RF_VERB_LOOK : RF_VERB_RELEASE};
  if (drawn > 2) return (rf_chunk_call){.verb = RF_VERB_MOVE, .to = (rf_chunk_state)(drawn - 3)};
  return (rf_chunk_call){.verb = RF_VERB_STORE, .to = RF_CHUNK_PROCESSING_SUCCEEDED, .data = tag};
}

static racer draw_racer(race *r, uint32_t thread) {
  racer drawn = {.race = r, .first = r->count};
  uint32_t calls = 1 + rf_draw(MAX_CALLS_EACH - 1, "thread.%u.extra-calls", thread);
  for (uint32_t i = 0; i < calls; i++, r->count++) {
    r->calls[r->count] = draw_call(thread, i, r->count + 1);
  }
  drawn.end = r->count;
  return drawn;
}

// Takes a new chunk to `state` by a shortest path.
static rf_chunk_model lead_to(race *r, rf_chunk_state state) {
  static const rf_chunk_state previous[RF_CHUNK_STATES] = {
      [RF_CHUNK_DOWNLOAD_IN_PROGRESS] = RF_CHUNK_URL_FETCHED,
      [RF_CHUNK_DOWNLOAD_SUCCEEDED] = RF_CHUNK_DOWNLOAD_IN_PROGRESS,
      [RF_CHUNK_PROCESSING_SUCCEEDED] = RF_CHUNK_DOWNLOAD_SUCCEEDED,
      [RF_CHUNK_PROCESSING_FAILED] = RF_CHUNK_DOWNLOAD_SUCCEEDED,
      [RF_CHUNK_DOWNLOAD_RETRY] = RF_CHUNK_DOWNLOAD_FAILED,
  };
  rf_chunk_model model = {.state = state};
  if (state == RF_CHUNK_PENDING) return model;
  lead_to(r, previous[state]);
  if (state == RF_CHUNK_PROCESSING_SUCCEEDED) model.data = UINT32_MAX;
  uint32_t answer = model.data ? store(r, model.data) : rf_chunk_move(r->chunk, state);
  if (answer != RF_MOVE_DONE) {
    rf_fail("illegal-transition", "The legal move from %s to %s was turned down.",
            rf_history_name(previous[state]), rf_history_name(state));
  }
  return model;
}

static void count_races(const race *r) {
  bool overlap = false, lost = false, failure_lost = false, data_lost = false, illegal = false;
  for (const rf_chunk_call *call = r->calls; call < r->calls + r->count; call++) {
    overlap |= call->ended > call->began + 1;
    if (call->verb > RF_VERB_STORE) continue;
    illegal |= call->answer == RF_MOVE_ILLEGAL;
    if (call->answer != RF_MOVE_LOST_RACE) continue;
    lost = true;
    failure_lost |= call->to == RF_CHUNK_DOWNLOAD_FAILED;
    data_lost |= call->verb == RF_VERB_STORE;
  }
  rf_reach("calls overlap", overlap);
  rf_reach("illegal move", illegal);
  rf_reach("move after release", lost);
  rf_reach("failure after release", failure_lost);
  rf_reach("data after release", data_lost);
}

static void judge(race *r, rf_chunk_model start) {
  rf_chunk_state last = r->listening ? r->history.state : rf_chunk_state_of(r->chunk);
  rf_chunk_model_check(start, r->calls, r->count, last);
  for (const rf_chunk_call *call = r->calls; call < r->calls + r->count; call++) {
    rf_assert(strcmp(rf_chunk_state_name(call->to), rf_history_name(call->to)) == 0);
  }
  count_races(r);
}

void rf_test(void) {
  race r = {.listening = !rf_draw_rare(8, 1, "no-listener")};
  rf_chunk_state state = (rf_chunk_state)rf_draw(RF_CHUNK_CANCELLED, "starts-in");
  racer racers[MAX_THREADS];
  uint32_t threads = 1 + rf_draw_threads(MAX_THREADS - 1);
  if (threads > MAX_THREADS) threads = MAX_THREADS;
  for (uint32_t i = 0; i < threads; i++) racers[i] = draw_racer(&r, i);

  rf_lock_count_begin();
  r.chunk = rf_chunk_create(INDEX, r.listening ? on_change : NULL, &r);
  if (!r.chunk) rf_give_up("out of memory");
  rf_chunk_model start = lead_to(&r, state);
  for (uint32_t i = 0; i < threads; i++) {
    racers[i].thread = rf_spawn(run_racer, &racers[i], "thread-%u", i);
  }
  for (uint32_t i = 0; i < threads; i++) pthread_join(racers[i].thread, NULL);
  judge(&r, start);
  rf_chunk_destroy(r.chunk);
  rf_lock_count_end();
}
