// riffle-fetch against `curl --parallel` on the same chunks, and its memory as the result grows.
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "bench/bench.h"
#include "server/server.h"
#include "supervisor/console.h"
#include "supervisor/files.h"

enum { CHUNK_BYTES = 4000000, LARGE_CHUNKS = 500, SMALL_CHUNKS = 50, ROUNDS = 5 };

// Every chunk is the same block, so a large result costs the server no memory.
typedef struct {
  rf_content content;
  rf_server *server;
} site;

typedef struct {
  double seconds, peak_mb;  // NAN if the program failed
} cost;

static bool open_site(site *s, rf_content_chunk chunk, uint32_t count) {
  s->content = (rf_content){"CSV", rf_allocate(count, sizeof chunk), count};
  for (uint32_t i = 0; i < count; i++) s->content.chunks[i] = chunk;
  s->server = rf_server_start(
      &(rf_server_options){.plan = &(rf_plan){.links_per_page = count}, .content = &s->content});
  return s->server != NULL;
}

static void close_site(site *s) {
  if (s->server != NULL) rf_server_stop(s->server);
  free(s->content.chunks);
}

// Its output goes to /dev/null, and `variable`, which may be NULL, is its whole environment.
static cost measure(char *const *words, char *variable) {
  int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  double began_s = rf_now_s();
  double peak_kb = rf_bench_spawn(words, (char *[]){variable, NULL}, nowhere);
  close(nowhere);
  return (cost){isnan(peak_kb) ? NAN : rf_now_s() - began_s, peak_kb * 1024 / 1e6};
}

static cost measure_fetch(char *fetch, const site *s) {
  RF_SCOPED char *token = rf_format("RIFFLE_TOKEN=%s", rf_server_token(s->server));
  return measure((char *[]){fetch, "--quiet", (char *)rf_server_url(s->server), NULL}, token);
}

// curl is handed the links, so only riffle-fetch pays for the API.
static bool write_links(const site *s, const char *path) {
  json_auto_t *statement = rf_bench_ask(
      (char *[]){"curl", "-q", "-sf", "--noproxy", "*", "--oauth2-bearer",
                 (char *)rf_server_token(s->server), (char *)rf_server_url(s->server), NULL});
  const json_t *links = json_object_get(json_object_get(statement, "result"), "external_links");
  FILE *file = json_array_size(links) == s->content.chunk_count ? fopen(path, "w") : NULL;
  for (size_t i = 0; file != NULL && i < json_array_size(links); i++) {
    const json_t *url = json_object_get(json_array_get(links, i), "external_link");
    fprintf(file, "url = \"%s\"\n", json_string_value(url));
  }
  return file != NULL && fclose(file) == 0;
}

static void compare(rf_bench *bench, char *fetch, char *links, const site *large,
                    const site *small) {
  char *curl[] = {"curl",
                  "-q",
                  "--no-progress-meter",
                  "--fail",
                  "--fail-early",
                  "--parallel",
                  "--parallel-immediate",
                  "--parallel-max",
                  "16",
                  "--config",
                  links,
                  NULL};
  double ratios[ROUNDS], rates[ROUNDS], large_mb = 0, small_mb = 0;
  for (unsigned i = 0; i < ROUNDS; i++) {
    cost theirs = measure(curl, NULL);
    cost ours = measure_fetch(fetch, large);
    cost ours_small = measure_fetch(fetch, small);
    if (isnan(theirs.seconds + ours.seconds + ours_small.seconds)) {
      rf_bench_fail(bench, "%s failed", isnan(theirs.seconds) ? "curl" : "riffle-fetch");
      return;
    }
    ratios[i] = theirs.seconds / ours.seconds;
    rates[i] = large->content.chunk_count * ((double)CHUNK_BYTES / 1e6) / ours.seconds;
    large_mb = fmax(large_mb, ours.peak_mb);
    small_mb = fmax(small_mb, ours_small.peak_mb);
  }
  rf_bench_report(bench, (rf_figure){"fetch-rate", "riffle-fetch, 2 GB in chunks of 4 MB",
                                     rf_median(rates, ROUNDS), .unit = "MB/s"});
  rf_bench_report(bench, (rf_figure){"fetch-against-curl", "its throughput over curl --parallel's",
                                     rf_median(ratios, ROUNDS), "times", .at_least = 0.8});
  rf_bench_report(bench, (rf_figure){"fetch-memory", "its peak memory", large_mb, .unit = "MB"});
  rf_bench_report(bench, (rf_figure){"fetch-memory-growth", "that over its peak for 200 MB",
                                     large_mb / small_mb, "times", .at_most = 1.1});
}

static void serve_and_compare(rf_bench *bench, char *fetch) {
  RF_SCOPED uint8_t *block = rf_allocate(CHUNK_BYTES, 1);
  rf_content_chunk chunk = {.bytes = block, .size_bytes = CHUNK_BYTES};
  RF_SCOPED char *links = rf_format("%s/links.curl", bench->scratch);
  site large = {0}, small = {0};
  rf_plan_fill(0, chunk.bytes, CHUNK_BYTES);
  if (!open_site(&large, chunk, (uint32_t)rf_bench_scaled(bench, LARGE_CHUNKS)) ||
      !open_site(&small, chunk, (uint32_t)rf_bench_scaled(bench, SMALL_CHUNKS))) {
    rf_bench_fail(bench, "cannot start a server: %s", strerror(errno));
  } else if (!write_links(&large, links)) {
    rf_bench_fail(bench, "curl could not list the links");
  } else {
    compare(bench, fetch, links, &large, &small);
  }
  close_site(&small);
  close_site(&large);
}

static void run(rf_bench *bench) {
  RF_SCOPED char *fetch = rf_beside_riffle("bin/riffle-fetch");
  if (access(fetch, X_OK) != 0) {
    rf_bench_skip(bench, "riffle-fetch is not built");
  } else if (isnan(measure((char *[]){"curl", "--version", NULL}, NULL).seconds)) {
    rf_bench_skip(bench, "curl is not installed");
  } else {
    serve_and_compare(bench, fetch);
  }
}

const rf_section rf_fetch_section = {
    "fetch", "riffle-fetch on loopback, 16 downloads at once, uncompressed", run};
