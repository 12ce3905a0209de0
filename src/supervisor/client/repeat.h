// Running given scenarios. A command's timing is its own, so each is repeated, not replayed.
#ifndef RIFFLE_SUPERVISOR_CLIENT_REPEAT_H
#define RIFFLE_SUPERVISOR_CLIENT_REPEAT_H

#include "supervisor/client/run.h"
#include "supervisor/executor.h"

// What quick orders have shown so far, some of it ahead of being asked for.
typedef struct {
  struct rf_tried_scene *items;
  size_t count;
} rf_tried_scenes;

// Replaces `*evidence`.
void rf_client_repeat(rf_client client, rf_tried_scenes *tried, const rf_case *given,
                      const rf_order *order, rf_evidence *evidence);
void rf_tried_scenes_clear(rf_tried_scenes *tried);

#endif
