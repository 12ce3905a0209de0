#include "suite/chunk/rules/attempts.h"

#include <stdio.h>
#include <string.h>

#include "base/util.h"
#include "worker/harness/harness.h"

rf_request_name rf_request_name_of(rf_request_kind kind, uint32_t chunk) {
  rf_request_name name = {"the manifest"};
  if (kind != RF_REQUEST_MANIFEST) {
    snprintf(name.text, sizeof name.text, "%schunk %u",
             kind == RF_REQUEST_LINKS ? "the links at " : "", chunk);
  }
  return name;
}

// A page has a new budget for each renewal, and a chunk's attempts may each need a few renewals.
static bool is_over_budget(const rf_attempts *a, rf_request_kind kind, const rf_attempt_record *r) {
  if (kind == RF_REQUEST_CHUNK) return r->begun > a->budget;
  return r->failures_in_a_row >= a->budget || r->begun > 4 * a->budget * (a->budget + 1);
}

// A starved thread may be late by any ordinary time, so only a wait of hours is taken as chosen.
static const char *find_bad_timing(const rf_attempts *a, const rf_attempt_record *r,
                                   uint64_t now_us) {
  enum { HOURS_MS = 12 * 60 * 60 * 1000 };
  if (r->failures_in_a_row == 0) return NULL;
  uint32_t cap_ms = a->retry_after_cap_ms;
  uint32_t due_ms = r->retry_after_ms < cap_ms ? r->retry_after_ms : cap_ms;
  uint64_t waited_us = now_us - r->ended_us;
  if (waited_us < (uint64_t)due_ms * 1000) return "before its Retry-After had passed";
  if (waited_us < a->min_backoff_us) return "with no pause";
  bool obeyed = r->retry_after_ms >= HOURS_MS && waited_us >= (uint64_t)r->retry_after_ms * 1000;
  return cap_ms > 0 && cap_ms < HOURS_MS && obeyed ? "only after a Retry-After far past the cap"
                                                   : NULL;
}

// The link may have aged since the subject last looked, but it has looked since both of these.
// A renewal is used whatever it says, since the subject's clock may be wrong.
static bool uses_stale_link(const rf_attempts *a, const rf_attempt_record *r) {
  if (a->link_margin_ms == 0 || r->links_given != 1 || r->link_taken_us == 0) return false;
  uint64_t age_us = r->ended_us > r->link_taken_us ? r->ended_us - r->link_taken_us : 0;
  return age_us + (uint64_t)a->link_margin_ms * 1000 > (uint64_t)r->link_lifetime_ms * 1000;
}

void rf_attempts_begin(rf_attempts *a, rf_request_kind kind, uint32_t chunk, uint64_t now_us) {
  rf_attempt_record *r = &a->records[kind][chunk];
  const char *bad_timing = find_bad_timing(a, r, now_us);
  r->begun++;
  if (is_over_budget(a, kind, r)) {
    rf_fail("retry-unbounded", "The download made request %u for %s, on a budget of %u attempts.",
            r->begun, rf_request_name_of(kind, chunk).text, a->budget);
  } else if (bad_timing) {
    rf_fail("backoff-wrong", "The download asked for %s again %s.",
            rf_request_name_of(kind, chunk).text, bad_timing);
  } else if (uses_stale_link(a, r)) {
    rf_fail("link-stale", "The download did not renew chunk %u's link, which was due to expire.",
            chunk);
  }
}

static bool rejects_link(rf_request_kind kind, int status) {
  return kind == RF_REQUEST_CHUNK && (status == 400 || status == 403);
}

static bool is_hopeless(rf_request_kind kind, rf_cause cause, int status) {
  if (cause != RF_CAUSE_STATUS) return cause == RF_CAUSE_REJECTED || cause == RF_CAUSE_RESOURCES;
  return status != 408 && status != 429 && status < 500 && !rejects_link(kind, status);
}

static bool met(const rf_attempt_record *r, rf_cause cause, int status) {
  for (uint32_t i = 0; i < r->kept_count; i++) {
    if (r->kept[i].cause != cause) continue;
    if (cause != RF_CAUSE_STATUS || r->kept[i].status == status) return true;
  }
  return false;
}

static void note_failure(rf_attempt_record *r, rf_request_kind kind, rf_cause cause, int status) {
  if (!met(r, cause, status) && r->kept_count < RF_ATTEMPTS_KEPT) {
    r->kept[r->kept_count].cause = cause;
    r->kept[r->kept_count++].status = status;
  }
  r->failures++;
  r->hopeless |= is_hopeless(kind, cause, status);
  if (!rejects_link(kind, status)) return;
  if (r->links_rejected < r->links_given) {
    r->links_rejected++;
  } else {
    r->wasted++;
  }
}

void rf_attempts_end(rf_attempts *a, rf_request_kind kind, uint32_t chunk, const rf_reply *reply,
                     bool corrupt, uint64_t now_us) {
  rf_attempt_record *r = &a->records[kind][chunk];
  rf_cause cause = reply->error.cause;
  bool failed =
      cause != RF_CAUSE_NONE && cause != RF_CAUSE_INTERRUPTED && cause != RF_CAUSE_PENDING;
  if (failed || corrupt) {
    note_failure(r, kind, failed ? cause : RF_CAUSE_CORRUPT, failed ? reply->error.status : 0);
  }
  // A subject may overlook a flaw in a page and do well, so that page counts as a success too.
  if (cause == RF_CAUSE_NONE && !(corrupt && kind == RF_REQUEST_CHUNK)) {
    r->succeeded = true;
    r->failures_in_a_row = 0;
  } else if (failed || corrupt) {
    r->failures_in_a_row++;
  } else if (cause == RF_CAUSE_PENDING) {
    r->failures_in_a_row = 0;
  }
  RF_SET_TEXT(r->words, failed && !corrupt ? reply->error.message : "");
  r->ended_us = now_us;
  r->retry_after_ms = reply->retry_after_ms;
}

void rf_attempts_link_given(rf_attempts *a, uint32_t chunk) {
  a->records[RF_REQUEST_CHUNK][chunk].links_given++;
}

void rf_attempts_link_taken(rf_attempts *a, const rf_link *link, uint64_t now_us) {
  rf_attempt_record *r = &a->records[RF_REQUEST_CHUNK][link->chunk];
  r->link_taken_us = now_us;
  r->link_lifetime_ms = link->lifetime_ms;
}

static bool is_used_up(const rf_attempts *a, const rf_attempt_record *r) {
  return r->hopeless || r->failures - r->wasted >= a->budget;
}

bool rf_attempts_used_up(const rf_attempts *a, uint32_t last_chunk,
                         const rf_download_error *error) {
  for (uint32_t kind = 0; kind <= RF_REQUEST_CHUNK; kind++) {
    for (uint32_t chunk = 0; chunk <= last_chunk && chunk < RF_TRUTH_MAX_CHUNKS; chunk++) {
      const rf_attempt_record *r = &a->records[kind][chunk];
      if (is_used_up(a, r) && (!error || met(r, error->cause, error->status))) return true;
    }
  }
  return false;
}

const char *rf_attempts_unquoted(const rf_attempts *a, const rf_download_error *error) {
  const char *lacking = NULL;
  size_t length = strnlen(error->message, sizeof error->message);
  for (uint32_t kind = 0; kind <= RF_REQUEST_CHUNK; kind++) {
    for (uint32_t chunk = 0; chunk < RF_TRUTH_MAX_CHUNKS; chunk++) {
      const rf_attempt_record *r = &a->records[kind][chunk];
      if (!is_used_up(a, r) || !met(r, error->cause, error->status)) continue;
      if (memmem(error->message, length, r->words, strlen(r->words))) return NULL;
      if (!lacking) lacking = r->words;
    }
  }
  return lacking;
}

static bool never_came(const rf_attempts *a, rf_request_kind kind, uint32_t chunk,
                       rf_request_name *name) {
  const rf_attempt_record *r = &a->records[kind][chunk];
  if (r->succeeded || !is_used_up(a, r)) return false;
  *name = rf_request_name_of(kind, chunk);
  return true;
}

bool rf_attempts_never_came(const rf_attempts *a, rf_request_name *name) {
  for (uint32_t chunk = 0; chunk < RF_TRUTH_MAX_CHUNKS; chunk++) {
    if (never_came(a, RF_REQUEST_CHUNK, chunk, name)) return true;
  }
  return never_came(a, RF_REQUEST_MANIFEST, 0, name);
}

bool rf_attempts_any_failed(const rf_attempts *a) {
  for (uint32_t kind = 0; kind <= RF_REQUEST_CHUNK; kind++) {
    for (uint32_t chunk = 0; chunk < RF_TRUTH_MAX_CHUNKS; chunk++) {
      if (a->records[kind][chunk].failures > 0) return true;
    }
  }
  return false;
}
