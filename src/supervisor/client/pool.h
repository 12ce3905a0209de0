// Runs, several at a time.
#ifndef RIFFLE_SUPERVISOR_CLIENT_POOL_H
#define RIFFLE_SUPERVISOR_CLIENT_POOL_H

#include "supervisor/client/run.h"

// The calls come one at a time, on any thread.
typedef struct {
  void *context;
  // Gives the next scenario and a number to know it by, or false if there are no more.
  bool (*next)(void *context, rf_scene *scene, uint64_t *ticket);
  // Sees each run, a cancelled one too. False cancels those under way, and starts no more.
  bool (*take)(void *context, const rf_client_run *run, uint64_t ticket);
  double deadline_s;  // runs still under way by then are cancelled; 0 for none
} rf_client_pool_orders;

void rf_client_pool_run(const rf_client *client, const rf_client_pool_orders *orders);

#endif
