// A lock-free list of free blocks, whose head has no tag (ABA). Read the head and its next | borrow
// the head | take the next | give the head back | swap in the next, which is taken.
#include <stdatomic.h>

#include "deep.h"

enum { BLOCKS = 8, TAG = 256 };

static atomic_uint head, nexts[BLOCKS], users[BLOCKS], looks;

static void set_up(void) {
  head = 0;
  for (unsigned i = 0; i < BLOCKS; i++) {
    nexts[i] = i + 1;
    users[i] = 0;
  }
}

static void look_at_head(void) {
  if (head % TAG < BLOCKS) looks++;
}

static bool swap_head(unsigned old, unsigned block) {
  unsigned tag = rf_deep_is_fixed() ? old / TAG + 1 : 0;
  return atomic_compare_exchange_strong(&head, &old, tag * TAG + block);
}

static unsigned pop(void) {
  unsigned old = head;
  while (!swap_head(old, nexts[old % TAG])) old = head;
  users[old % TAG]++;
  return old % TAG;
}

static void take(void) {
  pop();
}

static void borrow(void) {
  unsigned block = pop();
  users[block]--;
  unsigned old = 0;
  do {
    old = head;
    nexts[block] = old % TAG;
  } while (!swap_head(old, block));
}

static void check(void) {
  for (unsigned block = head % TAG; block < BLOCKS; block = nexts[block]) {
    rf_assert(users[block] == 0);
  }
}

const rf_deep_bug rf_deep_stack = {set_up, look_at_head, {take, borrow, take}, check};
