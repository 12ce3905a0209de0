#include "lib/chunk/window.h"

#include <stdlib.h>

#include "lib/chunk/error.h"

static void fail_locked(rf_download *d, uint32_t index, const rf_download_error *error)
    RF_REQUIRES(d->lock) {
  if (index >= d->failed_chunk) return;
  d->failed_chunk = index;
  d->failure = *error;
  pthread_cond_broadcast(&d->readable);
}

void rf_chunks_fail(rf_download *d, uint32_t index, const rf_download_error *error) {
  rf_lock(&d->lock);
  fail_locked(d, index, error);
  rf_unlock(&d->lock);
}

static bool claims_are_over_locked(rf_download *d) RF_REQUIRES(d->lock) {
  return d->closing || d->failed_chunk != RF_NO_CHUNK ||
         (d->entries && d->claimed == d->chunk_count);
}

// Claims go in order and an empty window takes any chunk, so the first chunk is never starved.
static bool has_room_locked(rf_download *d) RF_REQUIRES(d->lock) {
  if (!d->entries) return false;
  uint32_t held = d->claimed - d->delivered;
  uint64_t bytes = d->window_bytes + d->entries[d->claimed].size_bytes;
  return held == 0 || (held < d->options.max_chunks && bytes <= d->options.max_bytes);
}

static bool claim_locked(rf_download *d, rf_claim *claim) RF_REQUIRES(d->lock) {
  rf_entry *entry = &d->entries[d->claimed];
  entry->chunk = rf_chunk_create(d->claimed, d->options.on_change, d->options.on_change_context);
  if (!entry->chunk) {
    rf_download_error error;
    rf_download_error_set(&error, RF_CAUSE_RESOURCES, "no memory to start chunk %u", d->claimed);
    fail_locked(d, d->claimed, &error);
    return false;
  }
  *claim = (rf_claim){.index = d->claimed, .size_bytes = entry->size_bytes, .chunk = entry->chunk};
  d->claimed++;
  d->window_bytes += entry->size_bytes;
  // One read can make room for several chunks, so each worker wakes the next.
  pthread_cond_signal(&d->claimable);
  return true;
}

bool rf_chunks_claim(rf_download *d, rf_claim *claim) {
  rf_lock(&d->lock);
  while (!claims_are_over_locked(d) && !has_room_locked(d)) rf_wait(&d->claimable, &d->lock);
  bool claimed = !claims_are_over_locked(d) && claim_locked(d, claim);
  rf_unlock(&d->lock);
  return claimed;
}

// The next chunk to be read never waits: those behind it could not give their room back.
bool rf_chunks_enlarge(rf_download *d, uint32_t index, uint64_t extra_bytes) {
  rf_lock(&d->lock);
  d->waiting_to_unpack++;
  while (!d->closing && index != d->delivered &&
         d->window_bytes + extra_bytes > d->options.max_bytes) {
    rf_wait(&d->readable, &d->lock);
  }
  d->waiting_to_unpack--;
  d->entries[index].extra_bytes += extra_bytes;
  d->window_bytes += extra_bytes;
  bool open = !d->closing;
  rf_unlock(&d->lock);
  return open;
}

void rf_chunks_publish(rf_download *d, uint32_t index, uint64_t decoded_bytes) {
  rf_lock(&d->lock);
  d->entries[index].decoded_bytes = decoded_bytes;
  d->entries[index].ready = true;
  pthread_cond_broadcast(&d->readable);
  rf_unlock(&d->lock);
}

static rf_chunk_data deliver_locked(rf_download *d) RF_REQUIRES(d->lock) {
  rf_entry *entry = &d->entries[d->delivered++];
  rf_chunk_data data = {.bytes = rf_chunk_release(entry->chunk),
                        .size_bytes = entry->decoded_bytes,
                        .chunk_count = d->chunk_count};
  rf_chunk_destroy(entry->chunk);
  d->window_bytes -= entry->size_bytes + entry->extra_bytes;
  if (d->waiting_to_unpack > 0) pthread_cond_broadcast(&d->readable);
  pthread_cond_signal(&d->claimable);
  return data;
}

// What a read would give now. False means that it must wait.
static bool next_read_locked(rf_download *d, rf_read *read) RF_REQUIRES(d->lock) {
  if (d->failure_delivered) {
    *read = RF_READ_FAILED;
  } else if (d->entries && d->delivered == d->chunk_count) {
    *read = RF_READ_END;
  } else if (d->closing) {
    *read = RF_READ_CLOSED;
  } else if (d->delivered == d->failed_chunk) {
    *read = RF_READ_ERROR;
  } else {
    *read = RF_READ_CHUNK;
    return d->entries && d->entries[d->delivered].ready;
  }
  return true;
}

rf_read rf_download_read(rf_download *d, rf_chunk_data *chunk, rf_download_error *error) {
  rf_read read;
  rf_lock(&d->lock);
  while (!next_read_locked(d, &read)) rf_wait(&d->readable, &d->lock);
  if (read == RF_READ_CHUNK) *chunk = deliver_locked(d);
  if (read == RF_READ_ERROR) d->failure_delivered = true;
  if (d->failure_delivered) *error = d->failure;
  rf_unlock(&d->lock);
  return read;
}

void rf_chunks_release(rf_download *d) {
  rf_lock(&d->lock);
  for (uint32_t i = d->delivered; i < d->claimed; i++) free(rf_chunk_release(d->entries[i].chunk));
  rf_unlock(&d->lock);
}

void rf_chunks_destroy(rf_download *d) RF_UNCHECKED {
  for (uint32_t i = d->delivered; i < d->claimed; i++) rf_chunk_destroy(d->entries[i].chunk);
  for (uint32_t i = 0; i < d->chunk_count; i++) free(d->entries[i].link.secret);
  free(d->entries);
}
