#include "suite/chunk/scenario/storage.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "worker/harness/harness.h"

enum { LONG_LINK_MS = 15 * 60 * 1000, A_DAY_MS = 24 * 60 * 60 * 1000 };

// Each use writes to it, so TSan sees a connection that changes hands without a lock.
typedef struct connection {
  uint32_t requests;
} connection;

// One request being answered. The steps below give false once the reply is settled as a failure.
typedef struct exchange {
  rf_fake_storage *storage;
  const rf_request *request;
  rf_reply *reply;
  bool reused;
  uint32_t chunk;    // for storage, the one that the link names, whichever was meant
  uint32_t attempt;  // from 0
  rf_fault fault;
} exchange;

static uint64_t ticks_us(const exchange *x, uint32_t ticks) {
  return ticks * rf_us_of_ms(x->storage->workload->tick_ms);
}

static bool fail(exchange *x, rf_cause cause, const char *why) {
  x->reply->error.cause = cause;
  snprintf(x->reply->error.message, sizeof x->reply->error.message, "%s", why);
  return false;
}

static bool strike(exchange *x, rf_cause cause) {
  return fail(x, cause, rf_fault_name(x->fault.kind));
}

static bool accepted(exchange *x, bool by_receiver) {
  return by_receiver || fail(x, RF_CAUSE_INTERRUPTED, "the receiver stopped the request");
}

static bool is_interrupted(rf_fake_storage *s) {
  rf_observe_begin();
  bool interrupted = s->interrupted;
  rf_observe_end();
  return interrupted;
}

// Lets `ticks` pass, or with none just lets other threads in.
static bool linger(exchange *x, uint32_t ticks) {
  rf_fake_storage *s = x->storage;
  if (ticks == 0) {
    rf_point();
  } else {
    struct timespec until = rf_timespec_of_us(rf_clock_us(CLOCK_REALTIME) + ticks_us(x, ticks));
    rf_lock(&s->lock);
    while (!is_interrupted(s)) {
      if (pthread_cond_timedwait(&s->woken, &s->lock.native, &until) == ETIMEDOUT) break;
    }
    rf_unlock(&s->lock);
  }
  return !is_interrupted(s) || fail(x, RF_CAUSE_INTERRUPTED, "the request was interrupted");
}

static void choose_fault(exchange *x, const rf_fault_series *series, uint32_t *attempts) {
  rf_fake_storage *s = x->storage;
  x->attempt = (*attempts)++;
  x->fault = rf_fault_at(series, x->attempt);
  if (x->fault.kind == RF_FAULT_STALE_CONNECTION && !x->reused) x->fault = (rf_fault){0};
  rf_storage_tally_note(&s->tally, x->fault, series, x->attempt, s->workload->options.attempts,
                        x->request->kind == RF_REQUEST_CHUNK);
}

static bool send_headers(exchange *x) {
  uint32_t tick_ms = x->storage->workload->tick_ms;
  const uint32_t waits_ms[] = {[RF_RETRY_AFTER_SECONDS] = 3 * tick_ms,
                               [RF_RETRY_AFTER_DATE] = 2 * tick_ms,
                               [RF_RETRY_AFTER_A_DAY] = A_DAY_MS};
  rf_fault_kind kind = x->fault.kind;
  if (x->fault.status) {
    x->reply->error.status = x->fault.status;
    x->reply->retry_after_ms = waits_ms[x->fault.retry_after];
    return strike(x, RF_CAUSE_STATUS);
  }
  bool lost = kind == RF_FAULT_REFUSED || kind == RF_FAULT_RESET_BEFORE_HEADERS ||
              kind == RF_FAULT_STALE_CONNECTION;
  return !lost || strike(x, RF_CAUSE_NETWORK);
}

// What happens part of the way through a body.
static bool pass_midpoint(exchange *x) {
  rf_fault_kind kind = x->fault.kind;
  bool slow = kind == RF_FAULT_STALL || kind == RF_FAULT_TRICKLE;
  if (!linger(x, slow ? RF_STALL_TICKS : 0)) return false;
  if (kind == RF_FAULT_STALL) return strike(x, RF_CAUSE_TIMEOUT);
  bool cut = kind == RF_FAULT_RESET_IN_BODY || kind == RF_FAULT_SHORT_BODY;
  return !cut || strike(x, RF_CAUSE_NETWORK);
}

static bool send_link(exchange *x, uint32_t chunk) {
  rf_fake_storage *s = x->storage;
  char secret[24];
  rf_link link = {chunk, rf_truth_declared_bytes(s->truth, chunk), LONG_LINK_MS, secret};
  rf_link_life life = s->workload->plan.chunks[chunk].link_life;
  rf_observe_begin();
  uint32_t number = ++s->chunks[chunk].links_given;
  if (number == 1) s->chunks[chunk].first_link_us = rf_clock_us(CLOCK_REALTIME);
  if (number == 1 && life != RF_LINK_LONG) {
    link.lifetime_ms = life == RF_LINK_SHORT ? RF_SHORT_LINK_TICKS * s->workload->tick_ms : 0;
    s->tally.expired_on_arrival |= life == RF_LINK_EXPIRED;
  }
  s->tally.several_links |= chunk > x->chunk;
  rf_observe_end();
  snprintf(secret, sizeof secret, "%u/%u" RF_FAKE_SIGNATURE, chunk, number);
  return accepted(x, x->request->link(x->request->receiver, &link));
}

// Flaws that only the manifest can show: no link at all, a wrong size, a chunk past the last.
static void send_corrupt_page(exchange *x) {
  const rf_truth *truth = x->storage->truth;
  uint32_t flaw = (x->attempt + x->chunk) % 3;
  char secret[24];  // it works, since a subject need not notice the wrong size
  snprintf(secret, sizeof secret, "%u/%u" RF_FAKE_SIGNATURE, x->chunk, UINT32_MAX);
  rf_link link = {.chunk = truth->chunk_count, .secret = secret};
  if (flaw == 1)
    link = (rf_link){x->chunk, rf_truth_declared_bytes(truth, x->chunk) + 1, 0, secret};
  if (flaw == 0 && x->request->kind == RF_REQUEST_LINKS) return;
  if (accepted(x, x->request->link(x->request->receiver, &link))) strike(x, RF_CAUSE_CORRUPT);
}

static bool has_finished(exchange *x) {
  rf_observe_begin();
  bool finished = x->storage->pending_answers == 0;
  x->storage->pending_answers -= !finished;
  rf_observe_end();
  return finished || fail(x, RF_CAUSE_PENDING, "the statement is still running");
}

static bool send_manifest(exchange *x) {
  if (!has_finished(x)) return false;
  const rf_truth *truth = x->storage->truth;
  uint64_t sizes_bytes[RF_PLAN_MAX_CHUNKS];
  for (uint32_t i = 0; i < truth->chunk_count; i++)
    sizes_bytes[i] = rf_truth_declared_bytes(truth, i);
  return accepted(x, x->request->manifest(x->request->receiver, sizes_bytes, truth->chunk_count));
}

static void serve_api(exchange *x) {
  rf_fake_storage *s = x->storage;
  const rf_plan *plan = &s->workload->plan;
  bool is_manifest = x->request->kind == RF_REQUEST_MANIFEST;
  x->chunk = x->request->chunk;
  rf_observe_begin();
  choose_fault(x, is_manifest ? &plan->statement : &plan->chunks[x->chunk].page,
               is_manifest ? &s->manifest_attempts : &s->chunks[x->chunk].page_attempts);
  rf_observe_end();
  if (!send_headers(x) || (is_manifest && !send_manifest(x))) return;
  if (x->fault.kind == RF_FAULT_CORRUPT) {
    send_corrupt_page(x);
    return;
  }
  uint32_t end = x->chunk + plan->links_per_page;
  for (uint32_t i = x->chunk; i < end && i < plan->chunk_count; i++) {
    if (!send_link(x, i)) return;
  }
  pass_midpoint(x);
}

// A short link counts as expired once it is within the downloader's margin.
static void tally_short_link(exchange *x, uint64_t age_us) {
  rf_stored_chunk *stored = &x->storage->chunks[x->chunk];
  rf_storage_tally *tally = &x->storage->tally;
  bool stale = age_us >= ticks_us(x, RF_SHORT_LINK_TICKS - RF_LINK_MARGIN_TICKS);
  tally->expired_in_queue |= stale && stored->attempts == 0;
  tally->expired_in_backoff |= stale && stored->tried_in_time;
  stored->tried_in_time = !stale;
}

// A link that has been turned down once stays so.
static void admit(exchange *x, uint32_t link) {
  const rf_plan *plan = &x->storage->workload->plan;
  rf_stored_chunk *stored = &x->storage->chunks[x->chunk];
  rf_link_life life = plan->chunks[x->chunk].link_life;
  uint64_t age_us = rf_clock_us(CLOCK_REALTIME) - stored->first_link_us;
  if (life == RF_LINK_SHORT) tally_short_link(x, age_us);
  bool too_old = life == RF_LINK_EXPIRED ||
                 (life == RF_LINK_SHORT && age_us >= ticks_us(x, RF_SHORT_LINK_TICKS));
  if (link == stored->revoked_link || (link == 1 && too_old)) {
    x->fault = (rf_fault){.kind = RF_FAULT_EXPIRED, .status = rf_store_expired_status(plan->store)};
    return;
  }
  choose_fault(x, &plan->chunks[x->chunk].storage, &stored->attempts);
  if (x->fault.kind == RF_FAULT_EXPIRED) stored->revoked_link = link;
  x->storage->tally.slow_first_chunk |= x->chunk == 0 && plan->slow_first_chunk;
}

static bool send_bytes(exchange *x, const void *bytes, uint32_t size_bytes) {
  return size_bytes == 0 || accepted(x, x->request->bytes(x->request->receiver, bytes, size_bytes));
}

static void send_body(exchange *x) {
  const rf_truth *truth = x->storage->truth;
  const uint8_t *bytes = truth->bytes[x->chunk];
  uint32_t size = rf_truth_declared_bytes(truth, x->chunk);
  x->reply->packed = truth->packed_bytes[x->chunk] > 0;
  if (x->reply->packed) x->reply->decoded_bytes = truth->sizes_bytes[x->chunk];
  uint32_t half = size / 2;
  rf_fault_kind kind = x->fault.kind;
  if (kind == RF_FAULT_SHORT_BODY) half = size > RF_SHORT_BY_BYTES ? size - RF_SHORT_BY_BYTES : 0;
  if (!send_bytes(x, bytes, half) || !pass_midpoint(x)) return;

  // By turns a corrupt body is too short, or has its size and then fails the transport's checksum.
  // If it is packed, that is left for `verify` to find.
  if (kind == RF_FAULT_CORRUPT && size > 0 && x->attempt % 2 == 0) return;
  if (!send_bytes(x, bytes + (kind == RF_FAULT_CORRUPT ? 0 : half), size - half)) return;
  if (kind == RF_FAULT_CORRUPT && !x->reply->packed) strike(x, RF_CAUSE_CORRUPT);
  if (kind == RF_FAULT_OVERSIZED) send_bytes(x, "\n", 1);
}

static void serve_chunk(exchange *x) {
  const rf_plan *plan = &x->storage->workload->plan;
  const char *secret = x->request->secret ? x->request->secret : "";
  char *rest;
  x->chunk = (uint32_t)strtoul(secret, &rest, 10);
  if (*rest != '/' || x->chunk >= plan->chunk_count) {
    rf_fail("assertion", "Chunk %u was requested with no valid link.", x->request->chunk);
    fail(x, RF_CAUSE_REJECTED, "no such link");
    return;
  }
  uint32_t link = (uint32_t)strtoul(rest + 1, NULL, 10);
  rf_observe_begin();
  admit(x, link);
  rf_observe_end();
  if (x->chunk == 0 && plan->slow_first_chunk && !linger(x, RF_STALL_TICKS)) return;
  if (send_headers(x)) send_body(x);
}

static void fake_request(void *storage, void *handle, const rf_request *request, rf_reply *reply) {
  connection *c = handle;
  exchange x = {.storage = storage, .request = request, .reply = reply, .reused = c->requests++};
  if (!linger(&x, 0)) return;
  if (request->kind == RF_REQUEST_CHUNK) {
    serve_chunk(&x);
  } else {
    serve_api(&x);
  }
}

// A packed chunk is the start of its rows. Any other bytes unpack to zeros.
static bool fake_unpack(void *storage, uint32_t chunk, const void *packed, size_t packed_bytes,
                        void *decoded, size_t decoded_bytes, rf_download_error *error) {
  (void)error;
  const rf_truth *truth = ((rf_fake_storage *)storage)->truth;
  rf_point();
  memset(decoded, 0, decoded_bytes);
  if (packed_bytes == truth->packed_bytes[chunk] && decoded_bytes == truth->sizes_bytes[chunk] &&
      memcmp(packed, truth->bytes[chunk], packed_bytes) == 0) {
    memcpy(decoded, truth->bytes[chunk], decoded_bytes);
  }
  return true;
}

static bool fake_verify(void *storage, uint32_t chunk, const void *bytes, size_t size_bytes,
                        rf_download_error *error) {
  const rf_truth *truth = ((rf_fake_storage *)storage)->truth;
  if (truth->packed_bytes[chunk] == 0 || size_bytes != truth->sizes_bytes[chunk]) return true;
  if (memcmp(bytes, truth->bytes[chunk], size_bytes) == 0) return true;
  *error = (rf_download_error){RF_CAUSE_CORRUPT, 0, "the rows are not whole"};
  return false;
}

static void *fake_connect(void *storage) {
  rf_fake_storage *s = storage;
  rf_observe_begin();
  bool fails = ++s->connects == s->workload->failing_connect;
  rf_observe_end();
  if (fails) rf_event("no descriptor is left for a connection");
  return fails ? NULL : calloc(1, sizeof(connection));
}

static void fake_disconnect(void *storage, void *handle) {
  (void)storage;
  free(handle);
}

static void fake_interrupt(void *storage) {
  rf_fake_storage *s = storage;
  rf_observe_begin();
  s->interrupted = true;
  rf_observe_end();
  rf_lock(&s->lock);
  pthread_cond_broadcast(&s->woken);
  rf_unlock(&s->lock);
}

rf_transport rf_fake_storage_init(rf_fake_storage *s, const rf_download_workload *workload,
                                  const rf_truth *truth) {
  *s = (rf_fake_storage){.workload = workload, .truth = truth};
  rf_mark_scaffolding(s, sizeof *s);
  rf_mutex_init(&s->lock);
  pthread_cond_init(&s->woken, NULL);
  return (rf_transport){.context = s,
                        .connect = fake_connect,
                        .disconnect = fake_disconnect,
                        .request = fake_request,
                        .interrupt = fake_interrupt,
                        .unpack = fake_unpack,
                        .verify = fake_verify};
}

void rf_fake_storage_destroy(rf_fake_storage *s) {
  pthread_cond_destroy(&s->woken);
  rf_mutex_destroy(&s->lock);
}
