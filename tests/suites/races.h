// What the suites of every framework test.
#ifndef RIFFLE_TESTS_SUITES_RACES_H
#define RIFFLE_TESTS_SUITES_RACES_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
  pthread_mutex_t lock;
  bool lets_go;  // between checking and taking
  int left, taken;
} box_office;

static inline void *take_ticket(void *argument) {
  box_office *office = (box_office *)argument;
  pthread_mutex_lock(&office->lock);
  bool has_one = office->left > 0;
  if (office->lets_go) {
    pthread_mutex_unlock(&office->lock);
    pthread_mutex_lock(&office->lock);
  }
  office->left -= has_one;
  office->taken += has_one;
  pthread_mutex_unlock(&office->lock);
  return NULL;
}

// Up to 8 buyers want one ticket.
static inline int tickets_sold(int buyers, bool is_racy) {
  box_office office = {PTHREAD_MUTEX_INITIALIZER, is_racy, 1, 0};
  pthread_t threads[8];
  int started = 0;
  while (started < buyers && pthread_create(&threads[started], NULL, take_ticket, &office) == 0) {
    started++;
  }
  for (int i = 0; i < started; i++) pthread_join(threads[i], NULL);
  return office.taken;
}

#endif
