#include "suite/chunk/scenario/workload.h"

#include "worker/harness/harness.h"

enum { MAX_THREADS = 3, AN_HOUR_MS = 60 * 60 * 1000 };

static uint32_t drawn_or(uint32_t drawn, uint32_t usual) {
  return drawn ? drawn : usual;
}

// The values that <riffle/download.h> gives as defaults. Real time is too slow for them.
static void use_defaults(rf_download_options *options) {
  if (rf_is_stress()) return;
  options->threads = 16;
  options->max_backoff_ms = 1500;
  options->max_retry_after_ms = 5000;
  options->link_margin_ms = 60000;
  options->idle_ms = 60000;
}

static rf_download_options draw_options(uint32_t tick_ms, uint32_t traits, uint32_t size_scale) {
  static const uint32_t attempts[] = {2, 1, 3, 5};
  rf_download_options options = {.threads = rf_draw_threads(MAX_THREADS),
                                 .max_bytes = (uint64_t)512 << 20,
                                 .max_backoff_ms = RF_MAX_BACKOFF_TICKS * tick_ms,
                                 .max_retry_after_ms = RF_MAX_RETRY_AFTER_TICKS * tick_ms,
                                 .link_margin_ms = RF_LINK_MARGIN_TICKS * tick_ms,
                                 .idle_ms = RF_IDLE_TICKS * tick_ms};
  if (rf_draw_rare(20, 1, "default-options")) use_defaults(&options);
  options.attempts = attempts[rf_draw(3, "attempts")];
  options.max_chunks = drawn_or(rf_draw_rare(2, 4, "max-chunks"), options.threads);
  options.max_connections = drawn_or(rf_draw_rare(4, 2, "max-connections"), options.threads + 1);
  uint32_t hundreds = traits & RF_DOWNLOAD_BOUNDS_BYTES ? rf_draw_rare(4, 6, "max-bytes") : 0;
  if (hundreds) options.max_bytes = (uint64_t)hundreds * 100 * size_scale;
  return options;
}

static void draw_consumer(rf_download_workload *w) {
  uint32_t reads = w->plan.chunk_count + 1;
  w->pause_before_read = rf_draw_rare(3, reads, "consumer.pauses-before-read");
  w->long_pause = w->pause_before_read && rf_draw(1, "consumer.pauses-long");
  w->close_before_read = rf_draw_rare(5, reads, "consumer.closes-before-read");
  w->close_at_step = rf_draw_rare(3, 10 * reads, "closer.closes-at-step");
  w->close_twice = rf_draw_rare(3, 1, "closes-twice");
  w->reads_after_terminal = rf_draw_rare(2, 2, "consumer.reads-after-terminal");
}

// A signal in place of a broadcast shows only when several threads wait for one thing.
static void draw_crowd(rf_download_workload *w) {
  rf_download_options *options = &w->options;
  if (w->plan.chunk_count <= MAX_THREADS || !rf_draw_rare(2, 1, "crowded")) return;
  if (options->threads < w->plan.chunk_count) options->threads = w->plan.chunk_count;
  options->max_chunks = options->threads;
}

void rf_download_workload_draw(rf_download_workload *w, uint32_t traits, uint32_t size_scale,
                               bool with_lz4) {
  *w = (rf_download_workload){.tick_ms = rf_is_stress() ? 1 : 250};
  w->options = draw_options(w->tick_ms, traits, size_scale);
  uint32_t offered = RF_HAS_LINKS | RF_HAS_PAGES | (with_lz4 ? RF_HAS_LZ4 : 0);
  rf_plan_draw(&w->plan, &(rf_plan_options){.draw = rf_draw,
                                            .draw_rare = rf_draw_rare,
                                            .attempts = w->options.attempts,
                                            .size_scale = size_scale,
                                            .traits = offered});
  draw_consumer(w);
  if (traits & RF_DOWNLOAD_SURVIVES_EXHAUSTION) {
    w->failing_allocation = rf_draw_rare(10, 5 + 4 * w->plan.chunk_count, "allocation-fails");
    w->failing_thread = rf_draw_rare(30, w->options.threads + 2, "thread-creation-fails");
    w->failing_connect = rf_draw_rare(10, 2 + w->plan.chunk_count, "connect-fails");
  }
  // So it is too for a client whose clock runs fast: every link seems stale, and works.
  if ((traits & RF_DOWNLOAD_RENEWS_EARLY) && rf_draw_rare(16, 1, "margin-outlasts-links")) {
    w->options.link_margin_ms = AN_HOUR_MS;
  }
  draw_crowd(w);
}
