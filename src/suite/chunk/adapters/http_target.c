// The downloader and its HTTP transport against the fault-injecting server, on real threads.
#include "suite/chunk/adapters/downloader.h"
#include "suite/chunk/adapters/http_site.h"
#include "suite/chunk/scenario/workload.h"
#include "worker/harness/harness.h"

void rf_test(void) {
  // The server shares this process's allocator and threads, so those do not fail here.
  rf_download_subject subject = rf_downloader_subject;
  subject.traits &= ~(uint32_t)RF_DOWNLOAD_SURVIVES_EXHAUSTION;

  rf_download_workload workload;
  uint32_t size_scale = rf_draw_rare(4, 1, "large-chunks") ? 400 : 1;
  rf_download_workload_draw(&workload, subject.traits, size_scale, true);
  uint32_t stall_ms = RF_STALL_TICKS * workload.tick_ms;
  bool impatient = rf_draw_rare(4, 1, "times-out-on-a-stall");
  rf_server_options server = {.plan = &workload.plan,
                              .stall_ms = impatient ? 10 * stall_ms : stall_ms,
                              .trickle_ms = stall_ms,
                              .short_link_ms = RF_SHORT_LINK_TICKS * workload.tick_ms,
                              .link_headers = rf_draw(1, "link-headers")};
  if (workload.plan.lz4) server.sizes = (rf_sizes)rf_draw(RF_SIZES_WIRE, "wire-sizes");

  rf_http_site site;
  rf_http_site_open(&site, server, impatient ? 2 * stall_ms : 0);
  rf_download_error error =
      rf_download_workload_run(&workload, &subject, &site.transport, &site.truth);
  rf_http_site_close(&site, &error);

  for (rf_fault_kind kind = RF_FAULT_THROTTLED; kind < RF_FAULT_KINDS; kind++) {
    rf_reach(rf_fault_name(kind), site.faults >> kind & 1);
  }
  rf_reach("several LZ4 frames", workload.plan.chunks[0].frames > 1);
  rf_reach("wire sizes in links", server.sizes == RF_SIZES_WIRE_IN_LINKS);
  rf_reach("wire sizes throughout", server.sizes == RF_SIZES_WIRE);
  rf_reach("result times out", error.cause == RF_CAUSE_TIMEOUT);
}
