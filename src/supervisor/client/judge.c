// The rules that can be judged from a command's output, exit status and requests.
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>

#include "base/util.h"
#include "supervisor/client/run.h"

// A request that was on its way as the command closed its result is no fault.
static const double close_grace_s = 0.25;

typedef struct {
  rf_client_run *run;
  const rf_client *client;
  const rf_plan *plan;
  bool succeeded;
} trial;

__attribute__((format(printf, 4, 5))) static void find(const trial *t, const char *rule,
                                                       bool doubtful, const char *format, ...) {
  rf_client_run *run = t->run;
  if (!rf_filter_wants(t->client->filter, rule)) {
    run->passed_over++;
    return;
  }
  rf_client_finding *finding = &run->findings[run->finding_count++];
  *finding = (rf_client_finding){.rule = rule, .doubtful = doubtful};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(finding->message, sizeof finding->message, format, arguments);
  va_end(arguments);
}

static const rf_exchange *first_that(const trial *t,
                                     bool (*holds)(const trial *, const rf_exchange *)) {
  for (size_t i = 0; i < t->run->exchange_count; i++) {
    if (holds(t, &t->run->exchanges[i])) return &t->run->exchanges[i];
  }
  return NULL;
}

static bool leaks_token(const trial *t, const rf_exchange *exchange) {
  (void)t;
  return exchange->leaks_token;
}

static bool is_past_budget(const trial *t, const rf_exchange *exchange) {
  return exchange->attempt > t->client->settings.max_attempts;
}

static bool is_after_close(const trial *t, const rf_exchange *exchange) {
  return t->run->scene.close_after > 0 && t->run->closed_s > 0 &&
         exchange->route == RF_ENDPOINT_CHUNK &&
         exchange->arrived_s > t->run->closed_s + close_grace_s;
}

static bool is_planned_failure(const rf_exchange *exchange) {
  return exchange->fault.kind != RF_FAULT_NONE && exchange->fault.kind != RF_FAULT_TRICKLE &&
         !exchange->link_ran_out;
}

static bool gives_statement(const trial *t, const rf_exchange *exchange) {
  (void)t;
  return exchange->route == RF_ENDPOINT_STATEMENT && exchange->status == 200 &&
         !is_planned_failure(exchange);
}

// The command was told to come back in a day, and has not come back.
static bool is_being_obeyed(const trial *t, const rf_exchange *exchange) {
  const rf_exchange *end = t->run->exchanges + t->run->exchange_count;
  if (exchange->fault.retry_after != RF_RETRY_AFTER_A_DAY) return false;
  for (const rf_exchange *later = exchange + 1; later < end; later++) {
    if (later->route == exchange->route && later->index == exchange->index) return false;
  }
  return true;
}

// A client may ask again after these, but nothing says that it must.
static bool may_be_final(const trial *t, const rf_exchange *exchange) {
  (void)t;
  rf_fault_kind kind = exchange->fault.kind;
  return kind == RF_FAULT_GONE || kind == RF_FAULT_CORRUPT || kind == RF_FAULT_OVERSIZED ||
         kind == RF_FAULT_CUT_AT_FRAME;
}

// A link that runs out early is one hit, however often the command tries it before it renews.
static uint32_t most_hits(const trial *t) {
  uint32_t hits[RF_ENDPOINT_UNKNOWN + 1][RF_PLAN_MAX_CHUNKS] = {0};
  uint32_t most = 0;
  for (uint32_t i = 0; i < t->plan->chunk_count; i++) {
    if (t->plan->chunks[i].link_life != RF_LINK_LONG) most = hits[RF_ENDPOINT_CHUNK][i] = 1;
  }
  for (size_t i = 0; i < t->run->exchange_count; i++) {
    const rf_exchange *exchange = &t->run->exchanges[i];
    uint32_t *count = &hits[exchange->route][exchange->index];
    if (is_planned_failure(exchange) && ++*count > most) most = *count;
  }
  return most;
}

static void judge_requests(const trial *t) {
  char name[32];
  const rf_exchange *exchange = first_that(t, leaks_token);
  if (exchange != NULL) {
    find(t, "credential-leaked", false, "Storage was sent the token or an Authorization header.");
  }
  if ((exchange = first_that(t, is_past_budget)) != NULL) {
    rf_exchange_name(exchange, name, sizeof name);
    find(t, "retry-unbounded", false, "The command made more than %u requests for \"%s\".",
         t->client->settings.max_attempts, name);
  }
  if ((exchange = first_that(t, is_after_close)) != NULL) {
    find(t, "work-after-close", true,
         "The command asked for chunk %u, %.2f s after it had closed its result.", exchange->index,
         exchange->arrived_s - t->run->closed_s);
  }
}

static size_t bytes_before(const rf_plan *plan, uint32_t chunk) {
  size_t size_bytes = 0;
  for (uint32_t i = 0; i < chunk; i++) size_bytes += plan->chunks[i].size_bytes;
  return size_bytes;
}

static void report_wrong_output(const trial *t) {
  size_t right_bytes = t->run->right_bytes;
  for (uint32_t i = 0; i < t->plan->chunk_count; i++) {
    if (right_bytes >= bytes_before(t->plan, i + 1)) continue;
    find(t, "data-wrong", false, "The output differs from the result at byte %zu of chunk %u.",
         right_bytes - bytes_before(t->plan, i), i);
    return;
  }
  find(t, "data-wrong", false, "The output goes on for %zu bytes past the result's end.",
       t->run->output_bytes - right_bytes);
}

static void judge_output(const trial *t) {
  const rf_client_run *run = t->run;
  uint32_t close_after = run->scene.close_after;
  size_t due_bytes = bytes_before(t->plan, close_after > 0 ? close_after : t->plan->chunk_count);
  if (run->right_bytes < run->output_bytes) {
    report_wrong_output(t);
  } else if (t->succeeded && run->output_bytes < due_bytes) {
    find(t, "data-truncated", false, "The command exited 0 after %zu of %zu bytes.",
         run->output_bytes, due_bytes);
  } else if (t->succeeded && first_that(t, gives_statement) == NULL) {
    find(t, "error-lost", false, "The command exited 0, though it never got the statement.");
  }
}

// As when memory runs out, or a whole job is being stopped.
static bool comes_from_outside(int number) {
  return number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP;
}

static void judge_ending(const trial *t) {
  const rf_client_run *run = t->run;
  const rf_client_settings *settings = &t->client->settings;
  int status = run->wait_status;
  if (run->end == RF_CLIENT_HUNG) {
    bool obeys = first_that(t, is_being_obeyed) != NULL;
    if (obeys && settings->may_wait_a_day) return;
    find(t, "hang", run->starved, "The command made no request and wrote nothing for %g s.%s",
         settings->timeout_ms / 1e3,
         obeys ? " If it caps Retry-After, set --timeout above the cap." : "");
  } else if (run->end != RF_CLIENT_ENDED || t->succeeded) {
    return;
  } else if (WIFSIGNALED(status)) {
    find(t, "crash", comes_from_outside(WTERMSIG(status)), "The command died of signal %d (%s).",
         WTERMSIG(status), strsignal(WTERMSIG(status)));
  } else if (most_hits(t) <= settings->retries && first_that(t, may_be_final) == NULL) {
    find(t, "needless-failure", run->starved,
         "The command exited %d, though the most faults to hit one chunk or page was %u, and it "
         "must survive %u.",
         WEXITSTATUS(status), most_hits(t), settings->retries);
  }
}

// With no fault injected, a failure says only that the command is not set up for this.
static bool is_unfit(const trial *t) {
  rf_client_run *run = t->run;
  int status = run->wait_status;
  if (run->scene.draws.count > 0) return false;
  if (run->end == RF_CLIENT_ENDED && !t->succeeded) {
    snprintf(run->unjudged, sizeof run->unjudged, "the command %s %d with no fault injected",
             WIFSIGNALED(status) ? "died of signal" : "exited",
             WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
  } else if (run->exchange_count == 0) {
    snprintf(run->unjudged, sizeof run->unjudged, "the command made no request to RIFFLE_URL%s",
             run->end == RF_CLIENT_HUNG ? " before --timeout" : "");
  }
  return run->unjudged[0] != '\0';
}

void rf_judge_client(rf_client_run *run, const rf_client *client) {
  const trial t = {.run = run,
                   .client = client,
                   .plan = &run->scene.plan,
                   .succeeded = run->end == RF_CLIENT_ENDED && run->wait_status == 0};
  if (is_unfit(&t)) return;
  judge_output(&t);
  judge_requests(&t);
  if (run->matched) find(&t, "assertion", false, "The command logged: %s", run->match);
  judge_ending(&t);
  if (t.succeeded && run->scene.close_after > 0 && run->closed_s == 0 &&
      run->finding_count + run->passed_over == 0) {
    RF_SET_TEXT(run->unjudged,
                "RIFFLE_CLOSE_AFTER was set, but the command never printed \"riffle: closed\"");
  }
}
