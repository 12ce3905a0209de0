// `riffle serve`: one scenario, served until the user stops it.
#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "base/memory.h"
#include "supervisor/client/client.h"
#include "supervisor/client/environment.h"
#include "supervisor/client/folder.h"
#include "supervisor/client/run.h"
#include "supervisor/client/run_folder.h"
#include "supervisor/files.h"
#include "supervisor/search/mismatch.h"
#include "supervisor/temporary.h"

enum { PLAIN_CHUNKS = 3, LINKS_A_PAGE_OF_FILES = 32, TICK_MS = 50 };

static rf_scene scene_of_case(const rf_serving *serving) {
  rf_scene scene = rf_scene_of_case(serving->read, &serving->settings);
  const rf_case ran = {.draws = scene.draws.items, .draw_count = scene.draws.count};
  RF_SCOPED char *lost = rf_first_lost_draw(&ran, serving->read);
  if (lost != NULL) rf_complain("note: %s", lost);
  return scene;
}

static rf_scene choose_scene(const rf_serving *serving, const rf_content *files, uint64_t seed) {
  if (serving->read != NULL) return scene_of_case(serving);
  rf_scene_draws given = {0};
  if (files != NULL) {
    uint32_t count = files->chunk_count;
    rf_scene_draws_set_chunks(&given, count < RF_PLAN_MAX_CHUNKS ? count : RF_PLAN_MAX_CHUNKS);
  } else if (!serving->seeded) {
    rf_scene_draws_set_chunks(&given, PLAIN_CHUNKS);
  }
  if (serving->seeded) return rf_scene_seeded(&given, &serving->settings, seed);
  rf_scene scene = rf_scene_named(&given, &serving->settings);
  if (files != NULL) scene.plan.links_per_page = LINKS_A_PAGE_OF_FILES;
  return scene;
}

// What the server's threads share with the main one.
typedef struct {
  double started_s;
  _Atomic double asked_s;
} request_log;

static void log_exchange(void *context, const rf_exchange *exchange) {
  request_log *log = context;
  char text[RF_MESSAGE_SIZE];
  rf_exchange_describe(exchange, text, sizeof text);
  fprintf(stderr, "%.3f s  %s\n", exchange->arrived_s - log->started_s, text);
  log->asked_s = rf_now_s();
}

static void log_release(void *context, const rf_exchange *exchange) {
  request_log *log = context;
  log->asked_s = rf_now_s();
  fprintf(stderr, "%.3f s  %s, attempt %u: its answer goes on\n", log->asked_s - log->started_s,
          exchange->name, exchange->attempt);
}

// RIFFLE_URL=x becomes the key "url".
static void print_as_json(char **variables) {
  json_t *object = json_object();
  for (char **each = variables; *each != NULL; each++) {
    char *value = *each + strlen("RIFFLE_");
    char *key = strsep(&value, "=");
    for (char *letter = key; *letter != '\0'; letter++) *letter = (char)tolower(*letter);
    json_object_set_new(object, key, rf_json_text(value));
  }
  rf_json_print(object, RF_JSON_DIGITS);
}

static void announce(const rf_server *server, const rf_scene *scene, char **variables, bool json) {
  uint32_t faults = rf_scene_fault_count(scene);
  const rf_content *content = rf_server_content(server);
  const char *kind = scene->protocol == rf_protocols ? content->format : scene->protocol->name;
  fprintf(stderr, "serving %u %s chunk%s%s, with %u fault%s; Ctrl-C stops it\n",
          content->chunk_count, kind, rf_plural(content->chunk_count), rf_scene_encoding(scene),
          faults, rf_plural(faults));
  if (json) print_as_json(variables);
  for (char **each = variables; !json && *each != NULL; each++) puts(*each);
  fflush(stdout);
}

// It cannot see its client, so it takes a while with no request for quiet.
static void give_turns(rf_server *server, const request_log *log, double time_s) {
  const double quiet_after_s = 0.3;
  while (!rf_interrupted() && (time_s < 0 || rf_now_s() - log->started_s < time_s)) {
    poll(NULL, 0, TICK_MS);
    bool is_quiet = rf_now_s() - log->asked_s > quiet_after_s;
    if (is_quiet && rf_server_has_turn_to_give(server)) rf_server_give_turn(server);
  }
}

static rf_exit serve(rf_serving serving, const rf_content *files, const rf_budget *budget,
                     bool json) {
  rf_authority authority;
  rf_exit exit = rf_prepare_to_serve(&serving.settings, &authority);
  if (exit != RF_EXIT_CLEAN) return exit;
  rf_scene scene = choose_scene(&serving, files, budget->seed);
  request_log log = {.started_s = rf_now_s()};
  rf_server_options options = rf_scene_server_options(&scene, &serving.settings, &authority);
  options.content = files;
  options.observe = log_exchange;
  options.observe_release = log_release;
  options.context = &log;
  // A script may read the address and then close its end of the log.
  signal(SIGPIPE, SIG_IGN);
  rf_catch_interrupts();
  RF_SCOPED char *folder = serving.settings.tls ? rf_run_folder_make(&authority) : NULL;
  rf_server *server = folder != NULL || !serving.settings.tls ? rf_server_start(&options) : NULL;
  if (server == NULL) {
    rf_complain("cannot start the server: %s", strerror(errno));
  } else {
    RF_SCOPED_BY(rf_free_list) char **variables =
        rf_client_variables(server, &scene, &serving.settings, folder);
    announce(server, &scene, variables, json);
    give_turns(server, &log, budget->time_s);
    rf_server_stop(server);
  }
  rf_remove_folder(folder);
  return server != NULL ? RF_EXIT_CLEAN : RF_EXIT_UNJUDGED;
}

rf_exit rf_serve(const rf_serving *serving, const rf_budget *budget, bool json) {
  if (serving->chunks == NULL) return serve(*serving, NULL, budget, json);
  if (rf_is_for_driver(&serving->settings)) {
    return rf_complain("--chunks takes no --protocol, whose result is always riffle's own");
  }
  rf_content files;
  bool mapped = rf_content_map_folder(&files, serving->chunks);
  rf_exit exit = mapped ? serve(*serving, &files, budget, json) : RF_EXIT_USAGE;
  rf_content_unmap(&files);
  return exit;
}
