// The rules that can be judged from a command's output, exit status and requests.
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>

#include "base/memory.h"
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
  return exchange->attempt > rf_attempt_limit(t->client, &t->run->scene, exchange);
}

static bool is_after_close(const trial *t, const rf_exchange *exchange) {
  return t->run->scene.close_after > 0 && t->run->closed_s > 0 &&
         exchange->route == RF_ENDPOINT_CHUNK &&
         exchange->arrived_s > t->run->closed_s + close_grace_s;
}

static bool gives_result(const trial *t, const rf_exchange *exchange) {
  (void)t;
  bool is_answered = exchange->mistake == NULL || exchange->status == 416;  // an empty object
  return exchange->gives_result && is_answered && !rf_exchange_was_failed(exchange);
}

// An object's ranges are the client's own, so there it is those that overlap.
static bool ask_the_same(const rf_exchange *one, const rf_exchange *other) {
  if (one->to > 0 || other->to > 0) return one->from < other->to && other->from < one->to;
  return one->route == other->route && one->index == other->index;
}

// The command was told to come back in a day, and has not come back.
static bool is_being_obeyed(const trial *t, const rf_exchange *exchange) {
  const rf_exchange *end = t->run->exchanges + t->run->exchange_count;
  if (exchange->fault.retry_after != RF_RETRY_AFTER_A_DAY) return false;
  for (const rf_exchange *later = exchange + 1; later < end; later++) {
    if (ask_the_same(later, exchange)) return false;
  }
  return true;
}

// A client may ask again after these, but nothing says that it must. Only 429 and 503 promise that
// a call had no effect, and nothing is lost by giving up on a close.
static bool may_be_final(const trial *t, const rf_exchange *exchange) {
  (void)t;
  if (!rf_exchange_was_failed(exchange)) return false;
  bool may_have_acted = exchange->has_effect && exchange->status != 429 && exchange->status != 503;
  return exchange->fault.kind == RF_FAULT_GONE || rf_fault_is_damage(exchange->fault.kind) ||
         may_have_acted || exchange->route == RF_ENDPOINT_CLOSING;
}

// An answer that was held back for longer than the command would wait is a fault like any other.
static bool is_hit(const trial *t, const rf_exchange *exchange) {
  bool was_given_up = exchange->timing.turn > 0 || exchange->timing.delay_ms > 0;
  for (size_t i = 0; i < t->run->release_count; i++) {
    was_given_up &= !ask_the_same(&t->run->releases[i], exchange);
  }
  return was_given_up || rf_exchange_was_failed(exchange);
}

// A link that runs out early is one hit, however often the command tries it before it renews.
static uint32_t most_hits(const trial *t) {
  const rf_exchange *all = t->run->exchanges;
  const rf_exchange *end = all + t->run->exchange_count;
  uint32_t most = 0;
  for (uint32_t i = 0; i < t->plan->chunk_count; i++) {
    if (t->plan->chunks[i].link_life != RF_LINK_LONG) most = 1;
  }
  for (const rf_exchange *one = all; one < end; one++) {
    if (!is_hit(t, one)) continue;
    uint32_t hits =
        one->route == RF_ENDPOINT_CHUNK && t->plan->chunks[one->index].link_life != RF_LINK_LONG;
    for (const rf_exchange *other = all; other < end; other++) {
      hits += is_hit(t, other) && ask_the_same(one, other);
    }
    if (hits > most) most = hits;
  }
  return most;
}

static void judge_requests(const trial *t) {
  const rf_exchange *exchange = first_that(t, leaks_token);
  if (exchange != NULL) {
    find(t, "credential-leaked", false, "Storage was sent the token or an Authorization header.");
  }
  if ((exchange = first_that(t, is_past_budget)) != NULL) {
    find(t, "retry-unbounded", false, "The command made more than %u requests for \"%s\".",
         rf_attempt_limit(t->client, &t->run->scene, exchange), exchange->name);
  }
  if ((exchange = first_that(t, is_after_close)) != NULL) {
    find(t, "work-after-close", true,
         "The command asked for %s, %.2f s after it had closed its result.", exchange->name,
         exchange->arrived_s - t->run->closed_s);
  }
}

static void report_wrong_bytes(const trial *t) {
  size_t right_bytes = t->run->right_bytes;
  for (uint32_t i = 0; i < t->plan->chunk_count; i++) {
    if (right_bytes >= rf_plan_bytes_before(t->plan, i + 1)) continue;
    find(t, "data-wrong", false,
         "The output differs from the result at byte %" PRIu64 " of chunk %u.",
         right_bytes - rf_plan_bytes_before(t->plan, i), i);
    return;
  }
  find(t, "data-wrong", false, "The output goes on for %zu bytes past the result's end.",
       t->run->output_bytes - right_bytes);
}

static uint64_t bytes_due(const trial *t) {
  uint32_t close_after = t->run->scene.close_after;
  return rf_plan_bytes_before(t->plan, close_after > 0 ? close_after : t->plan->chunk_count);
}

static bool has_fetched_again(const trial *t) {
  return t->run->scene.fetch_again && t->run->erred_s > 0;
}

static void report_early_end(const trial *t, uint64_t given, uint64_t due, const char *unit,
                             const char *more) {
  bool after_error = has_fetched_again(t);
  find(t, after_error ? "error-lost" : "data-truncated", false,
       "%s exited 0 after %" PRIu64 " of %" PRIu64 " %s.%s%s",
       after_error ? "After an error, the command fetched again and" : "The command", given, due,
       unit, more[0] != '\0' ? " " : "", more);
}

// Each of these two says whether the output is sound.
static bool judge_bytes(const trial *t) {
  const rf_client_run *run = t->run;
  if (run->right_bytes < run->output_bytes && has_fetched_again(t) &&
      run->output_bytes < bytes_due(t)) {
    find(t, "error-lost", false,
         "After an error, the command fetched again and skipped what came after byte %zu.",
         run->right_bytes);
  } else if (run->right_bytes < run->output_bytes) {
    report_wrong_bytes(t);
  } else if (t->succeeded && run->output_bytes < bytes_due(t)) {
    report_early_end(t, run->output_bytes, bytes_due(t), "bytes", "");
  } else {
    return true;
  }
  return false;
}

static bool judge_ids(const trial *t) {
  const rf_ids *ids = &t->run->ids;
  uint64_t due = t->succeeded ? bytes_due(t) / RF_PLAN_ROW_BYTES : 0;
  RF_SCOPED char *faults = rf_ids_describe(ids, due, t->plan);
  if (rf_ids_are_in_order(ids) && t->run->end == RF_CLIENT_FLOODED) {
    find(t, "data-wrong", false, "After %" PRIu64 " rows, the output goes on and on with no id.",
         ids->reached);
  } else if (rf_ids_are_in_order(ids)) {
    if (ids->reached < due) report_early_end(t, ids->reached, due, "rows", faults);
  } else if (has_fetched_again(t) && rf_ids_lost(ids, 0).count > 0) {
    find(t, "error-lost", false, "After an error, the command fetched again and skipped rows. %s",
         faults);
  } else {
    find(t, "data-wrong", false, "%s", faults);
  }
  return faults[0] == '\0';
}

static void judge_output(const trial *t) {
  if (t->succeeded && t->plan->statement_fails) {
    find(t, "error-lost", false, "The command exited 0, though the statement failed.");
    return;
  }
  bool is_sound = t->run->ids.seen != NULL ? judge_ids(t) : judge_bytes(t);
  if (is_sound && t->succeeded && first_that(t, gives_result) == NULL) {
    find(t, "error-lost", false, "The command exited 0, though it never got the statement.");
  }
}

static bool may_back_off(const trial *t) {
  const double growth = 4;
  if (t->run->exchange_count < 2) return false;
  const rf_exchange *last = &t->run->exchanges[t->run->exchange_count - 1];
  return last->fault.kind != RF_FAULT_NONE && ask_the_same(last, last - 1) &&
         growth * (last->arrived_s - last[-1].arrived_s) > t->client->settings.timeout_ms / 1e3;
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
         obeys ? " If it caps Retry-After, set --timeout above the cap."
         : may_back_off(t)
             ? " Its retries had grown far apart: if this is one more pause, shorten its "
               "backoff or raise --timeout."
             : "");
  } else if (run->end != RF_CLIENT_ENDED || t->succeeded) {
    return;
  } else if (WIFSIGNALED(status)) {
    find(t, "crash", comes_from_outside(WTERMSIG(status)), "The command died of signal %d (%s).",
         WTERMSIG(status), strsignal(WTERMSIG(status)));
  } else if (most_hits(t) <= settings->retries && first_that(t, may_be_final) == NULL &&
             !t->plan->statement_fails) {
    find(t, "needless-failure", run->starved,
         "The command exited %d, though the most faults to hit one request was %u, and it "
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
  size_t length = strlen(run->unjudged);
  if (length > 0 && run->fruitless_connections > 0) {
    snprintf(run->unjudged + length, sizeof run->unjudged - length,
             "; a connection brought no request that riffle could read: %s",
             t->client->settings.tls ? "does the command use HTTPS, and trust RIFFLE_CA?"
                                     : "does the command need --tls?");
  }
  return length > 0;
}

// A script also exits 0 when the promise of its close never settles.
static void judge_silent_close(const trial *t) {
  rf_client_run *run = t->run;
  if (!t->succeeded || run->scene.close_after == 0 || run->closed_s > 0) return;
  if (run->finding_count + run->passed_over > 0) return;
  bool stopped_as_told =
      run->ids.seen != NULL
          ? run->ids.reached < run->ids.total
          : rf_protocol_has(run->scene.protocol, RF_HAS_RANGES) &&
                run->output_bytes < rf_plan_bytes_before(t->plan, t->plan->chunk_count);
  if (stopped_as_told && rf_scene_fault_count(&run->scene) + run->release_count > 0) {
    find(t, "data-truncated", false, "The command exited 0 in the middle of closing its result.");
  } else {
    RF_SET_TEXT(run->unjudged,
                "RIFFLE_CLOSE_AFTER was set, but the command never printed \"riffle: closed\"");
  }
}

void rf_judge_client(rf_client_run *run, const rf_client *client) {
  const trial t = {.run = run,
                   .client = client,
                   .plan = &run->scene.plan,
                   .succeeded = rf_client_succeeded(run)};
  if (is_unfit(&t)) return;
  judge_output(&t);
  judge_requests(&t);
  if (run->matched) find(&t, "assertion", false, "The command logged: %s", run->match);
  judge_ending(&t);
  judge_silent_close(&t);
}
