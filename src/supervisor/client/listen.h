// Reading what the command prints.
#ifndef RIFFLE_SUPERVISOR_CLIENT_LISTEN_H
#define RIFFLE_SUPERVISOR_CLIENT_LISTEN_H

#include "supervisor/client/run.h"

typedef struct {
  const rf_client *client;
  const rf_server *server;
  rf_client_run *run;
  uint32_t chunk;  // where in the truth the next byte of output belongs
  size_t offset_bytes;
  char *line;  // of standard error, so far
  size_t line_length;
  bool is_in_trace;  // the last line was a frame of a stack
} rf_client_ear;

rf_client_ear rf_hear_begin(const rf_client *client, const rf_server *server, rf_client_run *run);
void rf_hear_output(rf_client_ear *ear, const char *bytes, size_t size);
void rf_hear_errors(rf_client_ear *ear, const char *bytes, size_t size);
// Once the run has its end: takes last lines that have no newline, and frees the ear's memory.
void rf_hear_end(rf_client_ear *ear);

#endif
