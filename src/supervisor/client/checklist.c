// The first runs of a search: a fixed checklist of every payload shape and kind of fault.
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "base/util.h"
#include "supervisor/client/scene.h"

// Values of the draws `.hits` and `.fault`, as server/plan.c reads them.
#define EVERY_RETRY "1"
#define FOR_EVER "3"
#define THROTTLED "1"
#define SHORT_BODY "5"
#define STALL "6"
#define STALE "8"
#define CORRUPT "9"
#define EXPIRED "11"
#define OVERSIZED "12"
#define CUT_AT_FRAME "13"
#define WIRE_SIZES "wire-sizes"
#define TWO_LINKS "extra-chunks=1 extra-links-a-page=1 "

// Scenarios in a row. With `varied`, there is one for each of that draw's values from 1 to `last`.
typedef struct {
  const char *draws;
  const char *varied;
  uint32_t last;
  bool closes;  // only for --close-early
} entry;

static const entry checklist[] = {
    {.draws = ""},
    {.draws = "extra-chunks=2"},
    {.draws = "lz4=1"},
    {.draws = "no-chunks=1"},
    {.draws = "link-headers=1"},
    {.draws = "extra-chunks=2 extra-links-a-page=1 lz4=1 chunk.1.extra-frames=2"},
    {.draws = "extra-chunks=2 chunk.0.size=1 chunk.1.size=2"},
    {.draws = "extra-chunks=2 chunk.1.size=1"},
    {.draws = "extra-chunks=2 chunk.2.size=1 lz4=1"},
    {.draws = "extra-chunks=1 large-chunks=1 chunk.0.size=5 lz4=1"},
    {.draws = "extra-chunks=2 many-chunks=5 extra-links-a-page=7 slow-first-chunk=1"},

    {.draws = "extra-chunks=2 close-after=1", .closes = true},
    {.draws = TWO_LINKS "close-after=1 slow-first-chunk=1 chunk.1.hits=" FOR_EVER
                        " chunk.1.fault=" SHORT_BODY,
     .closes = true},
    {.draws = TWO_LINKS "close-after=1 slow-first-chunk=1 chunk.1.fault=" STALL, .closes = true},
    {.draws = TWO_LINKS "close-after=1 slow-first-chunk=1 chunk.1.retry-after=1"
                        " chunk.1.hits=" EVERY_RETRY " chunk.1.fault=" THROTTLED,
     .closes = true},

    {TWO_LINKS "chunk.1.hits=" EVERY_RETRY, "chunk.1.fault", RF_FAULT_OVERSIZED, false},
    {TWO_LINKS "lz4=1 chunk.1.extra-frames=1 chunk.1.hits=" FOR_EVER, "chunk.1.fault",
     RF_FAULT_CUT_AT_FRAME, false},
    {.draws =
         "lz4=1 chunk.0.fault=" CORRUPT " chunk.0.hits=" EVERY_RETRY " chunk.0.then=" OVERSIZED},
    // The first answer leaves a connection that can go stale.
    {.draws = "chunk.0.fault=" THROTTLED " chunk.0.hits=" EVERY_RETRY " chunk.0.then=" STALE},
    {.draws = "store=1 chunk.0.status=1 chunk.0.fault=" THROTTLED},
    {"store=2 chunk.0.fault=" THROTTLED, "chunk.0.status", 5, false},
    {"chunk.0.fault=" THROTTLED, "chunk.0.retry-after", RF_RETRY_AFTER_A_DAY, false},

    {.draws = "chunk.0.link=1"},
    {"chunk.0.fault=" EXPIRED, "store", RF_STORE_GCS, false},
    {.draws = TWO_LINKS "slow-first-chunk=1 chunk.1.link=2"},
    {.draws = "chunk.0.link=2 chunk.0.retry-after=1 chunk.0.fault=" THROTTLED},
    {.draws = "chunk.0.link=1 page.0.fault=" THROTTLED},

    {"extra-chunks=1 page.1.hits=" EVERY_RETRY, "page.1.fault", RF_FAULT_GONE, false},
    {.draws = "extra-chunks=1 page.1.hits=" FOR_EVER " page.1.fault=" THROTTLED},
    {"statement.hits=" EVERY_RETRY, "statement.fault", RF_FAULT_GONE, false},
    {.draws = "statement.hits=" FOR_EVER " statement.fault=" THROTTLED},

    // Each chunk and page has a budget of its own.
    {.draws = "extra-chunks=2 statement.fault=" THROTTLED " chunk.0.fault=" THROTTLED
              " chunk.0.hits=" EVERY_RETRY " page.1.fault=" THROTTLED " page.1.hits=" EVERY_RETRY
              " chunk.2.fault=" SHORT_BODY " chunk.2.hits=" EVERY_RETRY},
    // A later page, or a renewal, that brings more than the link that was asked for.
    {.draws = "extra-chunks=2 many-chunks=5 extra-links-a-page=2"},
    {.draws = TWO_LINKS "link-headers=1 chunk.0.fault=" EXPIRED},

    {"extra-chunks=2 lz4=1 chunk.1.size=1 chunk.2.extra-frames=2", WIRE_SIZES, RF_SIZES_WIRE,
     false},
    {"lz4=1 chunk.0.extra-frames=1 chunk.0.hits=" FOR_EVER " chunk.0.fault=" CUT_AT_FRAME,
     WIRE_SIZES, RF_SIZES_WIRE, false},
    {"lz4=1 chunk.0.hits=" FOR_EVER " chunk.0.fault=" OVERSIZED, WIRE_SIZES, RF_SIZES_WIRE, false},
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

rf_scene rf_scene_for_run(uint64_t run, uint64_t seed, const rf_client_settings *settings) {
  uint64_t left = run;
  for (const entry *at = checklist; at < checklist + RF_COUNT(checklist); at++) {
    if (at->closes && !settings->close_early) continue;
    if (settings->decoded_sizes && at->varied != NULL && !strcmp(at->varied, WIRE_SIZES)) continue;
    uint32_t length = at->varied != NULL ? at->last : 1;
    if (left <= length) return scene_of_entry(at, (uint32_t)left, settings);
    left -= length;
  }
  return rf_scene_seeded(&(rf_scene_draws){0}, settings, rf_hash_number(seed, run));
}
