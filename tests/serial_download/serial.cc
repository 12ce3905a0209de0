// A downloader as unlike ours as the table allows: C++, no states, no threads, one connection a
// request, a blocking open, and empty chunks skipped. It shows that the rules are not ours alone.
#include <pthread.h>
#include <riffle/check_download.h>
#include <riffle/test.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace {

bool has_flaw(const char *name) {
  const char *flaw = getenv("FLAW");
  return flaw && strcmp(flaw, name) == 0;
}

struct Serial {
  rf_transport transport;
  uint32_t attempts;
  pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER;
  uint64_t sizes[8] = {};
  uint32_t count = 0, next = 0;
  char link[32] = "";
  char body[1000] = "";
  size_t received = 0;
  bool failed = false, closed = false;

  static bool on_manifest(void *self, const uint64_t *sizes, uint32_t count) {
    static_cast<Serial *>(self)->count = count;
    memcpy(static_cast<Serial *>(self)->sizes, sizes, count * sizeof *sizes);
    return true;
  }

  static bool on_link(void *self, const rf_link *link) {
    auto *s = static_cast<Serial *>(self);
    if (link->chunk == s->next) snprintf(s->link, sizeof s->link, "%s", link->secret);
    return true;
  }

  static bool on_bytes(void *self, const void *bytes, size_t size) {
    auto *s = static_cast<Serial *>(self);
    if (s->received + size <= sizeof s->body) memcpy(s->body + s->received, bytes, size);
    s->received += size;
    return true;
  }

  rf_download_error attempt(rf_request_kind kind) {
    rf_request request = {kind, next, link, this, on_manifest, on_link, on_bytes, false};
    rf_reply reply = {};
    received = 0;
    void *connection = transport.connect(transport.context);
    transport.request(transport.context, connection, &request, &reply);
    transport.disconnect(transport.context, connection);
    bool flawed =
        kind == RF_REQUEST_CHUNK ? received != sizes[next] : kind == RF_REQUEST_LINKS && !link[0];
    if (reply.error.cause == RF_CAUSE_NONE && flawed) reply.error.cause = RF_CAUSE_CORRUPT;
    return reply.error;
  }

  bool retry(rf_request_kind kind, rf_download_error *error) {
    for (uint32_t n = 0; n < attempts || has_flaw("never-gives-up"); n++) {
      if (kind == RF_REQUEST_CHUNK && (n == 0 || !has_flaw("keeps-link"))) {
        link[0] = '\0';
        if (!retry(RF_REQUEST_LINKS, error)) return false;
      }
      *error = attempt(kind);
      if (error->cause == RF_CAUSE_NONE) return true;
      if (error->cause == RF_CAUSE_INTERRUPTED || n > 20) break;
    }
    return false;
  }

  rf_read read_locked(rf_chunk_data *chunk, rf_download_error *error) {
    if (failed) return RF_READ_FAILED;
    if (closed) return RF_READ_CLOSED;
    while (next < count && sizes[next] == 0) next++;
    if (next == count) return RF_READ_END;
    failed = !retry(RF_REQUEST_CHUNK, error);
    if (failed && has_flaw("names-link"))
      snprintf(error->message, sizeof error->message, "%s", link);
    if (failed) return RF_READ_ERROR;
    chunk->size_bytes = received < sizeof body ? received : sizeof body;
    chunk->bytes = malloc(sizeof body);
    if (chunk->bytes) memcpy(chunk->bytes, body, chunk->size_bytes);
    next++;
    return RF_READ_CHUNK;
  }
};

void *open_serial(const rf_transport *transport, const rf_download_options *options,
                  rf_download_error *error) {
  auto *s = new Serial{*transport, options->attempts};
  if (s->retry(RF_REQUEST_MANIFEST, error)) return s;
  delete s;
  return nullptr;
}

rf_read read_serial(void *self, rf_chunk_data *chunk, rf_download_error *error) {
  auto *s = static_cast<Serial *>(self);
  pthread_mutex_lock(&s->busy);
  rf_read read = s->read_locked(chunk, error);
  pthread_mutex_unlock(&s->busy);
  return read;
}

void close_serial(void *self) {
  auto *s = static_cast<Serial *>(self);
  if (!has_flaw("never-interrupts")) s->transport.interrupt(s->transport.context);
  pthread_mutex_lock(&s->busy);
  s->closed = true;
  pthread_mutex_unlock(&s->busy);
}

}  // namespace

void rf_test(void) {
  rf_download_subject subject = {};
  subject.open = open_serial;
  subject.read = read_serial;
  subject.close = close_serial;
  subject.destroy = [](void *self) { delete static_cast<Serial *>(self); };
  if (has_flaw("claims-backoff")) subject.traits = RF_DOWNLOAD_BACKS_OFF;
  if (has_flaw("claims-renewal")) subject.traits = RF_DOWNLOAD_RENEWS_EARLY;
  rf_check_download(&subject);
}
