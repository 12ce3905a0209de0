#include <riffle/stream.h>
#include <riffle/test.h>
#include <stdatomic.h>

void take_ticket(void *counter);

void rf_test(void) {
  atomic_int next = 0;
  rf_task tasks[] = {{take_ticket, &next, NULL}, {take_ticket, &next, NULL}};
  rf_pool *pool = NULL;
  rf_assert(rf_pool_new(2, &pool) == NULL);
  rf_pool_submit(pool, &tasks[0]);
  rf_pool_submit(pool, &tasks[1]);
  rf_pool_destroy(pool);
  rf_assert(next == 2);
}
