// `riffle serve`: one scenario, served until the user stops it.
#include <errno.h>
#include <poll.h>
#include <signal.h>

#include "base/memory.h"
#include "supervisor/client/client.h"
#include "supervisor/client/folder.h"
#include "supervisor/client/scene.h"
#include "supervisor/console.h"
#include "supervisor/search/mismatch.h"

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

static void log_exchange(void *context, const rf_exchange *exchange) {
  char text[RF_MESSAGE_SIZE];
  rf_exchange_describe(exchange, text, sizeof text);
  fprintf(stderr, "%.3f s  %s\n", exchange->arrived_s - *(const double *)context, text);
}

static void announce(const rf_server *server, const rf_scene *scene, bool json) {
  uint32_t faults = rf_scene_fault_count(scene);
  const rf_content *content = rf_server_content(server);
  fprintf(stderr, "serving %u %s chunk%s%s, with %u fault%s; Ctrl-C stops it\n",
          content->chunk_count, content->format, rf_plural(content->chunk_count),
          rf_scene_encoding(scene), faults, rf_plural(faults));
  if (json) {
    printf("{\"url\":\"%s\",\"token\":\"%s\"}\n", rf_server_url(server), rf_server_token(server));
  } else {
    printf("RIFFLE_URL=%s\nRIFFLE_TOKEN=%s\n", rf_server_url(server), rf_server_token(server));
    if (scene->close_after > 0) printf("RIFFLE_CLOSE_AFTER=%u\n", scene->close_after);
  }
  fflush(stdout);
}

static rf_exit serve(const rf_serving *serving, const rf_content *files, const rf_budget *budget,
                     bool json) {
  rf_scene scene = choose_scene(serving, files, budget->seed);
  double started_s = rf_now_s();
  rf_server_options server_options = rf_scene_server_options(&scene, &serving->settings);
  server_options.content = files;
  server_options.observe = log_exchange;
  server_options.context = &started_s;
  rf_server *server = rf_server_start(&server_options);
  if (server == NULL) {
    rf_complain("cannot start the server: %s", strerror(errno));
    return RF_EXIT_UNJUDGED;
  }
  // A script may read the address and then close its end of the log.
  signal(SIGPIPE, SIG_IGN);
  rf_catch_interrupts();
  announce(server, &scene, json);
  while (!rf_interrupted() && (budget->time_s < 0 || rf_now_s() - started_s < budget->time_s)) {
    poll(NULL, 0, TICK_MS);
  }
  rf_server_stop(server);
  return RF_EXIT_CLEAN;
}

rf_exit rf_serve(const rf_serving *serving, const rf_budget *budget, bool json) {
  if (serving->chunks == NULL) return serve(serving, NULL, budget, json);
  rf_content files;
  bool mapped = rf_content_map_folder(&files, serving->chunks);
  rf_exit exit = mapped ? serve(serving, &files, budget, json) : RF_EXIT_USAGE;
  rf_content_unmap(&files);
  return exit;
}
