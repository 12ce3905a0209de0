// The processes that the program starts, which run natively and in real time.
#ifndef RIFFLE_WORKER_PRELOAD_CHILDREN_H
#define RIFFLE_WORKER_PRELOAD_CHILDREN_H

#include <stdbool.h>

// Both leave errno alone. The first counts a child that has ended and has not been waited for.
// In a scheduled child these are true, since its parent is as much another process.
bool rf_has_child(void);
bool rf_has_running_child(void);

#endif
