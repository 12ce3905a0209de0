// Visits, several at a time.
#ifndef RIFFLE_SUPERVISOR_CLIENT_CREW_H
#define RIFFLE_SUPERVISOR_CLIENT_CREW_H

#include "supervisor/client/visit.h"

// The calls come one at a time, on any thread.
typedef struct {
  void *context;
  // Gives the next scenario and a number to know it by, or false if there are no more.
  bool (*next)(void *context, rf_scene *scene, uint64_t *ticket);
  // Takes each visit, a cancelled one too. False cancels those under way, and starts no more.
  bool (*take)(void *context, rf_visit *visit, uint64_t ticket);
} rf_crew_orders;

void rf_crew_run(const rf_client *client, const rf_crew_orders *orders);

// The visits of one scenario that ran to a verdict.
typedef struct {
  rf_visit **visits;
  uint32_t count;
} rf_repeats;

// Adds `times` more, unless it is interrupted.
void rf_repeat(const rf_client *client, const rf_scene *scene, uint32_t times, rf_repeats *repeats);
uint32_t rf_repeats_failures(const rf_repeats *repeats, const char *rule);
// The first that broke the rule, or NULL.
const rf_visit *rf_repeats_example(const rf_repeats *repeats, const char *rule);
void rf_repeats_free(rf_repeats *repeats);

#endif
