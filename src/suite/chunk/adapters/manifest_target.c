// Any bytes, read as a statement and as a page of links: what gets through must be safe to use.
#include <stdlib.h>
#include <string.h>

#include "lib/chunk/http/manifest.h"
#include "worker/harness/harness.h"

typedef struct seen {
  uint32_t manifests, links;
} seen;

static bool on_manifest(void *receiver, const uint64_t *sizes_bytes, uint32_t chunk_count) {
  seen *s = receiver;
  rf_assert(s->manifests++ == 0 && s->links == 0);
  rf_assert(chunk_count <= RF_MAX_CHUNK_COUNT);
  for (uint32_t i = 0; i < chunk_count; i++) rf_assert(sizes_bytes[i] <= RF_MAX_CHUNK_BYTES);
  return true;
}

static bool on_link(void *receiver, const rf_link *link) {
  ((seen *)receiver)->links++;
  size_t length = strlen(link->secret);
  rf_assert(link->size_bytes <= RF_MAX_CHUNK_BYTES);
  rf_assert(length < RF_MAX_LINK_BYTES && link->secret[length - 1] == '\n');
  rf_assert(!strchr(link->secret, '\r') && !strstr(link->secret, "\n\n"));
  const char *after_url = strchr(strchr(link->secret, '\n') + 1, '\n');
  if (strcasestr(after_url, "\nAuthorization:")) {
    rf_fail("credential-leaked", "A link would send an Authorization header to storage.");
  }
  return true;
}

static seen read_as(rf_request_kind kind, rf_manifest *manifest, const char *json,
                    size_t size_bytes) {
  seen s = {0};
  rf_download_error error = {0};
  rf_request request = {.kind = kind, .receiver = &s, .manifest = on_manifest, .link = on_link};
  rf_api_reader reader = {
      .request = &request, .manifest = manifest, .now_ms = 1731078000000, .error = &error};
  bool read = rf_api_read(&reader, json, size_bytes);
  rf_assert(read == (error.cause == RF_CAUSE_NONE));
  rf_assert(read || (error.message[0] && !strstr(error.message, "://")));
  rf_assert(!read || s.manifests == (kind == RF_REQUEST_MANIFEST));
  return s;
}

void rf_test(void) {
  size_t size_bytes;
  const char *json = (const char *)rf_input(&size_bytes);
  rf_manifest manifest = {0};
  seen statement = read_as(RF_REQUEST_MANIFEST, &manifest, json, size_bytes);
  seen page = read_as(RF_REQUEST_LINKS, &manifest, json, size_bytes);
  free(manifest.chunks);
  rf_event("%u manifests, %u links", statement.manifests, statement.links + page.links);
}
