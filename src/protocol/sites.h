// The call sites at which a search could inject a fault, and what it has done to each.
#ifndef RIFFLE_PROTOCOL_SITES_H
#define RIFFLE_PROTOCOL_SITES_H

#include "protocol/log.h"

enum { RF_MAX_SITES = 1 << 14, RF_NO_SITE = RF_MAX_SITES };

// A fault to be injected at one visit to one site.
typedef struct {
  uint32_t site;   // its index
  uint32_t visit;  // from 1; 0 for no aim
  uint32_t roll;   // picks the outcome
} rf_aim;

typedef struct {
  uint64_t id;  // of the kind and the subject's innermost frames: the same in every process
  uint32_t kind;
  uint32_t most_visits;  // in any run
  uint32_t visits;       // in the run that is `visited_in`
  uint32_t visited_in;
  uint32_t aimed, struck;  // in so many runs
  rf_aim after;            // the fault that leads here, if it was never reached without one
} rf_site;

typedef struct {
  uint32_t count;
  uint32_t runs;
  rf_site items[RF_MAX_SITES];
} rf_sites;

// Its index, once it is added if need be; or RF_NO_SITE if there is no room.
uint32_t rf_sites_add(rf_sites *sites, uint64_t id, uint32_t kind);
void rf_sites_merge(rf_sites *sum, const rf_sites *added);

#endif
