// The transport's side of the watch. It judges replies against the truth for itself, and so never
// takes the subject's word for a failure.
#include "base/clock.h"
#include "suite/chunk/rules/watch.h"
#include "worker/harness/harness.h"

// One request on its way through.
typedef struct passage {
  rf_watch *watch;
  const rf_request *request;
  uint32_t chunk;
  uint32_t socket;
  uint64_t received_bytes;
  bool has_first_link;
  bool has_bad_link;
} passage;

static void really_disconnect(const rf_watch *w, void *connection) {
  if (connection) w->inner.disconnect(w->inner.context, connection);
}

static void *watched_connect(void *context) {
  rf_watch *w = context;
  void *connection = w->inner.connect(w->inner.context);
  rf_observe_begin();
  rf_watch_note_work(w, "opened a connection");
  uint32_t number = connection ? rf_sockets_open(&w->sockets, connection) : 0;
  if (number) rf_event_about("connection", number, "connection %u opens", number);
  w->delivery.starved |= number == 0;
  rf_observe_end();
  if (number == 0) really_disconnect(w, connection);
  return (void *)(uintptr_t)number;
}

static void watched_disconnect(void *context, void *handle) {
  rf_watch *w = context;
  uint32_t number = (uint32_t)(uintptr_t)handle;
  rf_observe_begin();
  rf_event_about("connection", number, "connection %u closes", number);
  rf_watch_note_work(w, "closed a connection");
  void *connection = rf_sockets_close(&w->sockets, number);
  rf_observe_end();
  really_disconnect(w, connection);
}

static bool pass_manifest(void *receiver, const uint64_t *sizes_bytes, uint32_t chunk_count) {
  const rf_request *request = ((passage *)receiver)->request;
  return request->manifest(request->receiver, sizes_bytes, chunk_count);
}

static bool pass_link(void *receiver, const rf_link *link) {
  passage *p = receiver;
  rf_observe_begin();
  const rf_truth *truth = p->watch->delivery.truth;
  bool known = link->chunk < truth->chunk_count;
  if (known) rf_attempts_link_given(&p->watch->attempts, link->chunk);
  p->has_bad_link |= !known || link->size_bytes != rf_truth_declared_bytes(truth, link->chunk);
  p->has_first_link |= link->chunk == p->chunk;
  rf_observe_end();
  bool taken = p->request->link(p->request->receiver, link);
  rf_observe_begin();
  if (known) rf_attempts_link_taken(&p->watch->attempts, link, rf_monotonic_us());
  rf_observe_end();
  return taken;
}

static bool pass_bytes(void *receiver, const void *bytes, size_t size_bytes) {
  passage *p = receiver;
  p->received_bytes += size_bytes;
  return p->request->bytes(p->request->receiver, bytes, size_bytes);
}

static bool was_corrupt(const passage *p, const rf_reply *reply) {
  bool whole = reply->error.cause == RF_CAUSE_NONE;
  if (p->request->kind != RF_REQUEST_CHUNK) {
    return p->has_bad_link || (whole && p->request->kind == RF_REQUEST_LINKS && !p->has_first_link);
  }
  uint32_t size_bytes = rf_truth_declared_bytes(p->watch->delivery.truth, p->chunk);
  return whole ? p->received_bytes != size_bytes : p->received_bytes > size_bytes;
}

static void announce_request(const passage *p) {
  if (p->request->kind == RF_REQUEST_MANIFEST) {
    rf_event("manifest requested on connection %u", p->socket);
  } else {
    rf_event_about("chunk", p->chunk, "%s %u requested on connection %u",
                   p->request->kind == RF_REQUEST_LINKS ? "page" : "chunk", p->chunk, p->socket);
  }
}

static void announce_reply(const passage *p, const rf_reply *reply, bool corrupt) {
  static const char *const phrases[] = {[RF_CAUSE_NONE] = "success",
                                        [RF_CAUSE_NETWORK] = "network error",
                                        [RF_CAUSE_TIMEOUT] = "timeout",
                                        [RF_CAUSE_CORRUPT] = "corrupt reply",
                                        [RF_CAUSE_REJECTED] = "rejected",
                                        [RF_CAUSE_RESOURCES] = "out of resources",
                                        [RF_CAUSE_INTERRUPTED] = "interrupted",
                                        [RF_CAUSE_PENDING] = "not finished"};
  if (reply->error.cause == RF_CAUSE_STATUS) {
    rf_event_about("connection", p->socket, "connection %u: status %d", p->socket,
                   reply->error.status);
  } else {
    rf_event_about("connection", p->socket, "connection %u: %s", p->socket,
                   phrases[corrupt ? RF_CAUSE_CORRUPT : reply->error.cause]);
  }
}

static void *begin_request(const passage *p) {
  rf_watch *w = p->watch;
  rf_request_kind kind = p->request->kind;
  announce_request(p);
  rf_watch_note_work(w, "made a request");
  if (kind != RF_REQUEST_MANIFEST && p->chunk >= w->delivery.truth->chunk_count) {
    rf_fail("assertion", "The download asked for chunk %u, which does not exist.", p->chunk);
    return NULL;
  }
  void *connection = rf_sockets_begin_request(&w->sockets, p->socket);
  if (!connection) return NULL;
  w->requests[kind]++;
  rf_attempts_begin(&w->attempts, kind, p->chunk, rf_monotonic_us());
  if (kind == RF_REQUEST_CHUNK && w->reports_attempts) {
    rf_history_expect_start(&w->histories[p->chunk], p->chunk,
                            w->attempts.records[kind][p->chunk].begun);
  }
  if (kind == RF_REQUEST_CHUNK) {
    rf_chunk_bounds_hold(&w->bounds, p->chunk, rf_delivery_next_chunk(&w->delivery) + w->reading);
  }
  return connection;
}

static void *end_request(const passage *p, const rf_reply *reply) {
  rf_watch *w = p->watch;
  bool corrupt = was_corrupt(p, reply);
  announce_reply(p, reply, corrupt);
  w->requests[p->request->kind]--;
  rf_attempts_end(&w->attempts, p->request->kind, p->chunk, reply, corrupt, rf_monotonic_us());
  rf_cause cause = reply->error.cause;
  bool sound = cause == RF_CAUSE_NONE || cause == RF_CAUSE_STATUS || cause == RF_CAUSE_PENDING;
  return rf_sockets_end_request(&w->sockets, p->socket, sound);
}

static void watched_request(void *context, void *handle, const rf_request *request,
                            rf_reply *reply) {
  rf_watch *w = context;
  passage p = {.watch = w, .request = request, .socket = (uint32_t)(uintptr_t)handle};
  p.chunk = request->kind == RF_REQUEST_MANIFEST ? 0 : request->chunk;
  rf_request passed = {.kind = request->kind,
                       .chunk = p.chunk,
                       .secret = request->secret,
                       .receiver = &p,
                       .manifest = pass_manifest,
                       .link = pass_link,
                       .bytes = pass_bytes,
                       .takes_packed = request->takes_packed};
  rf_observe_begin();
  void *connection = begin_request(&p);
  rf_observe_end();
  if (!connection) {
    reply->error = (rf_download_error){RF_CAUSE_NETWORK, 0, "the request broke a rule"};
    return;
  }
  rf_watch_step(w);
  w->inner.request(w->inner.context, connection, &passed, reply);
  rf_observe_begin();
  void *doomed = end_request(&p, reply);
  rf_observe_end();
  really_disconnect(w, doomed);
  rf_watch_step(w);
}

static void watched_interrupt(void *context) {
  rf_watch *w = context;
  w->inner.interrupt(w->inner.context);
}

static bool watched_unpack(void *context, uint32_t chunk, const void *packed, size_t packed_bytes,
                           void *decoded, size_t decoded_bytes, rf_download_error *error) {
  rf_watch *w = context;
  if (chunk >= w->delivery.truth->chunk_count) rf_give_up("there is no chunk %u to unpack", chunk);
  rf_observe_begin();
  rf_event_about("chunk", chunk, "chunk %u is unpacked", chunk);
  rf_watch_note_work(w, "unpacked a chunk");
  rf_chunk_bounds_unpack(&w->bounds, chunk, rf_delivery_next_chunk(&w->delivery) + w->reading);
  rf_observe_end();
  return w->inner.unpack(w->inner.context, chunk, packed, packed_bytes, decoded, decoded_bytes,
                         error);
}

// A chunk that fails here makes its attempt a corrupt one after all.
static bool watched_verify(void *context, uint32_t chunk, const void *bytes, size_t size_bytes,
                           rf_download_error *error) {
  rf_watch *w = context;
  if (chunk >= w->delivery.truth->chunk_count) rf_give_up("there is no chunk %u to verify", chunk);
  if (!w->inner.verify || w->inner.verify(w->inner.context, chunk, bytes, size_bytes, error)) {
    return true;
  }
  rf_observe_begin();
  rf_event_about("chunk", chunk, "chunk %u is not whole", chunk);
  rf_attempts_end(&w->attempts, RF_REQUEST_CHUNK, chunk, &(rf_reply){0}, true, rf_monotonic_us());
  rf_observe_end();
  return false;
}

rf_transport rf_watch_transport(rf_watch *w) {
  return (rf_transport){.context = w,
                        .connect = watched_connect,
                        .disconnect = watched_disconnect,
                        .request = watched_request,
                        .interrupt = watched_interrupt,
                        .unpack = watched_unpack,
                        .verify = watched_verify};
}
