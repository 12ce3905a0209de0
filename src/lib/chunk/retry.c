#include "lib/chunk/retry.h"

#include <stdio.h>

#include "lib/chunk/clock.h"
#include "lib/chunk/error.h"
#include "lib/chunk/window.h"

void rf_attempt(rf_download *d, const rf_request *request, rf_reply *reply) {
  rf_lease lease;
  *reply = (rf_reply){0};
  if (!rf_connections_acquire(d->connections, &lease, &reply->error)) return;
  d->transport.request(d->transport.context, lease.connection, request, reply);
  rf_cause cause = reply->error.cause;
  bool reusable = cause == RF_CAUSE_NONE || cause == RF_CAUSE_STATUS || cause == RF_CAUSE_PENDING;
  rf_connections_release(d->connections, lease, reusable);
}

// S3 and Azure say 403, and GCS says 400.
bool rf_says_link_expired(const rf_download_error *error) {
  return error->status == 403 || error->status == 400;
}

static bool is_transient(const rf_request *request, const rf_download_error *error) {
  if (error->cause != RF_CAUSE_STATUS) {
    return error->cause == RF_CAUSE_NETWORK || error->cause == RF_CAUSE_TIMEOUT ||
           error->cause == RF_CAUSE_CORRUPT;
  }
  if (error->status == 408 || error->status == 429 || error->status >= 500) return true;
  return request->kind == RF_REQUEST_CHUNK && rf_says_link_expired(error);
}

bool rf_may_retry(const rf_download *d, const rf_request *request, uint32_t attempt,
                  const rf_download_error *error) {
  return attempt < d->options.attempts && is_transient(request, error);
}

// Doubles from an eighth of the maximum up to it. The upper half of each step is jitter.
static uint64_t backoff_us(const rf_download *d, uint32_t chunk, uint32_t attempt) {
  uint32_t halvings = attempt < 4 ? 4 - attempt : 0;
  uint64_t half_us = rf_us_of_ms(d->options.max_backoff_ms) >> (halvings + 1);
  uint64_t noise = (d->jitter_seed + ((uint64_t)chunk << 8) + attempt) * 0x9e3779b97f4a7c15U;
  return half_us + (noise >> 24) % half_us;
}

bool rf_back_off(rf_download *d, const rf_request *request, uint32_t attempt,
                 uint32_t retry_after_ms) {
  uint32_t cap_ms = d->options.max_retry_after_ms;
  uint64_t asked_us = rf_us_of_ms(retry_after_ms < cap_ms ? retry_after_ms : cap_ms);
  uint64_t deadline_us = rf_monotonic_us() + asked_us + backoff_us(d, request->chunk, attempt);
  rf_lock(&d->lock);
  while (!d->closing && rf_monotonic_us() < deadline_us) {
    rf_wait_until_us(&d->closed, &d->lock, deadline_us);
  }
  bool open = !d->closing;
  rf_unlock(&d->lock);
  return open;
}

void rf_fail_request(rf_download *d, const rf_request *request, uint32_t attempt,
                     const rf_download_error *error) {
  char subject[48] = "the manifest";
  if (request->kind != RF_REQUEST_MANIFEST) {
    const char *prefix = request->kind == RF_REQUEST_LINKS ? "the link for " : "";
    snprintf(subject, sizeof subject, "%schunk %u", prefix, request->chunk);
  }
  rf_download_error failure;
  rf_download_error_set(&failure, error->cause, "%s failed on attempt %u: %s", subject, attempt,
                        error->message);
  failure.status = error->status;
  rf_chunks_fail(d, request->chunk, &failure);
}
