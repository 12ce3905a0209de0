// One scenario for a client: named draws, and the result and faults that they stand for.
#ifndef RIFFLE_SUPERVISOR_CLIENT_SCENE_H
#define RIFFLE_SUPERVISOR_CLIENT_SCENE_H

#include "server/server.h"
#include "supervisor/client/settings.h"

enum { RF_SCENE_MAX_DRAWS = 256 };

typedef struct {
  rf_named_draw items[RF_SCENE_MAX_DRAWS];
  uint32_t count;
} rf_scene_draws;

typedef struct {
  rf_scene_draws draws;  // those that were used and are not 0
  const rf_protocol *protocol;
  rf_plan plan;
  bool link_headers;
  rf_sizes sizes;
  uint32_t close_after;  // chunks; 0 to read them all
  bool fetch_again;
} rf_scene;

__attribute__((format(printf, 3, 4))) void rf_scene_draws_set(rf_scene_draws *draws, uint32_t value,
                                                              const char *name, ...);
// From 1 to RF_PLAN_MAX_CHUNKS.
void rf_scene_draws_set_chunks(rf_scene_draws *draws, uint32_t chunk_count);

// The draws that are not `given` are 0, or for the second, come from the seed.
rf_scene rf_scene_named(const rf_scene_draws *given, const rf_client_settings *settings);
rf_scene rf_scene_seeded(const rf_scene_draws *given, const rf_client_settings *settings,
                         uint64_t seed);
rf_scene rf_scene_of_case(const rf_case *read, const rf_client_settings *settings);

bool rf_scenes_are_same(const rf_scene *one, const rf_scene *other);

rf_server_options rf_scene_server_options(const rf_scene *scene, const rf_client_settings *settings,
                                          const rf_authority *authority);
// RIFFLE_CLOSE_AFTER: in what the command can count, which is chunks, rows or an object's bytes.
uint64_t rf_scene_close_after(const rf_scene *scene);
// Whether a chunk has no rows, which no real service is known to send.
bool rf_scene_has_empty_rows(const rf_scene *scene);
// Whether it plans that for a driver, or a response that is whole and damaged.
bool rf_scene_is_far_fetched(const rf_scene *scene);
// Links that run out early, and series of faults, however many attempts each hits.
uint32_t rf_scene_fault_count(const rf_scene *scene);
// "", or such as " in LZ4".
const char *rf_scene_encoding(const rf_scene *scene);
// Such as "3 chunks in LZ4, 2 faults, closed after 1".
void rf_scene_describe(const rf_scene *scene, FILE *to);

#endif
