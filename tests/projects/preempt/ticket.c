#include <stdatomic.h>

void take_ticket(void *counter) {
  atomic_int *next = counter;
  atomic_store(next, atomic_load(next) + 1);
}
