#include "lib/chunk/worker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chunk/error.h"
#include "lib/chunk/links.h"
#include "lib/chunk/retry.h"
#include "lib/chunk/window.h"

// One chunk on its way. Close releases chunks only after the workers, so every move succeeds.
typedef struct job {
  rf_download *download;
  rf_claim claim;
  uint64_t room_bytes;  // that it has taken of the window
  uint64_t decoded_bytes;
  rf_held_link link;
  rf_request request;
  uint8_t *buffer;
  size_t received_bytes;  // in this attempt
  bool overflowed;
} job;

static void move(job *j, rf_chunk_state to) {
  rf_chunk_move(j->claim.chunk, to);
}

static bool on_bytes(void *receiver, const void *bytes, size_t size_bytes) {
  job *j = receiver;
  j->overflowed = size_bytes > j->claim.size_bytes - j->received_bytes;
  if (j->overflowed) return false;
  memcpy(j->buffer + j->received_bytes, bytes, size_bytes);
  j->received_bytes += size_bytes;
  return true;
}

static bool ensure_link(job *j) {
  if (rf_link_is_fresh(&j->link)) return true;
  static const rf_chunk_state states[] = {[RF_LINK_TAKEN] = RF_CHUNK_URL_FETCHED,
                                          [RF_LINK_FAILED] = RF_CHUNK_DOWNLOAD_FAILED,
                                          [RF_LINK_CLOSING] = RF_CHUNK_CANCELLED};
  rf_link_answer answer = rf_links_take(j->download, j->claim.index, &j->link);
  move(j, states[answer]);
  return answer == RF_LINK_TAKEN;
}

static void check_size(const job *j, rf_download_error *error) {
  uint64_t declared_bytes = j->claim.size_bytes;
  if (j->overflowed) {
    rf_download_error_set(error, RF_CAUSE_CORRUPT,
                          "the body holds more than the %" PRIu64 " bytes declared",
                          declared_bytes);
  } else if (error->cause == RF_CAUSE_NONE && j->received_bytes != declared_bytes) {
    rf_download_error_set(error, RF_CAUSE_CORRUPT,
                          "the body holds %zu of the %" PRIu64 " bytes declared", j->received_bytes,
                          declared_bytes);
  }
}

static void *allocate(uint64_t size_bytes, rf_download_error *error) {
  void *bytes = malloc(size_bytes ? size_bytes : 1);
  if (bytes) return bytes;
  rf_download_error_set(error, RF_CAUSE_RESOURCES, "no memory for its %" PRIu64 " bytes",
                        size_bytes);
  return NULL;
}

// It waits with no connection held, so the chunks ahead of it can always go on.
static bool make_room(job *j, rf_download_error *error) {
  if (j->decoded_bytes <= j->room_bytes) return true;
  uint64_t extra_bytes = j->decoded_bytes - j->room_bytes;
  j->room_bytes = j->decoded_bytes;
  if (rf_chunks_enlarge(j->download, j->claim.index, extra_bytes)) return true;
  rf_download_error_set(error, RF_CAUSE_INTERRUPTED, "the download is closing");
  return false;
}

static bool unpack(job *j, rf_download_error *error) {
  const rf_transport *transport = &j->download->transport;
  uint8_t *packed = j->buffer;
  j->buffer = make_room(j, error) ? allocate(j->decoded_bytes, error) : NULL;
  bool unpacked =
      j->buffer && transport->unpack(transport->context, j->claim.index, packed, j->received_bytes,
                                     j->buffer, j->decoded_bytes, error);
  free(packed);
  return unpacked;
}

static void process(job *j, rf_reply *reply) {
  const rf_transport *t = &j->download->transport;
  j->decoded_bytes = reply->packed ? reply->decoded_bytes : j->received_bytes;
  if ((!reply->packed || unpack(j, &reply->error)) &&
      (!t->verify ||
       t->verify(t->context, j->claim.index, j->buffer, j->decoded_bytes, &reply->error))) {
    return;
  }
  free(j->buffer);  // it may no longer have the size that the next attempt needs
  j->buffer = NULL;
}

static void transfer(job *j, rf_reply *reply) {
  if (!j->buffer) j->buffer = allocate(j->claim.size_bytes, &reply->error);
  if (!j->buffer) return;
  j->received_bytes = 0;
  j->overflowed = false;
  j->request.secret = j->link.secret;
  rf_attempt(j->download, &j->request, reply);
  check_size(j, &reply->error);
  if (reply->error.cause == RF_CAUSE_NONE) process(j, reply);
}

static void succeed(job *j) {
  move(j, RF_CHUNK_DOWNLOAD_SUCCEEDED);
  rf_chunk_store(j->claim.chunk, j->buffer);
  j->buffer = NULL;
  rf_chunks_publish(j->download, j->claim.index, j->decoded_bytes);
}

static void record_failure(job *j, const rf_download_error *error) {
  if (error->cause == RF_CAUSE_CORRUPT) {
    move(j, RF_CHUNK_DOWNLOAD_SUCCEEDED);
    move(j, RF_CHUNK_PROCESSING_FAILED);
  } else {
    move(j, error->cause == RF_CAUSE_INTERRUPTED ? RF_CHUNK_CANCELLED : RF_CHUNK_DOWNLOAD_FAILED);
  }
  if (rf_says_link_expired(error)) j->link.stale_us = 0;
}

// Whether there is to be another attempt.
static bool recover(job *j, uint32_t attempt, const rf_reply *reply) {
  record_failure(j, &reply->error);
  if (!rf_may_retry(j->download, &j->request, attempt, &reply->error)) {
    rf_fail_request(j->download, &j->request, attempt, &reply->error);
    return false;
  }
  move(j, RF_CHUNK_DOWNLOAD_RETRY);
  if (rf_back_off(j->download, &j->request, attempt, reply->retry_after_ms)) return true;
  move(j, RF_CHUNK_CANCELLED);
  return false;
}

static void download_chunk(job *j) {
  for (uint32_t attempt = 1; ensure_link(j); attempt++) {
    rf_reply reply = {0};
    move(j, RF_CHUNK_DOWNLOAD_IN_PROGRESS);
    transfer(j, &reply);
    if (reply.error.cause == RF_CAUSE_NONE) {
      succeed(j);
      return;
    }
    if (!recover(j, attempt, &reply)) return;
  }
}

void rf_download_work(rf_download *download) {
  for (rf_claim claim; rf_chunks_claim(download, &claim);) {
    job j = {.download = download, .claim = claim, .room_bytes = claim.size_bytes};
    j.request = (rf_request){.kind = RF_REQUEST_CHUNK,
                             .chunk = claim.index,
                             .receiver = &j,
                             .bytes = on_bytes,
                             .takes_packed = true};
    download_chunk(&j);
    free(j.buffer);
    free(j.link.secret);
  }
}
