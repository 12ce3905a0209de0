// One run of the command against one scenario: what was seen, and what that amounts to.
#ifndef RIFFLE_SUPERVISOR_CLIENT_RUN_H
#define RIFFLE_SUPERVISOR_CLIENT_RUN_H

#include <regex.h>
#include <stdatomic.h>

#include "supervisor/client/scene.h"

enum { RF_CLIENT_MAX_FINDINGS = 8, RF_CLIENT_ERRORS_SIZE = 4096 };

typedef struct {
  char *const *command;
  rf_client_settings settings;
  regex_t fail_on;  // compiled, if the settings have one
  uint32_t jobs;
  const rf_filter *filter;
} rf_client;

typedef enum {
  RF_CLIENT_CANCELLED,    // by riffle, before there was anything to judge
  RF_CLIENT_NOT_STARTED,  // `unjudged` says why
  RF_CLIENT_ENDED,        // by itself, with `wait_status`
  RF_CLIENT_HUNG,
  RF_CLIENT_RAN_AWAY,  // killed for endless requests or output
} rf_client_end;

typedef struct {
  const char *rule;
  char message[RF_MESSAGE_SIZE];
  bool doubtful;  // a slow machine could explain it, so it counts only if it comes again
} rf_client_finding;

typedef struct {
  rf_scene scene;
  rf_client_end end;
  int wait_status;
  double started_s;
  double closed_s;  // when riffle read that the command had closed its result, or 0
  double ended_s;
  bool starved;  // riffle itself, and so its server, went without a CPU for a long while
  rf_exchange *exchanges;
  size_t exchange_count;

  size_t output_bytes;
  size_t right_bytes;  // how much of the output is a prefix of the truth
  // The last lines of standard error, and the first that matched --fail-on, without secrets.
  char errors[RF_CLIENT_ERRORS_SIZE];
  bool matched;
  char match[RF_MESSAGE_SIZE / 2];

  char unjudged[RF_MESSAGE_SIZE];  // empty if it could be judged
  rf_client_finding findings[RF_CLIENT_MAX_FINDINGS];
  uint32_t finding_count;
  uint32_t passed_over;  // findings that the filter did not want
} rf_client_run;

// Runs and judges it. Any thread may set `cancelled`; an interrupt cancels it too. The caller frees
// its exchanges.
rf_client_run rf_run_client(const rf_client *client, const rf_scene *scene,
                            const atomic_bool *cancelled);

void rf_judge_client(rf_client_run *run, const rf_client *client);

#endif
