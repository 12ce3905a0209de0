// The bounds of an exploration, and how far it came.
#ifndef RIFFLE_PROTOCOL_EXPLORATION_H
#define RIFFLE_PROTOCOL_EXPLORATION_H

#include "protocol/record.h"

enum {
  RF_MAX_PREEMPTIONS = 7,
  RF_MAX_FORKS = 1 << 18,
  RF_SEEN_STATES = 1 << 21,
  RF_MAX_RANGES = 32,
  RF_MAX_EXPLORED_DRAWS = 128,
};

typedef struct {
  char pattern[RF_DRAW_NAME_SIZE];  // '*' matches any text
  uint32_t low, high;
} rf_range;

typedef struct {
  uint32_t preemptions;
  bool reduce;  // the user vouches that the points show all that threads share
  uint32_t share,
      shares;  // this worker takes the scenarios whose number is `share` modulo `shares`
  uint32_t range_count;
  rf_range ranges[RF_MAX_RANGES];  // the first that matches a draw holds; with none, the draw is 0
} rf_bounds;

// Draws that differ only by a number in their name, which becomes '*'.
typedef struct {
  rf_range tried;
  uint32_t max;
} rf_explored_draw;

typedef struct {
  uint32_t workers;      // whose totals these are
  uint32_t bounds_done;  // every bound below this is exhausted
  uint64_t scenarios;
  uint64_t long_runs;    // that turned fair, and so were not branched to their end
  uint64_t ops;          // a bit for each rf_op that was a point
  uint32_t ranges_used;  // a bit for each that matched a draw
  uint32_t draw_count;
  rf_explored_draw draws[RF_MAX_EXPLORED_DRAWS];
} rf_explored;

// A draw, a pick or a choice at which the search can go several ways.
typedef struct {
  uint32_t taken;
  uint32_t count;
  bool is_draw;
} rf_fork;

// The search's whole state. It is plain data, so it can outlast the process of any one run.
typedef struct {
  uint32_t bound;
  bool reduce;              // skip a state that an equivalent order has reached
  bool draws_only;          // take the first schedule, and no other
  bool cut;                 // the path has reached such a state, and does not branch again
  bool misfit;              // a run did not come to the forks that it had before
  uint64_t ops;             // a bit for each rf_op that has been a point
  uint32_t reached_stacks;  // by rf_stack_bit: those that another thread has had a pointer into
  uint32_t length;
  rf_fork path[RF_MAX_FORKS];
  uint64_t seen[RF_SEEN_STATES];  // losing an entry only costs time
} rf_tree;

void rf_explored_add_draw(rf_explored *explored, const rf_explored_draw *draw);
void rf_explored_merge(rf_explored *into, const rf_explored *other);

#endif
