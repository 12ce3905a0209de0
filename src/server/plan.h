// A result and the faults that its API and storage will show, as plain data. The fake storage and
// the HTTP server both serve one. Faults are keyed by chunk or page and attempt, never by order.
#ifndef RIFFLE_SERVER_PLAN_H
#define RIFFLE_SERVER_PLAN_H

#include <stdbool.h>
#include <stdint.h>

enum {
  RF_PLAN_MAX_CHUNKS = 8,
  RF_PLAN_MAX_POLLS = 3,
  RF_PLAN_MAX_TURN = 3,
  RF_SHORT_BY_BYTES = 127
};
#define RF_FOR_EVER UINT32_MAX

// What a protocol has, and so what can be drawn for it.
enum {
  RF_HAS_LINKS = 1 << 0,  // into any of the stores. They expire, and can be renewed
  RF_HAS_PAGES = 1 << 1,  // of links
  RF_HAS_LZ4 = 1 << 2,
  RF_HAS_WIRE_SIZES = 1 << 3,
  RF_HAS_GZIP = 1 << 4,
  RF_HAS_ROWS = 1 << 5,  // a column of ids, in batches
  RF_HAS_TWO_FORMATS = 1 << 6,
  RF_HAS_SESSIONS = 1 << 7,  // a statement is sent, polled and closed
  RF_HAS_RANGES = 1 << 8,    // the chunks are stretches of one object
};

typedef enum rf_store { RF_STORE_S3, RF_STORE_AZURE, RF_STORE_GCS } rf_store;

// Cases hold these numbers, so new kinds go at the end. The API shows those up to RF_FAULT_GONE.
typedef enum rf_fault_kind {
  RF_FAULT_NONE,
  RF_FAULT_THROTTLED,  // `status`, perhaps with Retry-After
  RF_FAULT_REFUSED,
  RF_FAULT_RESET_BEFORE_HEADERS,
  RF_FAULT_RESET_IN_BODY,
  RF_FAULT_SHORT_BODY,        // the connection ends RF_SHORT_BY_BYTES before Content-Length
  RF_FAULT_STALL,             // half the body, a long silence, then the connection is lost
  RF_FAULT_TRICKLE,           // the right body, slowly: the attempt succeeds
  RF_FAULT_STALE_CONNECTION,  // a reset, but only on a connection that has been used before
  RF_FAULT_CORRUPT,           // a whole response that fails its size, its checksum or its syntax
  RF_FAULT_GONE,              // 404, which no client need retry
  RF_FAULT_EXPIRED,           // the store's `status` for an expired link
  RF_FAULT_OVERSIZED,         // a whole response that decodes to more than was declared
  RF_FAULT_CUT_AT_FRAME,      // a whole response less its last LZ4 frame; only with LZ4
  RF_FAULT_CUT_AT_BATCH,      // the same for rows, packed or not. It is drawn as the one above
  RF_FAULT_KINDS
} rf_fault_kind;

typedef enum rf_retry_after {
  RF_RETRY_AFTER_ABSENT,
  RF_RETRY_AFTER_SECONDS,
  RF_RETRY_AFTER_DATE,
  RF_RETRY_AFTER_NONSENSE,
  RF_RETRY_AFTER_A_DAY,  // far past any cap
} rf_retry_after;

typedef struct rf_fault {
  rf_fault_kind kind;
  int status;  // for THROTTLED, GONE and EXPIRED; otherwise 0
  rf_retry_after retry_after;
} rf_fault;

// `first` strikes the first attempt, and `later` the others up to `hits` in all.
typedef struct rf_fault_series {
  uint32_t hits;  // 0, a count or RF_FOR_EVER
  rf_fault first;
  rf_fault later;
} rf_fault_series;

// The life of the first link handed out for a chunk. Its renewals are all long-lived.
typedef enum rf_link_life {
  RF_LINK_LONG,
  RF_LINK_EXPIRED,  // on arrival
  RF_LINK_SHORT,    // good on arrival, but not after a wait in the queue or a backoff
} rf_link_life;

// When the answer to a first attempt leaves. It waits for its turn, which comes once the client has
// gone quiet and every lower turn has left, and then for the delay. Equal turns leave together.
typedef struct rf_timing {
  uint32_t turn;  // 0 to wait for nothing
  uint32_t delay_ms;
  bool in_body;  // it waits halfway through the body, and not before the headers
} rf_timing;

typedef struct rf_planned_chunk {
  uint32_t size_bytes;  // decoded
  uint32_t frames;      // LZ4 frames, from 1; 0 without LZ4. Rows have one batch more
  rf_link_life link_life;
  rf_fault_series storage;  // requests for its bytes
  rf_fault_series page;     // requests for the page of links that starts at it
  rf_timing storage_timing, page_timing;
} rf_planned_chunk;

typedef struct rf_plan {
  rf_store store;
  bool lz4;
  bool slow_first_chunk;    // storage pauses before each answer for chunk 0
  uint32_t links_per_page;  // from 1; the statement's own reply carries the page at chunk 0
  rf_fault_series statement;
  bool gzip;
  bool arrow;            // of two formats, for a client that takes both
  uint32_t polls;        // it takes so many to learn how the statement ended; 0 if it says at once
  bool statement_fails;  // and has no result
  rf_fault_series session, last_poll, closing;
  uint32_t chunk_count;
  rf_planned_chunk chunks[RF_PLAN_MAX_CHUNKS];
} rf_plan;

typedef struct rf_plan_options {
  // rf_draw and rf_draw_rare, or functions that keep their contracts.
  uint32_t (*draw)(uint32_t max, const char *name, ...);
  uint32_t (*draw_rare)(uint32_t one_in, uint32_t max, const char *name, ...);
  uint32_t attempts;    // the client's budget: faults hit once, one less, as many, or for ever
  uint32_t size_scale;  // sizes are from 0 to 1,000 bytes, times this
  uint32_t traits;      // RF_HAS_*
} rf_plan_options;

// With every draw 0, the plan is one healthy chunk.
void rf_plan_draw(rf_plan *plan, const rf_plan_options *options);
// Adds the order and delay of answers, which only a real server has to draw.
void rf_plan_draw_timing(rf_plan *plan, const rf_plan_options *options);

// The fault for an attempt, counting from 0. Its kind is RF_FAULT_NONE once the series is over.
rf_fault rf_fault_at(const rf_fault_series *series, uint32_t attempt);

// A phrase such as "reset in the body". It is a string literal.
const char *rf_fault_name(rf_fault_kind kind);

// Whether it spoils a response that HTTP itself finds whole. No sound server sends one.
bool rf_fault_is_damage(rf_fault_kind kind);

int rf_store_expired_status(rf_store store);

// Of the chunks before `index`. A column of ids has a row for each RF_PLAN_ROW_BYTES of them.
uint64_t rf_plan_bytes_before(const rf_plan *plan, uint32_t index);
enum { RF_PLAN_ROW_BYTES = 10 };

// Writes the first `size_bytes` of a chunk: CSV rows that differ by chunk and by position.
void rf_plan_fill(uint32_t chunk, uint8_t *bytes, uint32_t size_bytes);

#endif
