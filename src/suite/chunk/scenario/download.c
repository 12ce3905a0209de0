#include <riffle/check_download.h>
#include <string.h>

#include "suite/chunk/scenario/storage.h"
#include "worker/harness/harness.h"

enum { LARGE_SCALE = 128, MAX_CHUNK_BYTES = 1000 * LARGE_SCALE, DRAWN_BOUND_BYTES = 1000 };

_Static_assert((int)RF_PLAN_MAX_CHUNKS <= (int)RF_TRUTH_MAX_CHUNKS, "the truth must hold a plan");

// A chunk's rows are the same in every run, so they are written once.
static const uint8_t *rows_of(uint32_t chunk, uint32_t size_bytes) {
  static uint8_t rows[RF_PLAN_MAX_CHUNKS][MAX_CHUNK_BYTES];
  static uint32_t written_bytes[RF_PLAN_MAX_CHUNKS];
  if (written_bytes[chunk] < size_bytes) {
    rf_plan_fill(chunk, rows[chunk], size_bytes);
    written_bytes[chunk] = size_bytes;
  }
  return rows[chunk];
}

// A copy of a small chunk cannot be told from bookkeeping, so the heap is weighed with large ones.
static void draw_large_chunks(rf_download_workload *w) {
  bool is_bounded = w->options.max_bytes < DRAWN_BOUND_BYTES;
  w->weighs_heap = is_bounded && rf_draw_rare(2, 1, "large-chunks");
  rf_reach("heap weighed", w->weighs_heap);
  if (!w->weighs_heap) return;
  w->options.max_bytes *= LARGE_SCALE;
  for (uint32_t i = 0; i < w->plan.chunk_count; i++) w->plan.chunks[i].size_bytes *= LARGE_SCALE;
}

void rf_check_download(const rf_download_subject *subject) {
  if (!subject->open || !subject->read || !subject->close || !subject->destroy) {
    rf_give_up("a download subject needs open, read, close and destroy");
  }
  if ((subject->traits & RF_DOWNLOAD_BOUNDS_HEAP) &&
      !(subject->traits & RF_DOWNLOAD_BOUNDS_BYTES)) {
    rf_give_up("RF_DOWNLOAD_BOUNDS_HEAP needs RF_DOWNLOAD_BOUNDS_BYTES");
  }
  rf_expect_bounded_run();
  rf_download_workload workload;
  rf_download_workload_draw(&workload, subject->traits, 1, false);

  bool packed = subject->traits & RF_DOWNLOAD_UNPACKS && rf_draw_rare(4, 1, "wire-sizes");
  bool awaits = subject->traits & RF_DOWNLOAD_AWAITS_STATEMENT;
  uint32_t pending_answers = awaits ? rf_draw_rare(10, 2, "statement.pending") : 0;
  if (subject->traits & RF_DOWNLOAD_BOUNDS_HEAP) draw_large_chunks(&workload);
  rf_truth truth = {.chunk_count = workload.plan.chunk_count};
  for (uint32_t i = 0; i < truth.chunk_count; i++) {
    truth.sizes_bytes[i] = workload.plan.chunks[i].size_bytes;
    truth.packed_bytes[i] = packed ? truth.sizes_bytes[i] / 4 + 1 : 0;
    truth.bytes[i] = rows_of(i, truth.sizes_bytes[i] ? truth.sizes_bytes[i] : 1);
  }

  rf_fake_storage storage;
  rf_transport transport = rf_fake_storage_init(&storage, &workload, &truth);
  storage.pending_answers = pending_answers;
  rf_download_error error = rf_download_workload_run(&workload, subject, &transport, &truth);
  rf_observe_begin();
  error.message[sizeof error.message - 1] = '\0';
  if (strstr(error.message, RF_FAKE_SIGNATURE)) {
    rf_fail("credential-leaked", "An error's message holds a link: \"%s\".", error.message);
  }
  if (subject->traits & RF_DOWNLOAD_SURVIVES_EXHAUSTION) {
    rf_reach("failed connect",
             workload.failing_connect && storage.connects >= workload.failing_connect);
  }
  rf_storage_tally_report(&storage.tally);
  rf_observe_end();
  rf_fake_storage_destroy(&storage);
}
