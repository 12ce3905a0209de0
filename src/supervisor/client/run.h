// One run of the command against one scenario: what was seen, and what that amounts to.
#ifndef RIFFLE_SUPERVISOR_CLIENT_RUN_H
#define RIFFLE_SUPERVISOR_CLIENT_RUN_H

#include <regex.h>
#include <stdatomic.h>

#include "supervisor/client/ids.h"
#include "supervisor/client/scene.h"
#include "supervisor/console.h"

enum { RF_CLIENT_MAX_FINDINGS = 8, RF_CLIENT_ERRORS_SIZE = 4096 };

typedef struct {
  char *const *command;
  rf_client_settings settings;
  const rf_filter *filter;
  uint32_t jobs;  // commands at once; 0 to let rf_client_open choose

  uint32_t starts;  // how many of them may be computing their way to a first rest
  regex_t fail_on;  // compiled, if the settings have one
  rf_authority authority;
  bool confines;  // each run to a network of its own
} rf_client;

// Fills in all after `jobs`. Each has complained unless it gives RF_EXIT_CLEAN.
rf_exit rf_client_open(rf_client *client);
// The part of that which a server alone needs.
rf_exit rf_prepare_to_serve(rf_client_settings *settings, rf_authority *authority);
void rf_client_close(rf_client *client);

typedef enum {
  RF_CLIENT_CANCELLED,    // by riffle, before there was anything to judge
  RF_CLIENT_NOT_STARTED,  // `unjudged` says why
  RF_CLIENT_ENDED,        // by itself, with `wait_status`
  RF_CLIENT_HUNG,
  RF_CLIENT_RAN_AWAY,  // killed for endless requests
  RF_CLIENT_FLOODED,   // or for endless output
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
  double erred_s;   // when it first said that it would fetch again, or 0
  double ended_s;
  bool starved;  // riffle itself, and so its server, went without a CPU for a long while
  rf_exchange *exchanges;
  size_t exchange_count;
  rf_exchange *releases;  // those that were held back, with the time at which they went on
  size_t release_count;
  uint32_t fruitless_connections;

  size_t output_bytes;
  size_t right_bytes;  // how much of the output is a prefix of the truth
  rf_ids ids;          // if that is rows
  // The last lines of standard error, and the first that matched --fail-on, without secrets.
  char errors[RF_CLIENT_ERRORS_SIZE];
  bool matched;
  char match[RF_MESSAGE_SIZE / 2];

  char unjudged[RF_MESSAGE_SIZE];  // empty if it could be judged
  rf_client_finding findings[RF_CLIENT_MAX_FINDINGS];
  uint32_t finding_count;
  uint32_t passed_over;  // findings that the filter did not want
} rf_client_run;

typedef struct rf_client_reins rf_client_reins;
struct rf_client_reins {
  const atomic_bool *cancelled;  // any thread may set it; an interrupt cancels the run too
  double deadline_s;             // so does this, unless it is 0
  // Called when the command is first seen not to compute, and then set to NULL.
  void (*on_rest)(rf_client_reins *reins);
  void *context;
};

// Runs and judges it.
rf_client_run rf_run_client(const rf_client *client, const rf_scene *scene, rf_client_reins *reins);
void rf_client_run_free(rf_client_run *run);

// The most requests for one thing. A command that fetches again may start its retries over, and
// with no pages, one request renews the link of every chunk.
static inline uint32_t rf_attempt_limit(const rf_client *client, const rf_scene *scene,
                                        const rf_exchange *exchange) {
  enum { MOST_FETCHES = 5 };
  bool is_shared =
      exchange->route == RF_ENDPOINT_PAGE && !rf_protocol_has(scene->protocol, RF_HAS_PAGES);
  uint32_t sharers = is_shared && scene->plan.chunk_count > 1 ? scene->plan.chunk_count : 1;
  return client->settings.max_attempts * sharers * (scene->fetch_again ? MOST_FETCHES : 1);
}

static inline bool rf_client_succeeded(const rf_client_run *run) {
  return run->end == RF_CLIENT_ENDED && run->wait_status == 0;
}

void rf_judge_client(rf_client_run *run, const rf_client *client);

#endif
