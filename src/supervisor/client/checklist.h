// The first runs of a search: a fixed checklist of every payload shape and kind of fault.
#ifndef RIFFLE_SUPERVISOR_CLIENT_CHECKLIST_H
#define RIFFLE_SUPERVISOR_CLIENT_CHECKLIST_H

#include "supervisor/client/scene.h"

typedef struct {
  rf_scene *scenes;  // for the caller to free
  size_t count;
} rf_checklist;

rf_checklist rf_checklist_make(const rf_client_settings *settings);
// Run 1 has no fault. The next ones are the checklist's, and the rest come from the seed.
rf_scene rf_scene_for_run(const rf_checklist *checklist, uint64_t run, uint64_t seed,
                          const rf_client_settings *settings);

#endif
