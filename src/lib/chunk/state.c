#include <riffle/chunk.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/lock.h"

struct rf_chunk {
  uint32_t index;
  rf_chunk_listener *on_change;
  void *context;

  rf_mutex lock;
  rf_chunk_state state RF_GUARDED_BY(lock);
  void *data RF_GUARDED_BY(lock);
};

#define TO(state) (1U << RF_CHUNK_##state)

static bool is_state(rf_chunk_state state) {
  return (unsigned)state <= RF_CHUNK_RELEASED;
}

static bool is_legal(rf_chunk_state from, rf_chunk_state to) {
  static const unsigned successors[RF_CHUNK_RELEASED] = {
      [RF_CHUNK_PENDING] = TO(URL_FETCHED) | TO(DOWNLOAD_FAILED) | TO(CANCELLED),
      [RF_CHUNK_URL_FETCHED] = TO(DOWNLOAD_IN_PROGRESS) | TO(DOWNLOAD_FAILED) | TO(CANCELLED),
      [RF_CHUNK_DOWNLOAD_IN_PROGRESS] =
          TO(DOWNLOAD_SUCCEEDED) | TO(DOWNLOAD_FAILED) | TO(CANCELLED),
      [RF_CHUNK_DOWNLOAD_SUCCEEDED] = TO(PROCESSING_SUCCEEDED) | TO(PROCESSING_FAILED),
      [RF_CHUNK_DOWNLOAD_FAILED] = TO(DOWNLOAD_RETRY),
      [RF_CHUNK_PROCESSING_FAILED] = TO(DOWNLOAD_RETRY),
      [RF_CHUNK_DOWNLOAD_RETRY] =
          TO(URL_FETCHED) | TO(DOWNLOAD_IN_PROGRESS) | TO(DOWNLOAD_FAILED) | TO(CANCELLED),
  };
  if (from == RF_CHUNK_RELEASED || !is_state(to)) return false;
  return (successors[from] | TO(RELEASED)) & (1U << to);
}

static rf_move move_locked(rf_chunk *chunk, rf_chunk_state to) RF_REQUIRES(chunk->lock) {
  rf_chunk_state from = chunk->state;
  if (!is_legal(from, to)) return from == RF_CHUNK_RELEASED ? RF_MOVE_LOST_RACE : RF_MOVE_ILLEGAL;
  chunk->state = to;
  if (chunk->on_change) chunk->on_change(chunk->context, chunk->index, from, to);
  return RF_MOVE_DONE;
}

static void *take_data_locked(rf_chunk *chunk) RF_REQUIRES(chunk->lock) {
  void *data = chunk->data;
  chunk->data = NULL;
  return data;
}

rf_chunk *rf_chunk_create(uint32_t index, rf_chunk_listener *on_change, void *context) {
  rf_chunk *chunk = malloc(sizeof *chunk);
  if (!chunk) return NULL;
  *chunk = (rf_chunk){.index = index, .on_change = on_change, .context = context};
  rf_mutex_init(&chunk->lock);
  return chunk;
}

void rf_chunk_destroy(rf_chunk *chunk) RF_UNCHECKED {
  free(chunk->data);
  rf_mutex_destroy(&chunk->lock);
  free(chunk);
}

rf_move rf_chunk_move(rf_chunk *chunk, rf_chunk_state to) {
  rf_lock(&chunk->lock);
  rf_move outcome = move_locked(chunk, to);
  void *dropped = to == RF_CHUNK_RELEASED ? take_data_locked(chunk) : NULL;
  rf_unlock(&chunk->lock);
  free(dropped);
  return outcome;
}

rf_move rf_chunk_store(rf_chunk *chunk, void *data) {
  rf_lock(&chunk->lock);
  rf_move outcome = move_locked(chunk, RF_CHUNK_PROCESSING_SUCCEEDED);
  if (outcome == RF_MOVE_DONE) chunk->data = data;
  rf_unlock(&chunk->lock);
  if (outcome != RF_MOVE_DONE) free(data);
  return outcome;
}

void *rf_chunk_release(rf_chunk *chunk) {
  rf_lock(&chunk->lock);
  move_locked(chunk, RF_CHUNK_RELEASED);
  void *data = take_data_locked(chunk);
  rf_unlock(&chunk->lock);
  return data;
}

rf_chunk_state rf_chunk_state_of(rf_chunk *chunk) {
  rf_lock(&chunk->lock);
  rf_chunk_state state = chunk->state;
  rf_unlock(&chunk->lock);
  return state;
}

const char *rf_chunk_state_name(rf_chunk_state state) {
  static const char *const names[] = {
      [RF_CHUNK_PENDING] = "PENDING",
      [RF_CHUNK_URL_FETCHED] = "URL_FETCHED",
      [RF_CHUNK_DOWNLOAD_IN_PROGRESS] = "DOWNLOAD_IN_PROGRESS",
      [RF_CHUNK_DOWNLOAD_SUCCEEDED] = "DOWNLOAD_SUCCEEDED",
      [RF_CHUNK_PROCESSING_SUCCEEDED] = "PROCESSING_SUCCEEDED",
      [RF_CHUNK_DOWNLOAD_FAILED] = "DOWNLOAD_FAILED",
      [RF_CHUNK_PROCESSING_FAILED] = "PROCESSING_FAILED",
      [RF_CHUNK_DOWNLOAD_RETRY] = "DOWNLOAD_RETRY",
      [RF_CHUNK_CANCELLED] = "CANCELLED",
      [RF_CHUNK_RELEASED] = "CHUNK_RELEASED",
  };
  return is_state(state) ? names[state] : "UNKNOWN";
}
