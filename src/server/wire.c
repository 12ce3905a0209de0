// Putting an answer on the socket, with the faults that happen there.
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "server/state.h"

enum { BLOCK_BYTES = 64 * 1024, TRICKLE_PIECES = 8 };

// A body that libmicrohttpd asks for piece by piece.
typedef struct {
  rf_call call;
  rf_body body;
  size_t sent_bytes;  // where the fault strikes
  size_t held_at;     // where it keeps its timing, or SIZE_MAX
} faulty_body;

// libmicrohttpd would send a FIN before it closes, so the socket is closed under it, and it is left
// a spare one under the same number.
static void reset(const rf_call *call) {
  const struct linger abort_on_close = {.l_onoff = 1, .l_linger = 0};
  setsockopt(call->socket, SOL_SOCKET, SO_LINGER, &abort_on_close, sizeof abort_on_close);
  dup3(call->server->spare_socket, call->socket, O_CLOEXEC);
}

static ssize_t read_faulty(void *context, uint64_t position, char *buffer, size_t room_bytes) {
  faulty_body *faulty = context;
  const rf_server_options *options = &faulty->call.server->options;
  rf_fault_kind kind = faulty->call.exchange.fault.kind;
  if (position >= faulty->held_at) {
    faulty->held_at = SIZE_MAX;
    rf_call_keep_timing(&faulty->call);
  }
  if (position >= faulty->sent_bytes) {
    if (kind == RF_FAULT_STALL) rf_call_pause(&faulty->call, options->stall_ms);
    if (kind != RF_FAULT_SHORT_BODY) reset(&faulty->call);
    return MHD_CONTENT_READER_END_WITH_ERROR;
  }
  size_t size_bytes = MIN(room_bytes, MIN(faulty->sent_bytes, faulty->held_at) - position);
  if (kind == RF_FAULT_TRICKLE) {
    size_t piece_bytes = faulty->sent_bytes / TRICKLE_PIECES + 1;
    size_t into_piece = position % piece_bytes;
    if (into_piece == 0) rf_call_pause(&faulty->call, options->trickle_ms / TRICKLE_PIECES);
    size_bytes = MIN(size_bytes, piece_bytes - into_piece);
  }
  memcpy(buffer, faulty->body.bytes + position, size_bytes);
  return (ssize_t)size_bytes;
}

static void free_faulty(void *context) {
  faulty_body *faulty = context;
  rf_body_free(faulty->body);
  free(faulty);
}

static size_t bytes_to_withhold(rf_fault_kind kind, size_t size_bytes) {
  if (kind == RF_FAULT_SHORT_BODY) return MIN(MAX(size_bytes, 1), RF_SHORT_BY_BYTES);
  return kind == RF_FAULT_RESET_IN_BODY || kind == RF_FAULT_STALL ? size_bytes / 2 + 1 : 0;
}

static struct MHD_Response *faulty_response(const rf_call *call, rf_body body, bool waits) {
  faulty_body *faulty = malloc(sizeof *faulty);
  if (faulty == NULL) return NULL;
  size_t withheld_bytes = bytes_to_withhold(call->exchange.fault.kind, body.size_bytes);
  // An empty body has nothing to withhold, so it is declared longer than it is.
  size_t declared_bytes = MAX(body.size_bytes, withheld_bytes);
  size_t sent_bytes = declared_bytes - withheld_bytes;
  size_t held_at = waits ? MIN(body.size_bytes / 2, sent_bytes) : SIZE_MAX;
  *faulty = (faulty_body){*call, body, sent_bytes, held_at};
  struct MHD_Response *response = MHD_create_response_from_callback(
      declared_bytes, BLOCK_BYTES, read_faulty, faulty, free_faulty);
  if (response == NULL) free(faulty);
  return response;
}

// The response takes the body, unless it is NULL.
static struct MHD_Response *make_response(const rf_call *call, rf_body body) {
  const rf_exchange *exchange = &call->exchange;
  rf_fault_kind kind = exchange->fault.kind;
  bool waits_in_body = exchange->timing.in_body && exchange->status != 0 && body.size_bytes > 0;
  if (!waits_in_body) rf_call_keep_timing(call);
  if (exchange->status == 0) {
    if (kind != RF_FAULT_REFUSED) reset(call);
    return NULL;
  }
  if (waits_in_body || kind == RF_FAULT_TRICKLE || bytes_to_withhold(kind, body.size_bytes) > 0) {
    return faulty_response(call, body, waits_in_body);
  }
  return MHD_create_response_from_buffer(
      body.size_bytes, body.bytes, body.owned ? MHD_RESPMEM_MUST_FREE : MHD_RESPMEM_PERSISTENT);
}

static void add_retry_after(struct MHD_Response *response, rf_retry_after form) {
  if (form == RF_RETRY_AFTER_ABSENT) return;
  time_t soon = time(NULL) + 1;
  struct tm parts;
  char date[40];
  strftime(date, sizeof date, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&soon, &parts));
  const char *const values[] = {[RF_RETRY_AFTER_SECONDS] = "1",
                                [RF_RETRY_AFTER_DATE] = date,
                                [RF_RETRY_AFTER_NONSENSE] = "soon",
                                [RF_RETRY_AFTER_A_DAY] = "86400"};
  MHD_add_response_header(response, "Retry-After", values[form]);
}

bool rf_call_send(rf_call *call, rf_body body, const char *content_type) {
  struct MHD_Response *response = body.bytes != NULL ? make_response(call, body) : NULL;
  if (response == NULL) {
    rf_body_free(body);
    return false;
  }
  MHD_add_response_header(response, "Content-Type", content_type);
  for (size_t i = 0; i < RF_MAX_REPLY_HEADERS && call->headers[i].name != NULL; i++) {
    MHD_add_response_header(response, call->headers[i].name, call->headers[i].value);
  }
  add_retry_after(response, call->exchange.fault.retry_after);
  enum MHD_Result queued =
      MHD_queue_response(call->connection, (unsigned)call->exchange.status, response);
  MHD_destroy_response(response);
  return queued == MHD_YES;
}
