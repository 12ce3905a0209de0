// Spread scenarios. Independent draws repeat themselves, and most are small and uneventful. Here
// the runs of a series share out each name's values evenly, and lean towards large and eventful.
//
// Such a scenario's bytes are a key for its series, a mark, its number in the series, and then a
// byte for each draw in order. A byte other than 0 draws that one anew, and moves no other.
#ifndef RIFFLE_WORKER_HARNESS_SPREAD_H
#define RIFFLE_WORKER_HARNESS_SPREAD_H

#include <stdbool.h>
#include <stddef.h>

#include "base/random.h"

enum { RF_SPREAD_HEADER_BYTES = 8 };

typedef struct {
  uint32_t key, number;
} rf_spread;

// Writes the header of the next scenario.
void rf_spread_next(rf_random *dice, uint8_t *scenario);
// False if the bytes have no mark.
bool rf_spread_open(const uint8_t *scenario, size_t size, rf_spread *spread);

// Each value from 0 to `max` is as likely.
uint32_t rf_spread_evenly(rf_spread spread, uint8_t byte, const char *name, uint32_t max);
// As rf_draw and rf_draw_rare.
uint32_t rf_spread_draw(rf_spread spread, uint8_t byte, const char *name, uint32_t max);
uint32_t rf_spread_rare(rf_spread spread, uint8_t byte, const char *name, const char *format,
                        uint32_t one_in, uint32_t max);

#endif
