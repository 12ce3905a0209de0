#include "supervisor/client/show.h"

#include <string.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/util.h"

enum { MAX_REPEATS = 100, MAX_SHOWN_LINES = 60, SHOWN_ERROR_LINES = 12 };

rf_client_failure rf_client_failure_of(const rf_repeats *repeats, const char *rule,
                                       const rf_visit *sighting) {
  const rf_visit *example = rf_repeats_example(repeats, rule);
  return (rf_client_failure){.visit = example != NULL ? example : sighting,
                             .rule = rule,
                             .failures = rf_repeats_failures(repeats, rule),
                             .repeats = repeats->count};
}

static void log_at(rf_case *log, const rf_visit *visit, double at_s, const char *text) {
  char *line = rf_format("%.3f s  %s", at_s > visit->started_s ? at_s - visit->started_s : 0, text);
  rf_case_add_seen(log, line);
  free(line);
}

static void log_ending(rf_case *log, const rf_visit *visit) {
  int status = visit->wait_status;
  char *how = visit->end != RF_VISIT_ENDED ? rf_format("riffle ends the command")
              : WIFSIGNALED(status) ? rf_format("the command dies of signal %d", WTERMSIG(status))
                                    : rf_format("the command exits %d", WEXITSTATUS(status));
  char *text = rf_format("%s, with %zu bytes written", how, visit->output_bytes);
  log_at(log, visit, visit->ended_s, text);
  free(text);
  free(how);
}

static void log_requests(rf_case *log, const rf_visit *visit) {
  bool close_due = visit->closed_s > 0;
  for (size_t i = 0; i <= visit->exchange_count; i++) {
    bool is_past_last = i == visit->exchange_count;
    if (close_due && (is_past_last || visit->exchanges[i].arrived_s > visit->closed_s)) {
      log_at(log, visit, visit->closed_s, "the command has closed its result");
      close_due = false;
    }
    if (is_past_last) break;
    char text[RF_MESSAGE_SIZE];
    rf_exchange_describe(&visit->exchanges[i], text, sizeof text);
    log_at(log, visit, visit->exchanges[i].arrived_s, text);
  }
  log_ending(log, visit);
}

// The rarer the failure, the more often a replay tries.
static uint32_t repeats_for(const rf_client_failure *failure) {
  const uint32_t usual = ((rf_client_settings)RF_CLIENT_DEFAULTS).repeats;
  if (failure->failures == failure->repeats) return usual;
  uint32_t repeats = failure->failures > 0 ? 2 * usual * failure->repeats / failure->failures : 0;
  return repeats > 0 && repeats < MAX_REPEATS ? repeats : MAX_REPEATS;
}

rf_case rf_client_case(const rf_client *client, const rf_client_failure *failure) {
  const rf_scene_draws *draws = &failure->visit->scene.draws;
  rf_case made = {.target = RF_CLIENT_TARGET, .draw_count = draws->count};
  made.draws = rf_duplicate(draws->items, draws->count, sizeof *made.draws);
  const rf_visit_finding *finding = rf_visit_find(failure->visit, failure->rule);
  RF_SET_TEXT(made.rule, finding->rule);
  RF_SET_TEXT(made.message, finding->message);
  rf_client_settings settings = client->settings;
  settings.repeats = repeats_for(failure);
  rf_client_settings_write(&settings, &made);
  log_requests(&made, failure->visit);
  return made;
}

static json_t *show_log(const rf_visit *visit, FILE *to) {
  rf_case log = {0};
  log_requests(&log, visit);
  json_t *lines = json_array();
  for (uint32_t i = 0; i < log.seen_count; i++) {
    json_array_append_new(lines, rf_json_text(log.seen[i].text));
    uint32_t left = log.seen_count - i;
    if (i < MAX_SHOWN_LINES / 2 || left <= MAX_SHOWN_LINES / 2) {
      fprintf(to, "    %s\n", log.seen[i].text);
    } else if (i == MAX_SHOWN_LINES / 2) {
      fprintf(to, "    ... %u more ...\n", log.seen_count - MAX_SHOWN_LINES);
    }
  }
  rf_case_free(&log);
  return lines;
}

static void show_errors(const char *errors, uint64_t max_lines, FILE *to) {
  uint64_t left = rf_count_lines((const uint8_t *)errors, strlen(errors));
  if (left > 0) fprintf(to, "\n  its standard error%s:\n", left > max_lines ? " ends" : "");
  for (const char *line = errors; left > 0; left--) {
    int length = (int)strcspn(line, "\n");
    if (left <= max_lines) fprintf(to, "    %.*s\n", length, line);
    line += length + 1;
  }
}

static void append_word(char **line, const char *word) {
  char *quoted = rf_shell_quote(word);
  char *longer = *line != NULL ? rf_format("%s %s", *line, quoted) : rf_format("%s", quoted);
  free(quoted);
  free(*line);
  *line = longer;
}

static char *command_to_replay(const rf_client *client, const char *path) {
  const char *const words[] = {rf_program(), "replay", path, "--"};
  char *line = NULL;
  for (size_t i = 0; i < RF_COUNT(words); i++) append_word(&line, words[i]);
  for (char *const *word = client->command; *word != NULL; word++) append_word(&line, *word);
  return line;
}

void rf_client_show_failure(const rf_client *client, const rf_client_failure *failure,
                            rf_reported *reported, const char *origin) {
  char scene[96];
  rf_scene_describe(&failure->visit->scene, scene, sizeof scene);
  rf_say("%sFAIL%s " RF_CLIENT_TARGET ": %s (%s; failed %u of %u)\n  %s\n\n  %s:\n",
         rf_paint(RF_RED), rf_paint(RF_PLAIN), reported->rule, origin, failure->failures,
         failure->repeats, reported->message, scene);
  rf_json_set(&reported->more, "requests", show_log(failure->visit, rf_text()));
  rf_json_set(&reported->more, "failed", json_integer(failure->failures));
  rf_json_set(&reported->more, "repeats", json_integer(failure->repeats));
  show_errors(failure->visit->errors, SHOWN_ERROR_LINES, rf_text());
  if (reported->case_path == NULL) return;
  reported->replay = command_to_replay(client, reported->case_path);
  rf_say("\n  replay: %s\n\n", reported->replay);
}

void rf_client_show_unjudged(const rf_visit *visit, rf_result *result) {
  RF_SET_TEXT(result->unjudged, visit->unjudged);
  rf_complain("could not judge: %s", visit->unjudged);
  if (visit->exchange_count > 0) json_decref(show_log(visit, stderr));
  show_errors(visit->errors, UINT64_MAX, stderr);
}
