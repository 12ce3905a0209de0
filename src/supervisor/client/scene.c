#include "supervisor/client/scene.h"

#include <stdarg.h>
#include <string.h>

#include "base/random.h"
#include "supervisor/console.h"
#include "supervisor/search/mismatch.h"

// Whole rows, in chunks of up to 10 kB or 1 MB. An object's are of up to 1 MB or 5 MB, since
// clients split no small one into ranges.
enum { SMALL_SCALE = 10, LARGE_SCALE = 1000, HUGE_SCALE = 5000 };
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

static uint32_t draw_size_scale(const rf_protocol *protocol) {
  bool is_large = draw_rare(6, 1, "large-chunks");
  if (rf_protocol_has(protocol, RF_HAS_RANGES)) return is_large ? HUGE_SCALE : LARGE_SCALE;
  return is_large ? LARGE_SCALE : SMALL_SCALE;
}

// A driver's command counts rows or bytes, and a count of 0 would say nothing.
static uint32_t draw_close_after(const rf_scene *scene) {
  bool counts_chunks = scene->protocol == rf_protocols;
  if (scene->plan.chunk_count < 2 || (!counts_chunks && scene->plan.chunks[0].size_bytes == 0)) {
    return 0;
  }
  return draw_rare(2, scene->plan.chunk_count - 1, "close-after");
}

// A case may hold what its options would not have drawn.
static rf_scene draw_scene(drawing source, const rf_client_settings *settings) {
  rf_scene scene = {.protocol = rf_protocol_named(settings->protocol)};
  source.made = &scene.draws;
  current = &source;
  const rf_plan_options options = {.draw = draw,
                                   .draw_rare = draw_rare,
                                   .attempts = settings->retries + 1,
                                   .size_scale = draw_size_scale(scene.protocol),
                                   .traits = scene.protocol->traits};
  rf_plan_draw(&scene.plan, &options);
  if (scene.plan.chunk_count > 0 && rf_protocol_has(scene.protocol, RF_HAS_LINKS)) {
    scene.link_headers = draw_rare(4, 1, "link-headers");
  }
  if (settings->close_early || !source.seeded) scene.close_after = draw_close_after(&scene);
  if (scene.plan.lz4 && rf_protocol_has(scene.protocol, RF_HAS_WIRE_SIZES) &&
      (!settings->decoded_sizes || !source.seeded)) {
    scene.sizes = (rf_sizes)draw(RF_SIZES_WIRE, "wire-sizes");
  }
  rf_plan_draw_timing(&scene.plan, &options);
  if (settings->fetch_again || !source.seeded) scene.fetch_again = draw(1, "fetch-again");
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

bool rf_scenes_are_same(const rf_scene *one, const rf_scene *other) {
  for (uint32_t i = 0; i < one->draws.count && i < other->draws.count; i++) {
    const rf_named_draw *a = &one->draws.items[i];
    const rf_named_draw *b = &other->draws.items[i];
    if (a->value != b->value || strcmp(a->name, b->name) != 0) return false;
  }
  return one->draws.count == other->draws.count;
}

uint64_t rf_scene_close_after(const rf_scene *scene) {
  if (scene->protocol == rf_protocols) return scene->close_after;
  uint64_t size_bytes = rf_plan_bytes_before(&scene->plan, scene->close_after);
  return rf_protocol_has(scene->protocol, RF_HAS_ROWS) ? size_bytes / RF_PLAN_ROW_BYTES
                                                       : size_bytes;
}

bool rf_scene_has_empty_rows(const rf_scene *scene) {
  for (uint32_t i = 0; i < scene->plan.chunk_count; i++) {
    if (scene->plan.chunks[i].size_bytes == 0) return rf_protocol_has(scene->protocol, RF_HAS_ROWS);
  }
  return false;
}

static bool damages(const rf_fault_series *series) {
  return rf_fault_is_damage(series->first.kind) || rf_fault_is_damage(series->later.kind);
}

bool rf_scene_is_far_fetched(const rf_scene *scene) {
  const rf_plan *plan = &scene->plan;
  bool has_damage = damages(&plan->statement) || damages(&plan->session) ||
                    damages(&plan->last_poll) || damages(&plan->closing);
  for (uint32_t i = 0; i < plan->chunk_count; i++) {
    has_damage |= damages(&plan->chunks[i].storage) || damages(&plan->chunks[i].page);
  }
  return scene->protocol != rf_protocols && (has_damage || rf_scene_has_empty_rows(scene));
}

rf_server_options rf_scene_server_options(const rf_scene *scene, const rf_client_settings *settings,
                                          const rf_authority *authority) {
  return (rf_server_options){.plan = &scene->plan,
                             .protocol = scene->protocol,
                             .authority = settings->tls ? authority : NULL,
                             .stall_ms = settings->stall_ms,
                             .trickle_ms = TRICKLE_MS,
                             .short_link_ms = SHORT_LINK_MS,
                             .link_headers = scene->link_headers,
                             .sizes = scene->sizes};
}

uint32_t rf_scene_fault_count(const rf_scene *scene) {
  const rf_plan *plan = &scene->plan;
  int count = (plan->statement.hits > 0) + (plan->session.hits > 0) + (plan->last_poll.hits > 0) +
              (plan->closing.hits > 0) + plan->statement_fails;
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
  if (scene->plan.arrow) return scene->plan.gzip ? " in Arrow and gzip" : " in Arrow";
  return scene->plan.lz4 ? phrases[scene->sizes] : scene->plan.gzip ? " in gzip" : "";
}

void rf_scene_describe(const rf_scene *scene, FILE *to) {
  uint32_t chunks = scene->plan.chunk_count;
  uint32_t faults = rf_scene_fault_count(scene);
  fprintf(to, "%u chunk%s%s, %u fault%s", chunks, rf_plural(chunks), rf_scene_encoding(scene),
          faults, rf_plural(faults));
  if (scene->close_after > 0) fprintf(to, ", closed after %u", scene->close_after);
  if (scene->fetch_again) fputs(", fetching again", to);
}
