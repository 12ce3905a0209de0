#include "outer.h"

#if !defined(__clang_analyzer__) && (!FROM_TARGET || !FROM_FLAGS)
#error "a setting was lost"
#endif

void add_one(int *count);
int read_cell(int index);

void count_visit(int *visits) {
  add_one(visits);
}

int look_up(int index) {
  return read_cell(index);
}
