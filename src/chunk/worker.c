#include "chunk/worker.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "chunk/error.h"
#include "chunk/links.h"
#include "chunk/retry.h"
#include "chunk/window.h"

// One chunk on its way. Close releases chunks only after the workers, so every move succeeds.
typedef struct job {
  rf_download *download;
  rf_claim claim;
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

static void transfer(job *j, rf_reply *reply) {
  if (!j->buffer) j->buffer = malloc(j->claim.size_bytes ? j->claim.size_bytes : 1);
  if (!j->buffer) {
    rf_download_error_set(&reply->error, RF_CAUSE_RESOURCES, "no memory for its %" PRIu64 " bytes",
                          j->claim.size_bytes);
    return;
  }
  j->received_bytes = 0;
  j->overflowed = false;
  j->request.secret = j->link.secret;
  rf_attempt(j->download, &j->request, reply);
  check_size(j, &reply->error);
}

static void succeed(job *j) {
  move(j, RF_CHUNK_DOWNLOAD_SUCCEEDED);
  rf_chunk_store(j->claim.chunk, j->buffer);
  j->buffer = NULL;
  rf_chunks_publish(j->download, j->claim.index);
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
    job j = {.download = download, .claim = claim};
    j.request = (rf_request){
        .kind = RF_REQUEST_CHUNK, .chunk = claim.index, .receiver = &j, .bytes = on_bytes};
    download_chunk(&j);
    free(j.buffer);
    free(j.link.secret);
  }
}
