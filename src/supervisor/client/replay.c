// Replaying and shrinking a client's case. Its timing is its own, so both repeat the scenario.
#include "base/memory.h"
#include "base/util.h"
#include "supervisor/client/client.h"
#include "supervisor/client/open.h"
#include "supervisor/client/show.h"
#include "supervisor/client/shrink.h"
#include "supervisor/search/case_file.h"

typedef struct {
  const char *path;
  const rf_case *read;
  const char *stem;  // for a smaller case; NULL if it is only replayed
  rf_client client;
  rf_scene scene;
  rf_repeats repeats;
  const char *rule;  // what the repeats broke, or NULL
  rf_result *result;
} replay;

static void set_verdict(rf_result *result, const char *verdict) {
  rf_json_set(&result->more, "verdict", json_string(verdict));
}

// What a slow moment could explain must come twice, if it had the chance to.
static bool counts(const replay *r, const rf_visit_finding *finding) {
  return !finding->doubtful || r->client.settings.repeats == 1 ||
         rf_repeats_failures(&r->repeats, finding->rule) > 1;
}

// The case's own rule if it came again, or else the first that was broken.
static const char *broken_rule(const replay *r) {
  const char *broken = NULL;
  for (uint32_t i = 0; i < r->repeats.count; i++) {
    const rf_visit *visit = r->repeats.visits[i];
    for (uint32_t j = 0; j < visit->finding_count; j++) {
      const char *rule = visit->findings[j].rule;
      bool is_better = broken == NULL || rf_rules_share_name(rule, r->read->rule);
      if (is_better && counts(r, &visit->findings[j])) broken = rule;
    }
  }
  return broken;
}

static bool were_judged(const rf_repeats *repeats, rf_result *result) {
  for (uint32_t i = 0; i < repeats->count; i++) {
    if (repeats->visits[i]->unjudged[0] == '\0') continue;
    rf_client_show_unjudged(repeats->visits[i], result);
    return false;
  }
  if (repeats->count > 0 && !rf_interrupted()) return true;
  RF_SET_TEXT(result->unjudged, rf_interrupted() ? "interrupted" : "nothing ran");
  rf_complain("could not judge: %s", result->unjudged);
  return false;
}

// A mistyped command fails in every scenario, and must not pass for the case's own failure.
static bool works_without_faults(replay *r) {
  rf_scene plain = rf_scene_named(&(rf_scene_draws){0}, &r->client.settings);
  rf_repeats once = {0};
  rf_repeat(&r->client, &plain, 1, &once);
  bool works = were_judged(&once, r->result);
  rf_repeats_free(&once);
  return works;
}

static void repeat_case(replay *r) {
  RF_SET_TEXT(r->result->target, RF_CLIENT_TARGET);
  rf_json_set(&r->result->more, "file", rf_json_text(r->path));
  set_verdict(r->result, "unjudged");
  if (!works_without_faults(r)) return;
  rf_repeat(&r->client, &r->scene, r->client.settings.repeats, &r->repeats);
  r->result->runs = r->repeats.count;
  r->rule = broken_rule(r);
  if (r->rule != NULL) {
    set_verdict(r->result, rf_rules_share_name(r->rule, r->read->rule) ? "reproduced" : "failed");
  } else if (were_judged(&r->repeats, r->result)) {
    set_verdict(r->result, "passed");
    uint32_t doubted = rf_repeats_failures(&r->repeats, r->read->rule);
    rf_say("%s: failed %u of %u%s\n", r->path, doubted, r->repeats.count,
           doubted > 0 ? ", which a busy machine could explain" : "");
  }
}

static void report(replay *r, bool shrunk) {
  rf_client_failure failure = rf_client_failure_of(&r->repeats, r->rule, NULL);
  rf_case found = rf_client_case(&r->client, &failure);
  rf_reported *reported = rf_result_add(r->result, &found, 1, 0);
  reported->hits = failure.failures;
  reported->case_path = shrunk ? rf_save_case_as(&found, r->stem) : rf_format("%s", r->path);
  char before[96] = "";
  if (shrunk) rf_scene_describe(&r->scene, before, sizeof before);
  char *origin = rf_format("%s%s%s", r->path, shrunk ? ", shrunk from " : "", before);
  rf_client_show_failure(&r->client, &failure, reported, origin);
  free(origin);
  rf_case_free(&found);
}

static void shrink_and_report(replay *r, double time_s) {
  if (r->rule != NULL) {
    bool shrunk = rf_shrink_scene(&r->client, r->rule, time_s, &r->repeats);
    report(r, shrunk);
    if (!shrunk) rf_say("%s: no smaller scenario fails, so nothing was written\n", r->path);
  } else if (r->result->unjudged[0] == '\0') {
    rf_say("%s breaks no rule, so there is nothing to shrink\n", r->path);
  }
}

static rf_exit run(replay r, char *const *command, const rf_options *options) {
  if (command == NULL) {
    return rf_complain("%s is a client's case, and names no command: add `-- COMMAND`", r.path);
  }
  rf_client_settings settings;
  if (!rf_client_settings_read(&settings, r.read, r.path) ||
      !rf_client_open(&r.client, command, &settings, options, 0)) {
    return RF_EXIT_USAGE;
  }
  if (options->runs <= UINT32_MAX) r.client.settings.repeats = (uint32_t)options->runs;
  double started_s = rf_now_s();
  r.scene = rf_scene_of_case(r.read, &settings);
  r.result = rf_allocate(1, sizeof *r.result);
  repeat_case(&r);
  if (r.stem != NULL) shrink_and_report(&r, options->time_s);
  if (r.stem == NULL && r.rule != NULL) report(&r, false);
  r.result->seconds = rf_now_s() - started_s;
  if (options->json) rf_result_print_json(r.result);
  rf_exit exit = rf_result_exit(r.result);
  rf_result_free(r.result);
  free(r.result);
  rf_repeats_free(&r.repeats);
  rf_client_close(&r.client);
  return exit;
}

rf_exit rf_client_replay(const char *path, const rf_case *read, char *const *command,
                         const rf_options *options) {
  return run((replay){.path = path, .read = read}, command, options);
}

rf_exit rf_client_shrink(const char *path, const rf_case *read, char *const *command,
                         const rf_options *options, const char *stem) {
  return run((replay){.path = path, .read = read, .stem = stem}, command, options);
}
