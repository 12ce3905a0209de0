// The story of databricks-jdbc 1367 on real sockets: chunk 1's body ends 127 bytes short, and the
// consumer closes during the backoff, or during the next attempt. Either would last a day, so a
// close that waited it out would be a hang.
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "suite/chunk/adapters/http_site.h"
#include "suite/chunk/rules/watch.h"
#include "worker/harness/harness.h"

enum { A_DAY_MS = 24 * 60 * 60 * 1000 };

typedef struct story {
  rf_watch watch;
  bool in_second_attempt;
  sem_t retrying;
} story;

static void await_retry(void *context) {
  story *s = context;
  rf_observe_begin();
  bool retrying = s->in_second_attempt ? s->watch.attempts.records[RF_REQUEST_CHUNK][1].begun == 2
                                       : s->watch.histories[1].state == RF_CHUNK_DOWNLOAD_RETRY;
  rf_observe_end();
  if (retrying) sem_post(&s->retrying);
}

static rf_read read_once(rf_watch *watch, rf_download *download) {
  rf_chunk_data data = {0};
  rf_download_error error = {0};
  rf_watch_read_begins(watch);
  rf_read read = rf_download_read(download, &data, &error);
  rf_watch_read_ends(watch, read, &data, &error);
  free(data.bytes);
  return read;
}

static void consume(story *s) {
  rf_download_error error;
  rf_download *download = rf_download_open(&s->watch.transport, &s->watch.options, &error);
  if (!download) rf_give_up("%s", error.message);
  rf_assert(read_once(&s->watch, download) == RF_READ_CHUNK);
  while (sem_wait(&s->retrying) != 0) continue;
  uint32_t ticket = rf_watch_close_begins(&s->watch);
  rf_download_close(download);
  rf_watch_close_ends(&s->watch, ticket);
  rf_assert(read_once(&s->watch, download) == RF_READ_CLOSED);
  rf_download_destroy(download);
}

static bool ignore_bytes(void *receiver, const void *bytes, size_t size_bytes) {
  (void)receiver, (void)bytes, (void)size_bytes;
  return true;
}

// What a storage request looks like from a transport that sends the API's headers everywhere.
static bool fetch_with_token(void *receiver, const rf_link *link) {
  rf_http_site *site = receiver;
  char secret[1024];
  snprintf(secret, sizeof secret, "%sAuthorization: Bearer %s\n", link->secret,
           rf_server_token(site->server));
  rf_request request = {.kind = RF_REQUEST_CHUNK, .secret = secret, .bytes = ignore_bytes};
  rf_transport *t = &site->transport;
  void *connection = t->connect(t->context);
  t->request(t->context, connection, &request, &(rf_reply){0});
  t->disconnect(t->context, connection);
  return false;
}

// Shows that the checks which need real sockets can fail.
static void misbehave(rf_http_site *site, const char *flaw) {
  if (strcmp(flaw, "descriptor") == 0) rf_assert(dup(STDERR_FILENO) >= 0);
  if (strcmp(flaw, "token") != 0) return;
  rf_request request = {.kind = RF_REQUEST_LINKS, .receiver = site, .link = fetch_with_token};
  rf_transport *t = &site->transport;
  void *connection = t->connect(t->context);
  t->request(t->context, connection, &request, &(rf_reply){0});
  t->disconnect(t->context, connection);
}

void rf_test(void) {
  story s = {.in_second_attempt = rf_draw(1, "closes-in-second-attempt")};
  rf_plan plan = {.chunk_count = 2,
                  .links_per_page = 2,
                  .chunks = {{.size_bytes = 200}, {.size_bytes = 54396}}};
  plan.chunks[1].storage =
      (rf_fault_series){.hits = 2, .first.kind = RF_FAULT_SHORT_BODY, .later.kind = RF_FAULT_STALL};
  rf_download_options options = {.threads = 2,
                                 .max_chunks = 2,
                                 .max_connections = 3,
                                 .attempts = 5,
                                 .max_backoff_ms = s.in_second_attempt ? 1 : A_DAY_MS};
  rf_http_site site;
  rf_http_site_open(&site, (rf_server_options){.plan = &plan, .stall_ms = A_DAY_MS}, A_DAY_MS);
  rf_watch_init(&s.watch, &site.transport, &options, 0, &site.truth);
  s.watch.after_step = await_retry;
  s.watch.after_step_context = &s;
  const char *flaw = getenv("FLAW");
  if (flaw) misbehave(&site, flaw);
  sem_init(&s.retrying, 0, 0);
  consume(&s);
  sem_destroy(&s.retrying);
  rf_http_site_close(&site, &(rf_download_error){0});

  rf_assert(site.faults >> RF_FAULT_SHORT_BODY & 1);
  rf_assert(s.watch.histories[1].state == RF_CHUNK_RELEASED);
  rf_reach("close during backoff", s.watch.scene.chunk_states >> RF_CHUNK_DOWNLOAD_RETRY & 1);
  rf_reach("close during the retry", s.watch.scene.requests >> RF_REQUEST_CHUNK & 1);
}
