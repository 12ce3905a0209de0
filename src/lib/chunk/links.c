#include "lib/chunk/links.h"

#include <stdlib.h>
#include <string.h>

#include "lib/chunk/clock.h"
#include "lib/chunk/error.h"
#include "lib/chunk/retry.h"

// One request for the manifest or for a page.
typedef struct page {
  rf_download *download;
  uint32_t first;
  bool has_first;
  rf_entry *entries;  // a new manifest's are the link thread's own until its request succeeds
  uint32_t chunk_count;
  rf_download_error objection;  // why the reply was turned down
} page;

bool rf_link_is_fresh(const rf_held_link *link) {
  return link->secret && rf_monotonic_us() < link->stale_us;
}

static void replace_link(rf_held_link *link, rf_held_link with) {
  free(link->secret);
  *link = with;
}

static bool object(page *p, rf_cause cause, const char *why) {
  rf_download_error_set(&p->objection, cause, "%s", why);
  return false;
}

static bool on_manifest(void *receiver, const uint64_t *sizes_bytes, uint32_t chunk_count) {
  page *p = receiver;
  p->entries = calloc((size_t)chunk_count + 1, sizeof *p->entries);
  if (!p->entries) return object(p, RF_CAUSE_RESOURCES, "no memory for the list of chunks");
  p->chunk_count = chunk_count;
  for (uint32_t i = 0; i < chunk_count; i++) p->entries[i].size_bytes = sizes_bytes[i];
  return true;
}

static bool on_link(void *receiver, const rf_link *link) {
  page *p = receiver;
  rf_download *d = p->download;
  if (link->chunk >= p->chunk_count || link->size_bytes != p->entries[link->chunk].size_bytes) {
    return object(p, RF_CAUSE_CORRUPT, "a link does not match the manifest");
  }
  size_t size = strlen(link->secret) + 1;
  rf_held_link held = {.secret = malloc(size)};
  if (!held.secret) return object(p, RF_CAUSE_RESOURCES, "no memory for a link");
  memcpy(held.secret, link->secret, size);
  if (link->lifetime_ms > d->options.link_margin_ms) {
    held.stale_us = rf_monotonic_us() + rf_us_of_ms(link->lifetime_ms - d->options.link_margin_ms);
  }
  p->has_first |= link->chunk == p->first;

  rf_lock(&d->lock);
  replace_link(&p->entries[link->chunk].link, held);
  rf_unlock(&d->lock);
  return true;
}

static void discard_manifest(page *p) {
  for (uint32_t i = 0; i < p->chunk_count; i++) free(p->entries[i].link.secret);
  free(p->entries);
  *p = (page){.download = p->download};
}

static bool attempt_page(page *p, const rf_request *request, rf_reply *reply) {
  p->has_first = false;
  p->objection.cause = RF_CAUSE_NONE;
  rf_attempt(p->download, request, reply);
  if (reply->error.cause == RF_CAUSE_NONE && request->kind == RF_REQUEST_LINKS && !p->has_first) {
    object(p, RF_CAUSE_CORRUPT, "the page lacks the link that was asked for");
  }
  if (p->objection.cause != RF_CAUSE_NONE) reply->error = p->objection;
  if (reply->error.cause == RF_CAUSE_NONE) return true;
  if (request->kind == RF_REQUEST_MANIFEST) discard_manifest(p);
  return false;
}

static bool fetch_page(page *p, rf_request_kind kind) {
  rf_download *d = p->download;
  rf_request request = {
      .kind = kind, .chunk = p->first, .receiver = p, .manifest = on_manifest, .link = on_link};
  for (uint32_t attempt = 1;; attempt++) {
    rf_reply reply;
    if (attempt_page(p, &request, &reply)) return true;
    if (reply.error.cause == RF_CAUSE_PENDING) {
      // A statement may run for hours, so each answer renews the budget of attempts.
      attempt = 0;
      if (!rf_back_off(d, &request, ++d->polls, reply.retry_after_ms)) return false;
    } else if (!rf_may_retry(d, &request, attempt, &reply.error) ||
               !rf_back_off(d, &request, attempt, reply.retry_after_ms)) {
      rf_fail_request(d, &request, attempt, &reply.error);
      return false;
    }
  }
}

static void publish_manifest(const page *p) {
  rf_download *d = p->download;
  rf_lock(&d->lock);
  d->entries = p->entries;
  d->chunk_count = p->chunk_count;
  pthread_cond_signal(&d->claimable);
  pthread_cond_broadcast(&d->readable);
  rf_unlock(&d->lock);
}

static uint32_t first_wanted_locked(rf_download *d) RF_REQUIRES(d->lock) {
  for (uint32_t i = d->delivered; i < d->claimed; i++) {
    if (d->entries[i].wants_link) return i;
  }
  return RF_NO_CHUNK;
}

// The earliest chunk whose worker waits for a link, or RF_NO_CHUNK once the download is closing.
static uint32_t await_demand(rf_download *d) {
  uint32_t wanted = RF_NO_CHUNK;
  rf_lock(&d->lock);
  while (!d->closing && (wanted = first_wanted_locked(d)) == RF_NO_CHUNK) {
    rf_wait(&d->link_wanted, &d->lock);
  }
  rf_unlock(&d->lock);
  return wanted;
}

// Answers the worker that the page was for, and any other whose link came with it.
static void answer(const page *p, bool fetched) {
  rf_download *d = p->download;
  rf_lock(&d->lock);
  d->entries[p->first].link_failed = !fetched;
  d->entries[p->first].wants_link = false;
  for (uint32_t i = d->delivered; i < d->claimed; i++) {
    if (rf_link_is_fresh(&d->entries[i].link)) d->entries[i].wants_link = false;
  }
  pthread_cond_broadcast(&d->link_answered);
  rf_unlock(&d->lock);
}

void rf_links_serve(rf_download *d) {
  page p = {.download = d};
  if (!fetch_page(&p, RF_REQUEST_MANIFEST)) return;
  publish_manifest(&p);
  while ((p.first = await_demand(d)) != RF_NO_CHUNK) answer(&p, fetch_page(&p, RF_REQUEST_LINKS));
}

static void ask_locked(rf_download *d, rf_entry *entry) RF_REQUIRES(d->lock) {
  entry->wants_link = true;
  pthread_cond_signal(&d->link_wanted);
  while (entry->wants_link && !d->closing) rf_wait(&d->link_answered, &d->lock);
}

// A link that arrives stale is asked for once more, and then used whatever it says: our clock may
// be wrong, or the margin longer than its whole life.
rf_link_answer rf_links_take(rf_download *d, uint32_t index, rf_held_link *link) {
  rf_lock(&d->lock);
  rf_entry *entry = &d->entries[index];
  if (!entry->link.secret) ask_locked(d, entry);
  bool may_renew = entry->link.secret && !entry->link_failed;
  if (may_renew && !rf_link_is_fresh(&entry->link)) ask_locked(d, entry);
  replace_link(link, entry->link);
  entry->link = (rf_held_link){0};
  bool closing = d->closing;
  bool failed = entry->link_failed;
  rf_unlock(&d->lock);
  if (closing) return RF_LINK_CLOSING;
  return failed ? RF_LINK_FAILED : RF_LINK_TAKEN;
}
