// `riffle client`: one scenario after another, and what becomes of a finding.
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/client/client.h"
#include "supervisor/client/coverage.h"
#include "supervisor/client/open.h"
#include "supervisor/client/show.h"
#include "supervisor/client/shrink.h"
#include "supervisor/files.h"
#include "supervisor/search/case_file.h"

enum { DEFAULT_RUNS = 100, REPEATS_WHEN_RARE = 20 };

typedef struct {
  rf_client client;
  const rf_options *options;
  rf_result *result;
  double started_s;  // moved on by the time that findings take
  uint64_t last_run;
  uint64_t handed_out;
  uint64_t *cut_short;  // runs that a finding interrupted, to be made again
  uint32_t cut_short_count;
  rf_visit *news;  // the visit that paused the search
  uint64_t news_run;
  uint64_t dismissed;
} search;

static bool next_run(void *context, rf_scene *scene, uint64_t *run) {
  search *s = context;
  double time_s = s->options->time_s;
  if (time_s >= 0 && s->handed_out > 0 && rf_now_s() - s->started_s >= time_s) return false;
  if (s->cut_short_count == 0 && s->handed_out == s->last_run) return false;
  *run = s->cut_short_count > 0 ? s->cut_short[--s->cut_short_count] : ++s->handed_out;
  *scene = rf_scene_for_run(*run, s->options->seed, &s->client.settings);
  return true;
}

// Returns whether it holds anything new.
static bool count_visit(search *s, const rf_visit *visit) {
  if (visit->unjudged[0] != '\0') return true;
  s->result->runs++;
  s->result->passed_over += visit->passed_over;
  rf_coverage_add(s->result, visit, &s->client.settings);
  rf_progress(RF_CLIENT_TARGET ": %" PRIu64 " runs", s->result->runs);
  bool is_new = false;
  for (uint32_t i = 0; i < visit->finding_count; i++) {
    rf_reported *known = rf_result_find(s->result, visit->findings[i].rule, NULL);
    if (known != NULL) known->hits++;
    is_new |= known == NULL;
  }
  return is_new;
}

static bool take_run(void *context, rf_visit *visit, uint64_t run) {
  search *s = context;
  if (visit->end == RF_VISIT_CANCELLED || s->news != NULL) {
    s->cut_short[s->cut_short_count++] = run;
  } else if (count_visit(s, visit)) {
    s->news = visit;
    s->news_run = run;
    return false;
  }
  rf_visit_free(visit);
  return s->news == NULL;
}

static void report(search *s, const rf_client_failure *failure, bool shrunk, double found_s) {
  rf_case found = rf_client_case(&s->client, failure);
  rf_reported *reported = rf_result_add(s->result, &found, s->news_run, found_s);
  reported->case_path = rf_save_case(&found, s->options->out);
  char before[96] = "";
  if (shrunk) rf_scene_describe(&s->news->scene, before, sizeof before);
  char *origin =
      rf_format("run %" PRIu64 "%s%s", s->news_run, shrunk ? ", shrunk from " : "", before);
  rf_client_show_failure(&s->client, failure, reported, origin);
  free(origin);
  rf_case_free(&found);
}

static void leave_unjudged(search *s, const char *why) {
  if (s->result->unjudged[0] != '\0') return;
  RF_SET_TEXT(s->result->unjudged, why);
  rf_complain("could not judge: %s", why);
}

static void settle(search *s, const rf_visit_finding *finding, double found_s) {
  const char *rule = finding->rule;
  rf_say("run %" PRIu64 " broke %s; repeating and shrinking it\n", s->news_run, rule);
  rf_repeats repeats = {0};
  rf_repeat(&s->client, &s->news->scene, s->client.settings.repeats, &repeats);
  if (rf_repeats_failures(&repeats, rule) == 0) {
    rf_repeat(&s->client, &s->news->scene, REPEATS_WHEN_RARE, &repeats);
  }
  bool came_again = rf_repeats_failures(&repeats, rule) > 0;
  if (!came_again && finding->doubtful && rf_interrupted()) {
    leave_unjudged(s, "it was interrupted before a doubtful finding could be repeated");
  } else if (!came_again && finding->doubtful) {
    rf_say("note: it did not in %u repeats, and a busy machine could explain it: dismissed\n",
           repeats.count);
    s->dismissed++;
  } else {
    bool shrunk = came_again && rf_shrink_scene(&s->client, rule, -1, &repeats);
    rf_client_failure failure = rf_client_failure_of(&repeats, rule, s->news);
    report(s, &failure, shrunk, found_s);
  }
  rf_repeats_free(&repeats);
}

static bool is_over(const search *s) {
  return s->result->unjudged[0] != '\0' ||
         (s->result->finding_count > 0 && !s->options->keep_going);
}

static void take_news(search *s) {
  double paused_s = rf_now_s();
  if (s->news->unjudged[0] != '\0') rf_client_show_unjudged(s->news, s->result);
  for (uint32_t i = 0; i < s->news->finding_count && !is_over(s); i++) {
    const rf_visit_finding *finding = &s->news->findings[i];
    if (!rf_result_knows(s->result, finding->rule, NULL))
      settle(s, finding, paused_s - s->started_s);
  }
  rf_visit_free(s->news);
  s->news = NULL;
  s->started_s += rf_now_s() - paused_s;
}

static void run_up_to(search *s, uint64_t last_run) {
  s->last_run = last_run;
  while (!is_over(s)) {
    rf_crew_run(&s->client, &(rf_crew_orders){s, next_run, take_run});
    if (s->news == NULL) return;
    take_news(s);
  }
}

// The first run has no fault and goes alone, so a command that cannot work is told so once.
static void run_all(search *s) {
  const rf_options *options = s->options;
  bool unlimited = options->runs == RF_NO_RUN_LIMIT && options->time_s < 0;
  uint64_t runs = unlimited ? DEFAULT_RUNS : options->runs;
  double started_s = s->started_s = rf_now_s();
  if (runs > 0 && options->time_s != 0) {
    run_up_to(s, 1);
    run_up_to(s, runs);
  }
  rf_result *result = s->result;
  result->seconds = rf_now_s() - started_s;
  result->interrupted = rf_interrupted();
  // Ctrl-C is a person's choice to stop. After SIGTERM, a job would be green with its work undone.
  if (rf_terminated()) leave_unjudged(s, "the search was cut off by SIGTERM");
  if (result->runs == 0) leave_unjudged(s, "nothing ran");
  rf_json_set(&result->more, "seed", json_integer((json_int_t)options->seed));
  if (s->dismissed > 0) {
    rf_json_set(&result->more, "dismissed", json_integer((json_int_t)s->dismissed));
  }
}

static bool check_options(const rf_options *options, const rf_client_settings *settings) {
  const rf_filter *filter = &options->filter;
  for (uint32_t i = 0; i < filter->only.count + filter->ignore.count; i++) {
    bool is_only = i < filter->only.count;
    const char *rule =
        is_only ? filter->only.rules[i] : filter->ignore.rules[i - filter->only.count];
    if (!rf_rule_is_built_in(rule)) {
      rf_complain("unknown rule \"%s\": docs/drivers.md lists them", rule);
      return false;
    }
    if (is_only && rf_why_not_judged(rule, settings) != NULL) {
      rf_complain("--only %s would find nothing: it %s", rule, rf_why_not_judged(rule, settings));
      return false;
    }
  }
  if (rf_make_folders(options->out) && access(options->out, W_OK) == 0) return true;
  rf_complain("cannot write to the folder %s: %s", options->out, strerror(errno));
  return false;
}

rf_exit rf_client_search(char *const *command, const rf_client_settings *settings,
                         const rf_options *options) {
  search s = {.options = options};
  if (!check_options(options, settings) ||
      !rf_client_open(&s.client, command, settings, options, options->jobs)) {
    return RF_EXIT_USAGE;
  }
  s.result = rf_allocate(1, sizeof *s.result);
  s.cut_short = rf_allocate(s.client.jobs, sizeof *s.cut_short);
  RF_SET_TEXT(s.result->target, RF_CLIENT_TARGET);
  rf_say(RF_CLIENT_TARGET ", seed %" PRIu64 ", %u at once\n", options->seed, s.client.jobs);
  run_all(&s);
  rf_coverage_summarise(s.result, settings);
  if (options->json) rf_result_print_json(s.result);
  rf_exit exit = rf_result_exit(s.result);
  rf_result_free(s.result);
  free(s.result);
  free(s.cut_short);
  rf_client_close(&s.client);
  return exit;
}
