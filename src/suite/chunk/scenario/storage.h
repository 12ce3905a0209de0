// A fake API and storage behind the transport interface, which show a plan's faults.
#ifndef RIFFLE_SUITE_CHUNK_SCENARIO_STORAGE_H
#define RIFFLE_SUITE_CHUNK_SCENARIO_STORAGE_H

#include "base/lock.h"
#include "suite/chunk/scenario/workload.h"

// Every link ends with this.
#define RF_FAKE_SIGNATURE "?sig"

// What has been done for one chunk.
typedef struct rf_stored_chunk {
  uint32_t attempts;
  uint32_t page_attempts;
  uint32_t links_given;
  uint32_t revoked_link;  // links count from 1
  uint64_t first_link_us;
  bool tried_in_time;  // an attempt began while its short link was good
} rf_stored_chunk;

// Which faults really struck.
typedef struct rf_storage_tally {
  uint32_t kinds[2];  // a bit for each kind of fault, on the API and on storage
  uint32_t statuses;  // a bit for each of the statuses that are counted
  uint32_t retry_afters;
  bool one_less_than_budget, exactly_budget, for_ever;
  bool expired_on_arrival, expired_in_queue, expired_in_backoff;
  bool several_links, slow_first_chunk;
} rf_storage_tally;

typedef struct rf_fake_storage {
  const rf_download_workload *workload;
  const rf_truth *truth;
  uint32_t pending_answers;  // that the statement has yet to give

  // Touched in observer sections, so that requests are not ordered by the fake.
  uint32_t connects;
  uint32_t manifest_attempts;
  rf_stored_chunk chunks[RF_PLAN_MAX_CHUNKS];
  rf_storage_tally tally;
  bool interrupted;

  // Only a request that has to wait takes this.
  rf_mutex lock;
  pthread_cond_t woken;
} rf_fake_storage;

rf_transport rf_fake_storage_init(rf_fake_storage *storage, const rf_download_workload *workload,
                                  const rf_truth *truth);
void rf_fake_storage_destroy(rf_fake_storage *storage);

// Notes that `fault` struck attempt number `attempt`, from 0, of `series`.
void rf_storage_tally_note(rf_storage_tally *tally, rf_fault fault, const rf_fault_series *series,
                           uint32_t attempt, uint32_t budget, bool on_storage);
void rf_storage_tally_report(const rf_storage_tally *tally);

#endif
