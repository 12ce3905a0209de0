#include "fetcher.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHUNKS = 64 };

struct fetcher {
  rf_transport transport;
  uint32_t attempts;
  pthread_mutex_t lock;
  rf_read state;  // RF_READ_CHUNK until it fails or is closed
  uint64_t sizes[MAX_CHUNKS];
  uint32_t count, next;
  char link[2048];
  char *body;
  size_t received;
};

static bool on_manifest(void *receiver, const uint64_t *sizes, uint32_t count) {
  fetcher *self = receiver;
  if (count > MAX_CHUNKS) return false;
  for (self->count = 0; self->count < count; self->count++) {
    self->sizes[self->count] = sizes[self->count];
  }
  return true;
}

static bool on_link(void *receiver, const rf_link *link) {
  fetcher *self = receiver;
  if (link->chunk == self->next) snprintf(self->link, sizeof self->link, "%s", link->secret);
  return true;
}

static bool on_bytes(void *receiver, const void *bytes, size_t size) {
  fetcher *self = receiver;
  if (self->received + size <= self->sizes[self->next]) {
    memcpy(self->body + self->received, bytes, size);
  }
  self->received += size;
  return true;
}

static rf_download_error attempt(fetcher *self, rf_request_kind kind) {
  const rf_transport *net = &self->transport;
  void *connection = net->connect(net->context);
  if (connection == NULL) return (rf_download_error){.cause = RF_CAUSE_RESOURCES};
  rf_request request = {.kind = kind,
                        .chunk = self->next,
                        .secret = self->link,
                        .receiver = self,
                        .manifest = on_manifest,
                        .link = on_link,
                        .bytes = on_bytes};
  rf_reply reply = {0};
  self->received = 0;
  if (kind == RF_REQUEST_LINKS) self->link[0] = '\0';
  net->request(net->context, connection, &request, &reply);
  net->disconnect(net->context, connection);
  bool corrupt = kind == RF_REQUEST_LINKS && self->link[0] == '\0';
  if (kind == RF_REQUEST_CHUNK) corrupt = self->received > self->sizes[self->next];
  if (corrupt && reply.error.cause == RF_CAUSE_NONE) reply.error.cause = RF_CAUSE_CORRUPT;
  return reply.error;
}

// Links expire, so each attempt at a chunk starts with a new one.
static bool retry(fetcher *self, rf_request_kind kind, rf_download_error *error) {
  for (uint32_t tried = 0; tried < self->attempts; tried++) {
    if (kind == RF_REQUEST_CHUNK && !retry(self, RF_REQUEST_LINKS, error)) return false;
    *error = attempt(self, kind);
    if (error->cause == RF_CAUSE_NONE || error->cause == RF_CAUSE_INTERRUPTED) break;
  }
  return error->cause == RF_CAUSE_NONE;
}

fetcher *fetcher_open(const rf_transport *transport, uint32_t attempts, rf_download_error *error) {
  *error = (rf_download_error){.cause = RF_CAUSE_RESOURCES};
  fetcher *self = malloc(sizeof *self);
  if (self == NULL) return NULL;
  *self = (fetcher){.transport = *transport, .attempts = attempts, .state = RF_READ_CHUNK};
  pthread_mutex_init(&self->lock, NULL);
  if (retry(self, RF_REQUEST_MANIFEST, error)) return self;
  fetcher_free(self);
  return NULL;
}

static rf_read read_locked(fetcher *self, rf_chunk_data *chunk, rf_download_error *error) {
  while (self->next < self->count && self->sizes[self->next] == 0) self->next++;
  if (self->next == self->count) return RF_READ_END;
  *error = (rf_download_error){.cause = RF_CAUSE_RESOURCES};
  self->body = malloc(self->sizes[self->next]);
  if (self->body == NULL || !retry(self, RF_REQUEST_CHUNK, error)) {
    free(self->body);
    self->state = RF_READ_FAILED;
    return RF_READ_ERROR;
  }
  *chunk = (rf_chunk_data){.bytes = self->body, .size_bytes = self->received};
  self->next++;
  return RF_READ_CHUNK;
}

rf_read fetcher_read(fetcher *self, rf_chunk_data *chunk, rf_download_error *error) {
  pthread_mutex_lock(&self->lock);
  rf_read read = self->state == RF_READ_CHUNK ? read_locked(self, chunk, error) : self->state;
  pthread_mutex_unlock(&self->lock);
  return read;
}

void fetcher_close(fetcher *self) {
  self->transport.interrupt(self->transport.context);
  pthread_mutex_lock(&self->lock);
  if (self->state == RF_READ_CHUNK) self->state = RF_READ_CLOSED;
  pthread_mutex_unlock(&self->lock);
}

void fetcher_free(fetcher *self) {
  pthread_mutex_destroy(&self->lock);
  free(self);
}
