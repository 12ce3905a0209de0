#include "supervisor/client/listen.h"

#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/console.h"

// A longer line is judged in pieces, so that an endless one cannot use up the memory.
enum { MAX_KEPT_LINE = 400, MAX_LINE = 16 << 20 };

rf_client_ear rf_hear_begin(const rf_client *client, const rf_server *server, rf_client_run *run) {
  const rf_content *truth = rf_server_content(server);
  if (rf_protocol_has(run->scene.protocol, RF_HAS_ROWS)) {
    run->ids = rf_ids_begin(rf_content_rows_before(truth, truth->chunk_count));
  }
  return (rf_client_ear){.client = client, .server = server, .run = run};
}

static bool is_next_byte(rf_client_ear *ear, uint8_t byte) {
  const rf_content *truth = rf_server_content(ear->server);
  for (; ear->chunk < truth->chunk_count; ear->chunk++, ear->offset_bytes = 0) {
    const rf_content_chunk *chunk = &truth->chunks[ear->chunk];
    if (ear->offset_bytes < chunk->size_bytes) return chunk->bytes[ear->offset_bytes++] == byte;
  }
  return false;
}

void rf_hear_output(rf_client_ear *ear, const char *bytes, size_t size) {
  rf_client_run *run = ear->run;
  if (run->ids.seen != NULL) {
    uint64_t lines = run->ids.lines;
    rf_ids_hear(&run->ids, bytes, size);
    bool has_progressed = run->ids.lines > lines && rf_ids_are_in_order(&run->ids);
    if (has_progressed) run->right_bytes = run->output_bytes + size;
  } else if (run->right_bytes == run->output_bytes) {
    for (size_t i = 0; i < size && is_next_byte(ear, (uint8_t)bytes[i]); i++) run->right_bytes++;
  }
  run->output_bytes += size;
}

static void keep_line(char *kept, const char *line) {
  while (strlen(kept) + MAX_KEPT_LINE + 2 > RF_CLIENT_ERRORS_SIZE) {
    const char *second = strchr(kept, '\n') + 1;
    memmove(kept, second, strlen(second) + 1);
  }
  snprintf(kept + strlen(kept), MAX_KEPT_LINE + 2, "%.*s\n", MAX_KEPT_LINE, line);
}

static void add_byte(rf_client_ear *ear, char byte) {
  ear->line = rf_grow(ear->line, ear->line_length, 1);
  ear->line[ear->line_length++] = byte;
}

// In a long line, the part that matched must be among what is shown.
static void keep_match(rf_client_run *run, const regex_t *pattern, const char *line) {
  regmatch_t match = {0};
  size_t end = regexec(pattern, line, 1, &match, 0) == 0 ? (size_t)match.rm_eo : 0;
  size_t skipped = end < sizeof run->match ? 0 : end - sizeof run->match / 2;
  snprintf(run->match, sizeof run->match, "%s%s", skipped > 0 ? "..." : "", line + skipped);
}

// Java's and Node's traces would crowd out the messages, so only the top frame of each is kept.
static bool is_worth_keeping(rf_client_ear *ear, const char *line) {
  size_t indent = strspn(line, " ");
  bool was_in_trace = ear->is_in_trace;
  ear->is_in_trace = indent > 0 && (strncmp(line + indent, "at ", 3) == 0 ||
                                    strncmp(line + indent, "... ", 4) == 0);
  return line[indent] != '\0' && !(ear->is_in_trace && was_in_trace);
}

static void take_line(rf_client_ear *ear) {
  rf_client_run *run = ear->run;
  add_byte(ear, '\0');
  char *line = ear->line;
  ear->line_length = 0;
  if (run->closed_s == 0 && strstr(line, "riffle: closed") != NULL) run->closed_s = rf_now_s();
  if (run->erred_s == 0 && strstr(line, "riffle: error") != NULL) run->erred_s = rf_now_s();
  bool matches = !run->matched && ear->client->settings.fail_on[0] != '\0' &&
                 regexec(&ear->client->fail_on, line, 0, NULL, 0) == 0;
  rf_server_redact(ear->server, line);
  if (matches) keep_match(run, &ear->client->fail_on, line);
  run->matched |= matches;
  if (is_worth_keeping(ear, line)) keep_line(run->errors, line);
}

void rf_hear_errors(rf_client_ear *ear, const char *bytes, size_t size) {
  for (const char *at = bytes; at < bytes + size; at++) {
    if (ear->line_length == MAX_LINE) take_line(ear);
    if (*at == '\n') {
      take_line(ear);
    } else if (*at != '\r') {
      // These lines reach a terminal and a case file, where control characters have a meaning.
      bool is_control = (unsigned char)*at < ' ' || *at == 0x7f;
      add_byte(ear, (char)(is_control ? ' ' : *at));
    }
  }
}

void rf_hear_end(rf_client_ear *ear) {
  if (ear->line_length > 0) take_line(ear);
  free(ear->line);
  rf_client_run *run = ear->run;
  if (run->ids.seen != NULL && rf_client_succeeded(run)) rf_ids_hear_end(&run->ids);
  rf_server_redact(ear->server, run->ids.first_foreign);
}
