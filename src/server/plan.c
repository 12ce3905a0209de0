#include "server/plan.h"

#include <assert.h>
#include <string.h>

#include "base/util.h"

typedef struct drawing {
  rf_plan *plan;
  const rf_plan_options *options;
  bool store_drawn;
} drawing;

// The name formats of one series' draws. Each takes the chunk's index, used or not.
typedef struct series_names {
  const char *fault, *hits, *later, *status, *retry_after;
} series_names;

#define SERIES_NAMES(of) {of ".fault", of ".hits", of ".then", of ".status", of ".retry-after"}

static bool has(const drawing *d, uint32_t traits) {
  return (d->options->traits & traits) != 0;
}

// The store is drawn only once something depends on it.
static rf_store store_of(drawing *d) {
  if (!has(d, RF_HAS_LINKS)) return RF_STORE_S3;
  if (!d->store_drawn) d->plan->store = (rf_store)d->options->draw(RF_STORE_GCS, "store");
  d->store_drawn = true;
  return d->plan->store;
}

static rf_fault draw_throttling(drawing *d, const series_names *names, uint32_t index) {
  static const int statuses[] = {503, 500, 429, 408, 502, 504};
  static const uint32_t last_of[] = {[RF_STORE_AZURE] = 1, [RF_STORE_GCS] = RF_COUNT(statuses) - 1};
  uint32_t last = last_of[store_of(d)];
  rf_fault fault = {.kind = RF_FAULT_THROTTLED};
  fault.status = statuses[last ? d->options->draw(last, names->status, index) : 0];
  fault.retry_after =
      (rf_retry_after)d->options->draw_rare(2, RF_RETRY_AFTER_A_DAY, names->retry_after, index);
  return fault;
}

static rf_fault draw_fault(drawing *d, uint32_t kind, const series_names *names, uint32_t index) {
  if (kind == RF_FAULT_THROTTLED) return draw_throttling(d, names, index);
  if (kind == RF_FAULT_EXPIRED && !has(d, RF_HAS_LINKS)) return (rf_fault){0};
  if (kind == RF_FAULT_CUT_AT_FRAME && has(d, RF_HAS_ROWS)) kind = RF_FAULT_CUT_AT_BATCH;
  rf_fault fault = {.kind = (rf_fault_kind)kind};
  if (kind == RF_FAULT_GONE) fault.status = 404;
  if (kind == RF_FAULT_EXPIRED) fault.status = rf_store_expired_status(store_of(d));
  return fault;
}

static rf_fault_series draw_series(drawing *d, uint32_t one_in, uint32_t last_kind,
                                   const series_names *names, uint32_t index) {
  const rf_plan_options *options = d->options;
  uint32_t kind = options->draw_rare(one_in, last_kind, names->fault, index);
  if (kind == RF_FAULT_NONE) return (rf_fault_series){0};

  uint32_t budget = options->attempts;
  const uint32_t hits[] = {1, budget > 1 ? budget - 1 : 1, budget, RF_FOR_EVER};
  rf_fault_series series = {.first = draw_fault(d, kind, names, index)};
  series.hits = hits[options->draw_rare(2, RF_COUNT(hits) - 1, names->hits, index)];
  uint32_t later = series.hits > 1 ? options->draw_rare(3, last_kind, names->later, index) : 0;
  series.later = later && later != kind ? draw_fault(d, later, names, index) : series.first;
  return series;
}

// With no pages, a renewal is a request for all the links from the first.
static bool has_page(const drawing *d, uint32_t index) {
  return has(d, RF_HAS_PAGES) || (index == 0 && has(d, RF_HAS_LINKS));
}

static void draw_chunk(drawing *d, uint32_t index) {
  static const uint32_t sizes_bytes[] = {200, 0, 1, 128, 400, 1000};
  static const series_names storage = SERIES_NAMES("chunk.%u");
  static const series_names page = SERIES_NAMES("page.%u");
  const rf_plan_options *options = d->options;
  rf_planned_chunk *chunk = &d->plan->chunks[index];

  uint32_t size = options->draw_rare(3, RF_COUNT(sizes_bytes) - 1, "chunk.%u.size", index);
  chunk->size_bytes = sizes_bytes[size] * options->size_scale;
  if (d->plan->lz4) chunk->frames = 1 + options->draw_rare(2, 2, "chunk.%u.extra-frames", index);
  if (has(d, RF_HAS_LINKS)) {
    chunk->link_life = (rf_link_life)options->draw_rare(5, RF_LINK_SHORT, "chunk.%u.link", index);
  }
  if (chunk->link_life != RF_LINK_LONG) store_of(d);

  bool has_parts = d->plan->lz4 || has(d, RF_HAS_ROWS);
  uint32_t last_kind = has_parts ? RF_FAULT_CUT_AT_FRAME : RF_FAULT_OVERSIZED;
  chunk->storage = draw_series(d, 3, last_kind, &storage, index);
  if (has_page(d, index)) chunk->page = draw_series(d, 8, RF_FAULT_GONE, &page, index);
}

// Mostly one to three chunks, which keeps runs short; now and then many, or none.
static uint32_t draw_chunk_count(const rf_plan_options *options) {
  if (options->draw_rare(24, 1, "no-chunks")) return 0;
  uint32_t count = 1 + options->draw(2, "extra-chunks");
  return count + options->draw_rare(6, RF_PLAN_MAX_CHUNKS - 3, "many-chunks");
}

static void draw_session(drawing *d) {
  static const series_names session = SERIES_NAMES("session");
  static const series_names poll = SERIES_NAMES("poll");
  static const series_names closing = SERIES_NAMES("close");
  rf_plan *plan = d->plan;
  plan->session = draw_series(d, 16, RF_FAULT_GONE, &session, 0);
  plan->polls = d->options->draw_rare(2, RF_PLAN_MAX_POLLS, "still-running");
  if (plan->polls > 0) plan->last_poll = draw_series(d, 5, RF_FAULT_GONE, &poll, 0);
  plan->statement_fails = d->options->draw_rare(24, 1, "statement-fails");
  plan->closing = draw_series(d, 16, RF_FAULT_GONE, &closing, 0);
}

void rf_plan_draw(rf_plan *plan, const rf_plan_options *options) {
  static const series_names statement = SERIES_NAMES("statement");
  drawing d = {.plan = plan, .options = options};
  *plan = (rf_plan){.links_per_page = 1, .chunk_count = draw_chunk_count(options)};
  assert(plan->chunk_count <= RF_PLAN_MAX_CHUNKS);
  plan->statement = draw_series(&d, 10, RF_FAULT_GONE, &statement, 0);
  if (has(&d, RF_HAS_SESSIONS)) draw_session(&d);
  plan->arrow = has(&d, RF_HAS_TWO_FORMATS) && options->draw(1, "arrow");
  if (plan->chunk_count == 0) return;

  if (plan->chunk_count > 1 && has(&d, RF_HAS_PAGES)) {
    plan->links_per_page += options->draw(plan->chunk_count - 1, "extra-links-a-page");
  }
  plan->lz4 = has(&d, RF_HAS_LZ4) && options->draw(1, "lz4");
  plan->gzip = has(&d, RF_HAS_GZIP) && options->draw(1, "gzip");
  plan->slow_first_chunk = options->draw_rare(6, 1, "slow-first-chunk");
  for (uint32_t i = 0; i < plan->chunk_count; i++) draw_chunk(&d, i);
}

typedef struct timing_names {
  const char *turn, *delay, *in_body;
} timing_names;

#define TIMING_NAMES(of) {of ".turn", of ".delay", of ".waits-in-body"}

static rf_timing draw_timing(const rf_plan_options *options, uint32_t one_in,
                             const timing_names *names, uint32_t index) {
  static const uint32_t delays_ms[] = {0, 10, 100, 600};
  rf_timing timing = {.turn = options->draw_rare(one_in, RF_PLAN_MAX_TURN, names->turn, index)};
  timing.delay_ms = delays_ms[options->draw_rare(8, RF_COUNT(delays_ms) - 1, names->delay, index)];
  bool waits = timing.turn > 0 || timing.delay_ms > 0;
  timing.in_body = waits && options->draw_rare(3, 1, names->in_body, index);
  return timing;
}

void rf_plan_draw_timing(rf_plan *plan, const rf_plan_options *options) {
  static const timing_names storage = TIMING_NAMES("chunk.%u");
  static const timing_names page = TIMING_NAMES("page.%u");
  const drawing d = {.plan = plan, .options = options};
  for (uint32_t i = 0; i < plan->chunk_count; i++) {
    plan->chunks[i].storage_timing = draw_timing(options, 3, &storage, i);
    if (has_page(&d, i)) plan->chunks[i].page_timing = draw_timing(options, 6, &page, i);
  }
}

rf_fault rf_fault_at(const rf_fault_series *series, uint32_t attempt) {
  if (attempt >= series->hits) return (rf_fault){0};
  return attempt == 0 ? series->first : series->later;
}

const char *rf_fault_name(rf_fault_kind kind) {
  static const char *const names[RF_FAULT_KINDS] = {
      [RF_FAULT_NONE] = "no fault",
      [RF_FAULT_THROTTLED] = "throttled",
      [RF_FAULT_REFUSED] = "connection refused",
      [RF_FAULT_RESET_BEFORE_HEADERS] = "reset before the headers",
      [RF_FAULT_RESET_IN_BODY] = "reset in the body",
      [RF_FAULT_SHORT_BODY] = "body 127 bytes short",
      [RF_FAULT_STALL] = "stall",
      [RF_FAULT_TRICKLE] = "trickle",
      [RF_FAULT_STALE_CONNECTION] = "stale connection",
      [RF_FAULT_CORRUPT] = "corrupt body",
      [RF_FAULT_GONE] = "result gone",
      [RF_FAULT_EXPIRED] = "link expired",
      [RF_FAULT_OVERSIZED] = "oversized body",
      [RF_FAULT_CUT_AT_FRAME] = "cut at a frame boundary",
      [RF_FAULT_CUT_AT_BATCH] = "cut between batches",
  };
  assert(kind < RF_FAULT_KINDS);
  return names[kind];
}

bool rf_fault_is_damage(rf_fault_kind kind) {
  return kind == RF_FAULT_CORRUPT || kind == RF_FAULT_OVERSIZED || kind == RF_FAULT_CUT_AT_FRAME ||
         kind == RF_FAULT_CUT_AT_BATCH;
}

int rf_store_expired_status(rf_store store) {
  return store == RF_STORE_GCS ? 400 : 403;
}

uint64_t rf_plan_bytes_before(const rf_plan *plan, uint32_t index) {
  uint64_t size_bytes = 0;
  for (uint32_t i = 0; i < index; i++) size_bytes += plan->chunks[i].size_bytes;
  return size_bytes;
}

void rf_plan_fill(uint32_t chunk, uint8_t *bytes, uint32_t size_bytes) {
  char row[RF_PLAN_ROW_BYTES + 1] = "a,0000000\n";
  const uint32_t row_bytes = RF_PLAN_ROW_BYTES;
  row[0] = (char)('a' + chunk % 26);
  for (uint32_t at = 0; at < size_bytes; at += row_bytes) {
    memcpy(bytes + at, row, size_bytes - at < row_bytes ? size_bytes - at : row_bytes);
    for (size_t digit = row_bytes - 2; digit > 1 && ++row[digit] > '9'; digit--) row[digit] = '0';
  }
}
