#include "suite/chunk/adapters/http_site.h"

#include <dirent.h>
#include <errno.h>
#include <riffle/http.h>
#include <string.h>

#include "worker/harness/harness.h"

static int count_descriptors(void) {
  DIR *folder = opendir("/proc/self/fd");
  if (!folder) rf_give_up("cannot list this process's descriptors: %s", strerror(errno));
  int count = 0;
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

static void observe(void *context, const rf_exchange *exchange) {
  rf_http_site *site = context;
  rf_observe_begin();
  site->faults |= 1U << exchange->fault.kind;
  if (exchange->leaks_token) {
    rf_fail("credential-leaked", "A request to storage carried the API's token.");
  } else if (exchange->mistake) {
    rf_fail("assertion", "The server refused a request: %s.", exchange->mistake);
  }
  rf_observe_end();
}

void rf_http_site_open(rf_http_site *site, rf_server_options options, uint32_t stall_ms) {
  if (!rf_is_stress()) rf_give_up("real sockets cannot run under the scheduler: use riffle stress");
  *site = (rf_http_site){.descriptors_before = count_descriptors()};
  options.observe = observe;
  options.context = site;
  site->server = rf_server_start(&options);
  if (!site->server) rf_give_up("cannot start a server on loopback: %s", strerror(errno));

  const rf_content *content = rf_server_content(site->server);
  site->truth.chunk_count = content->chunk_count;
  for (uint32_t i = 0; i < content->chunk_count; i++) {
    site->truth.bytes[i] = content->chunks[i].bytes;
    site->truth.sizes_bytes[i] = (uint32_t)content->chunks[i].size_bytes;
    if (options.sizes == RF_SIZES_WIRE) {
      site->truth.packed_bytes[i] = (uint32_t)rf_server_declared_bytes(site->server, i);
    }
  }
  rf_http_options http = {.url = rf_server_url(site->server),
                          .token = rf_server_token(site->server),
                          .stall_ms = stall_ms};
  rf_download_error error;
  if (!rf_http_open(&site->transport, &http, &error)) rf_give_up("%s", error.message);
}

static void check_for_secrets(const rf_http_site *site, const rf_download_error *error) {
  rf_download_error redacted = *error;
  rf_server_redact(site->server, redacted.message);
  if (strcmp(redacted.message, error->message) != 0) {
    rf_fail("credential-leaked", "An error's message holds a secret: \"%s\".", redacted.message);
  }
}

// The watch takes the transport's word for each failure, so here the server is asked. A busy
// machine can cause the other kinds on its own.
static void check_cause(const rf_http_site *site, const rf_download_error *error) {
  uint32_t harmless = 1U << RF_FAULT_NONE | 1U << RF_FAULT_TRICKLE;
  bool needs_fault = error->cause == RF_CAUSE_STATUS || error->cause == RF_CAUSE_CORRUPT;
  if (error->cause == RF_CAUSE_REJECTED || (needs_fault && !(site->faults & ~harmless))) {
    rf_fail("needless-failure", "The stream failed with \"%s\", but the server gave it no cause.",
            error->message);
  }
}

void rf_http_site_close(rf_http_site *site, const rf_download_error *error) {
  check_for_secrets(site, error);
  rf_http_close(&site->transport);
  rf_server_stop(site->server);
  check_cause(site, error);
  int left = count_descriptors() - site->descriptors_before;
  if (left > 0) rf_fail("leak", "The run left %d descriptors open.", left);
}
