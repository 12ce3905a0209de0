#include "supervisor/client/checklist.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"

// Values of the draws `.hits` and `.fault`, as server/plan.c reads them.
#define EVERY_RETRY "1"
#define FOR_EVER "3"
#define THROTTLED "1"
#define RESET "3"
#define SHORT_BODY "5"
#define STALL "6"
#define STALE "8"
#define CORRUPT "9"
#define GONE "10"
#define EXPIRED "11"
#define OVERSIZED "12"
#define CUT_AT_FRAME "13"

// What a protocol does not draw is left out of a scenario, so one entry serves them all.
#define PACKED "lz4=1 gzip=1 "
#define TWO_LINKS "extra-chunks=1 extra-links-a-page=1 "
#define THREE_LINKS "extra-chunks=2 extra-links-a-page=2 "
#define CLOSING TWO_LINKS "close-after=1 "
#define AGAIN THREE_LINKS "fetch-again=1 "

// A driver has more calls to fail and is slower to give up, so it gets fewer kinds on each.
#define KIND(name) (1U << RF_FAULT_##name)
#define LESSER_KINDS (KIND(REFUSED) | KIND(RESET_IN_BODY) | KIND(TRICKLE) | KIND(STALE_CONNECTION))
#define ONLY(kinds) (~(uint32_t)(kinds))

// Scenarios in a row. With `varied`, there is one for each of that draw's values from 1 to `last`.
typedef struct {
  const char *draws;
  const char *varied;
  uint32_t last;
  uint32_t spared;  // a bit for each value that is left out where there are sessions
} entry;

static const entry entries[] = {
    {.draws = ""},
    {.draws = "extra-chunks=2"},
    {.draws = PACKED "arrow=1"},
    {.draws = "no-chunks=1"},
    {.draws = "link-headers=1"},
    {.draws = PACKED "extra-chunks=2 extra-links-a-page=1 chunk.1.extra-frames=2"},
    {.draws = "extra-chunks=2 chunk.0.size=1 chunk.1.size=2"},
    {.draws = "extra-chunks=2 chunk.1.size=1 arrow=1"},
    {.draws = PACKED "extra-chunks=2 chunk.2.size=1"},
    {.draws = PACKED "extra-chunks=1 large-chunks=1 chunk.0.size=5 arrow=1"},
    {.draws = "extra-chunks=2 many-chunks=5 extra-links-a-page=7 slow-first-chunk=1"},
    {.draws = "extra-chunks=2 still-running=2"},
    {.draws = "statement-fails=1"},
    {.draws = "statement-fails=1 still-running=1"},

    {.draws = "extra-chunks=2 close-after=1"},
    {.draws = CLOSING "chunk.1.turn=1 chunk.1.fault=" SHORT_BODY},
    {.draws = CLOSING "slow-first-chunk=1 chunk.1.hits=" FOR_EVER " chunk.1.fault=" SHORT_BODY},
    {.draws = CLOSING "slow-first-chunk=1 chunk.1.fault=" STALL},
    {.draws = CLOSING "slow-first-chunk=1 chunk.1.retry-after=1 chunk.1.hits=" EVERY_RETRY
                      " chunk.1.fault=" THROTTLED},
    {.draws = "extra-chunks=1 close-after=1 page.1.turn=1"},

    {.draws = AGAIN "chunk.1.hits=" FOR_EVER " chunk.1.fault=" GONE},
    {.draws = AGAIN "arrow=1 chunk.2.hits=" FOR_EVER " chunk.2.fault=" GONE},
    {.draws = "extra-chunks=2 fetch-again=1 page.1.fault=" SHORT_BODY},

    // Answers in reverse, and all at once; then a failure that overtakes one, and is overtaken.
    {.draws = THREE_LINKS "chunk.0.turn=2 chunk.1.turn=1 chunk.1.waits-in-body=1 chunk.2.delay=1"},
    {.draws = THREE_LINKS "chunk.0.turn=1 chunk.1.turn=1 chunk.2.turn=1"},
    {.draws = THREE_LINKS "chunk.0.turn=1 chunk.1.hits=" FOR_EVER " chunk.1.fault=" GONE},
    {.draws = THREE_LINKS "chunk.1.turn=1 chunk.1.hits=" FOR_EVER " chunk.1.fault=" GONE},

    {TWO_LINKS "chunk.1.hits=" EVERY_RETRY, "chunk.1.fault", RF_FAULT_OVERSIZED, KIND(GONE)},
    {TWO_LINKS PACKED "arrow=1 chunk.1.extra-frames=1 chunk.1.hits=" FOR_EVER, "chunk.1.fault",
     RF_FAULT_CUT_AT_FRAME, LESSER_KINDS | KIND(STALL)},
    {.draws =
         PACKED "chunk.0.fault=" CORRUPT " chunk.0.hits=" EVERY_RETRY " chunk.0.then=" OVERSIZED},
    {.draws = "extra-chunks=1 chunk.0.hits=" FOR_EVER " chunk.0.fault=" CUT_AT_FRAME},
    // The first answer leaves a connection that can go stale.
    {.draws = "chunk.0.fault=" THROTTLED " chunk.0.hits=" EVERY_RETRY " chunk.0.then=" STALE},
    {.draws = "store=1 chunk.0.status=1 chunk.0.fault=" THROTTLED},
    {"store=2 chunk.0.fault=" THROTTLED, "chunk.0.status", 5, 0},
    {"chunk.0.fault=" THROTTLED, "chunk.0.retry-after", RF_RETRY_AFTER_A_DAY, 0},

    {.draws = "chunk.0.link=1"},
    {"chunk.0.fault=" EXPIRED, "store", RF_STORE_GCS, 1U << RF_STORE_AZURE},
    {.draws = TWO_LINKS "slow-first-chunk=1 chunk.1.link=2"},
    {.draws = "chunk.0.link=2 chunk.0.retry-after=1 chunk.0.fault=" THROTTLED},
    {.draws = "chunk.0.link=1 page.0.fault=" THROTTLED},

    {"extra-chunks=1 page.1.hits=" EVERY_RETRY, "page.1.fault", RF_FAULT_GONE,
     LESSER_KINDS | KIND(STALL)},
    {.draws = "extra-chunks=1 page.1.hits=" FOR_EVER " page.1.fault=" THROTTLED},
    {"statement.hits=" EVERY_RETRY, "statement.fault", RF_FAULT_GONE,
     ONLY(KIND(THROTTLED) | KIND(SHORT_BODY) | KIND(CORRUPT))},
    {.draws = "statement.hits=" FOR_EVER " statement.fault=" THROTTLED},
    {.draws = "session.fault=" THROTTLED},
    {.draws = "still-running=1 poll.fault=" THROTTLED},
    {.draws = "still-running=1 poll.fault=" RESET},
    {.draws = "close.fault=" RESET},

    // Each chunk and page has a budget of its own.
    {.draws = "extra-chunks=2 statement.fault=" THROTTLED " chunk.0.fault=" THROTTLED
              " chunk.0.hits=" EVERY_RETRY " page.1.fault=" THROTTLED " page.1.hits=" EVERY_RETRY
              " chunk.2.fault=" SHORT_BODY " chunk.2.hits=" EVERY_RETRY},
    // A later page, or a renewal, that brings more than the link that was asked for.
    {.draws = "extra-chunks=2 many-chunks=5 extra-links-a-page=2"},
    {.draws = TWO_LINKS "link-headers=1 chunk.0.fault=" EXPIRED},

    {"extra-chunks=2 lz4=1 chunk.1.size=1 chunk.2.extra-frames=2", "wire-sizes", RF_SIZES_WIRE, 0},
    {"lz4=1 chunk.0.extra-frames=1 chunk.0.hits=" FOR_EVER " chunk.0.fault=" CUT_AT_FRAME,
     "wire-sizes", RF_SIZES_WIRE, ONLY(0)},
    {"lz4=1 chunk.0.hits=" FOR_EVER " chunk.0.fault=" OVERSIZED, "wire-sizes", RF_SIZES_WIRE,
     ONLY(0)},
};

static rf_scene scene_of_entry(const entry *at, uint32_t value,
                               const rf_client_settings *settings) {
  rf_scene_draws given = {0};
  for (const char *word = at->draws; *word != '\0';) {
    int length = (int)strcspn(word, "=");
    char *end = NULL;
    rf_scene_draws_set(&given, (uint32_t)strtoul(word + length + 1, &end, 10), "%.*s", length,
                       word);
    word = end + strspn(end, " ");
  }
  if (at->varied != NULL) rf_scene_draws_set(&given, value, "%s", at->varied);
  return rf_scene_named(&given, settings);
}

static bool is_wanted(const rf_checklist *made, const rf_scene *scene,
                      const rf_client_settings *settings) {
  for (size_t i = 0; i < made->count; i++) {
    if (rf_scenes_are_same(&made->scenes[i], scene)) return false;
  }
  return (settings->close_early || scene->close_after == 0) &&
         (settings->fetch_again || !scene->fetch_again) &&
         (!settings->decoded_sizes || scene->sizes == RF_SIZES_DECODED);
}

static void add_entry(rf_checklist *made, const entry *at, bool far_fetched,
                      const rf_client_settings *settings) {
  for (uint32_t value = 1; value <= (at->varied != NULL ? at->last : 1); value++) {
    rf_scene scene = scene_of_entry(at, value, settings);
    if (rf_protocol_has(scene.protocol, RF_HAS_SESSIONS) && (at->spared >> value & 1)) continue;
    if (rf_scene_is_far_fetched(&scene) != far_fetched) continue;
    if (!is_wanted(made, &scene, settings)) continue;
    made->scenes = rf_grow(made->scenes, made->count, sizeof scene);
    made->scenes[made->count++] = scene;
  }
}

// A rule is reported where it is first broken, so what a real server could do comes first.
rf_checklist rf_checklist_make(const rf_client_settings *settings) {
  rf_checklist made = {0};
  for (size_t i = 0; i < RF_COUNT(entries); i++) add_entry(&made, &entries[i], false, settings);
  for (size_t i = 0; i < RF_COUNT(entries); i++) add_entry(&made, &entries[i], true, settings);
  return made;
}

rf_scene rf_scene_for_run(const rf_checklist *checklist, uint64_t run, uint64_t seed,
                          const rf_client_settings *settings) {
  if (run <= checklist->count) return checklist->scenes[run - 1];
  return rf_scene_seeded(&(rf_scene_draws){0}, settings, rf_hash_number(seed, run));
}
