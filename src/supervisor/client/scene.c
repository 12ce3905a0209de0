#include "supervisor/client/scene.h"

#include <stdarg.h>

#include "base/random.h"
#include "supervisor/console.h"
#include "supervisor/search/mismatch.h"

// Whole rows, in chunks of up to 10 kB or 1 MB.
enum { SMALL_SCALE = 10, LARGE_SCALE = 1000 };
enum { TRICKLE_MS = 200, SHORT_LINK_MS = 150 };

typedef struct {
  const rf_scene_draws *given;
  bool seeded;
  rf_random random;
  uint64_t swarm;
  rf_scene_draws *made;
} drawing;

// A plan's draw functions take no context.
static _Thread_local drawing *current;

void rf_scene_draws_set(rf_scene_draws *draws, uint32_t value, const char *name, ...) {
  rf_named_draw draw = {.value = value};
  va_list arguments;
  va_start(arguments, name);
  vsnprintf(draw.name, sizeof draw.name, name, arguments);
  va_end(arguments);
  const rf_named_draw *known = rf_find_draw(draws->items, draws->count, draw.name);
  if (known != NULL) {
    draws->items[known - draws->items] = draw;
  } else if (draws->count < RF_SCENE_MAX_DRAWS) {
    draws->items[draws->count++] = draw;
  }
}

void rf_scene_draws_set_chunks(rf_scene_draws *draws, uint32_t chunk_count) {
  uint32_t many = chunk_count > 3 ? chunk_count - 3 : 0;
  rf_scene_draws_set(draws, 0, "no-chunks");
  rf_scene_draws_set(draws, chunk_count - 1 - many, "extra-chunks");
  rf_scene_draws_set(draws, many, "many-chunks");
}

static uint32_t settle_draw(uint32_t chance, uint32_t max, const char *format, va_list arguments) {
  char name[RF_DRAW_NAME_SIZE];
  vsnprintf(name, sizeof name, format, arguments);
  const rf_named_draw *given = rf_find_draw(current->given->items, current->given->count, name);
  uint32_t value = given != NULL ? given->value : current->seeded ? chance : 0;
  if (value > max) value = max;
  if (value != 0) rf_scene_draws_set(current->made, value, "%s", name);
  return value;
}

static uint32_t draw(uint32_t max, const char *name, ...) {
  va_list arguments;
  va_start(arguments, name);
  uint32_t value = settle_draw(rf_random_below(&current->random, max + 1), max, name, arguments);
  va_end(arguments);
  return value;
}

// Each scenario switches a quarter of the variations off, so that the rest meet more often.
static uint32_t draw_rare(uint32_t one_in, uint32_t max, const char *name, ...) {
  bool happens = rf_random_below(&current->random, one_in) == 0 &&
                 rf_scramble(rf_hash_text(current->swarm, name)) % 4 != 0;
  uint32_t chance = happens ? 1 + rf_random_below(&current->random, max) : 0;
  va_list arguments;
  va_start(arguments, name);
  uint32_t value = settle_draw(chance, max, name, arguments);
  va_end(arguments);
  return value;
}

static rf_scene draw_scene(drawing source, const rf_client_settings *settings) {
  rf_scene scene = {0};
  source.made = &scene.draws;
  current = &source;
  const rf_plan_options options = {
      .draw = draw,
      .draw_rare = draw_rare,
      .attempts = settings->retries + 1,
      .size_scale = draw_rare(6, 1, "large-chunks") ? LARGE_SCALE : SMALL_SCALE,
      .with_lz4 = true};
  rf_plan_draw(&scene.plan, &options);
  if (scene.plan.chunk_count > 0) scene.link_headers = draw_rare(4, 1, "link-headers");
  if (scene.plan.chunk_count > 1 && (settings->close_early || !source.seeded)) {
    scene.close_after = draw_rare(2, scene.plan.chunk_count - 1, "close-after");
  }
  if (scene.plan.lz4 && (!settings->decoded_sizes || !source.seeded)) {
    scene.sizes = (rf_sizes)draw(RF_SIZES_WIRE, "wire-sizes");
  }
  current = NULL;
  return scene;
}

rf_scene rf_scene_named(const rf_scene_draws *given, const rf_client_settings *settings) {
  return draw_scene((drawing){.given = given}, settings);
}

rf_scene rf_scene_seeded(const rf_scene_draws *given, const rf_client_settings *settings,
                         uint64_t seed) {
  const drawing source = {
      .given = given, .seeded = true, .random = {rf_scramble(seed)}, .swarm = seed};
  return draw_scene(source, settings);
}

rf_scene rf_scene_of_case(const rf_case *read, const rf_client_settings *settings) {
  rf_scene_draws given = {0};
  for (uint32_t i = 0; i < read->draw_count; i++) {
    rf_scene_draws_set(&given, read->draws[i].value, "%s", read->draws[i].name);
  }
  return rf_scene_named(&given, settings);
}

rf_server_options rf_scene_server_options(const rf_scene *scene,
                                          const rf_client_settings *settings) {
  return (rf_server_options){.plan = &scene->plan,
                             .stall_ms = settings->stall_ms,
                             .trickle_ms = TRICKLE_MS,
                             .short_link_ms = SHORT_LINK_MS,
                             .link_headers = scene->link_headers,
                             .sizes = scene->sizes};
}

uint32_t rf_scene_fault_count(const rf_scene *scene) {
  const rf_plan *plan = &scene->plan;
  int count = plan->statement.hits > 0;
  for (uint32_t i = 0; i < plan->chunk_count; i++) {
    const rf_planned_chunk *chunk = &plan->chunks[i];
    count +=
        (chunk->link_life != RF_LINK_LONG) + (chunk->storage.hits > 0) + (chunk->page.hits > 0);
  }
  return (uint32_t)count;
}

const char *rf_scene_encoding(const rf_scene *scene) {
  static const char *const phrases[] = {
      [RF_SIZES_DECODED] = " in LZ4",
      [RF_SIZES_WIRE_IN_LINKS] = " in LZ4 with wire sizes in links",
      [RF_SIZES_WIRE] = " in LZ4 with wire sizes"};
  return scene->plan.lz4 ? phrases[scene->sizes] : "";
}

void rf_scene_describe(const rf_scene *scene, FILE *to) {
  uint32_t chunks = scene->plan.chunk_count;
  uint32_t faults = rf_scene_fault_count(scene);
  fprintf(to, "%u chunk%s%s, %u fault%s", chunks, rf_plural(chunks), rf_scene_encoding(scene),
          faults, rf_plural(faults));
  if (scene->close_after > 0) fprintf(to, ", closed after %u", scene->close_after);
}
