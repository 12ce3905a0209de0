// Counts the attempts at the manifest, each page of links and each chunk. It judges
// `retry-unbounded` and the timing of retries, and knows which failures a download was entitled to
// give up on.
#ifndef RIFFLE_SUITE_CHUNK_RULES_ATTEMPTS_H
#define RIFFLE_SUITE_CHUNK_RULES_ATTEMPTS_H

#include <riffle/transport.h>

#include "suite/chunk/rules/truth.h"

// Kinds of failure: more than all the causes and statuses that storage can give.
enum { RF_ATTEMPTS_KEPT = 20 };

typedef struct rf_attempt_record {
  uint32_t begun;
  uint32_t kept_count;
  uint32_t failures;
  uint32_t failures_in_a_row;
  uint32_t links_given;     // for a chunk
  uint32_t links_rejected;  // a link that storage turned down counts against the budget once
  uint32_t wasted;          // and this often besides
  bool succeeded;
  bool hopeless;  // a reply said that no retry could help
  uint64_t ended_us;
  uint32_t retry_after_ms;  // as the last reply gave it
  uint64_t link_taken_us;   // for a chunk's latest link
  uint32_t link_lifetime_ms;
  char words[64];  // the start of the last reply's message, unless the subject may have its own
  struct {
    rf_cause cause;
    int status;
  } kept[RF_ATTEMPTS_KEPT];  // the latest failures
} rf_attempt_record;

// Set all but `records`. A promise that the subject does not make is 0.
typedef struct rf_attempts {
  uint32_t budget;
  uint32_t retry_after_cap_ms;
  uint64_t min_backoff_us;
  uint32_t link_margin_ms;
  rf_attempt_record records[RF_REQUEST_CHUNK + 1][RF_TRUTH_MAX_CHUNKS];
} rf_attempts;

// Such as "the links at chunk 3".
typedef struct rf_request_name {
  char text[32];
} rf_request_name;

rf_request_name rf_request_name_of(rf_request_kind kind, uint32_t chunk);

void rf_attempts_begin(rf_attempts *attempts, rf_request_kind kind, uint32_t chunk,
                       uint64_t now_us);
// `corrupt` says that what the reply carried was at odds with the truth.
void rf_attempts_end(rf_attempts *attempts, rf_request_kind kind, uint32_t chunk,
                     const rf_reply *reply, bool corrupt, uint64_t now_us);
void rf_attempts_link_given(rf_attempts *attempts, uint32_t chunk);
// Call it once the subject has the link, so that its own idea of the expiry is no later than ours.
void rf_attempts_link_taken(rf_attempts *attempts, const rf_link *link, uint64_t now_us);

bool rf_attempts_any_failed(const rf_attempts *attempts);

// Whether something up to `last_chunk` has used up its attempts; with `error`, something that met
// that very cause.
bool rf_attempts_used_up(const rf_attempts *attempts, uint32_t last_chunk,
                         const rf_download_error *error);

// NULL if `error` quotes the last reply to some request that used up its attempts on that cause.
// Otherwise, the words that it lacks.
const char *rf_attempts_unquoted(const rf_attempts *attempts, const rf_download_error *error);

// Whether the manifest or a chunk used up its attempts and never came; if so, which.
bool rf_attempts_never_came(const rf_attempts *attempts, rf_request_name *name);

#endif
