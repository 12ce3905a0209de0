#include <riffle/check_download.h>
#include <string.h>

#include "suite/chunk/scenario/storage.h"
#include "worker/harness/harness.h"

enum { MAX_CHUNK_BYTES = 1000 };

_Static_assert((int)RF_PLAN_MAX_CHUNKS <= (int)RF_TRUTH_MAX_CHUNKS, "the truth must hold a plan");

void rf_check_download(const rf_download_subject *subject) {
  if (!subject->open || !subject->read || !subject->close || !subject->destroy) {
    rf_give_up("a download subject needs open, read, close and destroy");
  }
  rf_expect_bounded_run();
  rf_download_workload workload;
  rf_download_workload_draw(&workload, subject->traits, 1, false);

  bool packed = subject->traits & RF_DOWNLOAD_UNPACKS && rf_draw_rare(4, 1, "wire-sizes");
  uint8_t bytes[RF_PLAN_MAX_CHUNKS][MAX_CHUNK_BYTES];
  rf_truth truth = {.chunk_count = workload.plan.chunk_count};
  for (uint32_t i = 0; i < truth.chunk_count; i++) {
    truth.sizes_bytes[i] = workload.plan.chunks[i].size_bytes;
    truth.packed_bytes[i] = packed ? truth.sizes_bytes[i] / 4 + 1 : 0;
    truth.bytes[i] = bytes[i];
    rf_plan_fill(i, bytes[i], truth.sizes_bytes[i] ? truth.sizes_bytes[i] : 1);
  }

  rf_fake_storage storage;
  rf_transport transport = rf_fake_storage_init(&storage, &workload, &truth);
  if (subject->traits & RF_DOWNLOAD_AWAITS_STATEMENT) {
    storage.pending_answers = rf_draw_rare(10, 2, "statement.pending");
  }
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
