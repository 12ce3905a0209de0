// ci/ageing puts this before each file of a subject and its test, with one of the edits defined.
#include <pthread.h>
#include <riffle/test.h>

// A lock of its own orders nothing, so it cannot hide a race.
static inline void log_line(void) {
  pthread_mutex_t unshared = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&unshared);
  pthread_mutex_unlock(&unshared);
}

static inline void *help(void *unused) {
  log_line();
  return unused;
}

static inline void prepare(void) {
#ifdef HELPER_THREAD
  pthread_t helper;
  pthread_create(&helper, NULL, help, NULL);
  pthread_join(helper, NULL);
#endif
}

#ifdef LOG_LOCK
#define pthread_mutex_lock(mutex) (log_line(), pthread_mutex_lock(mutex))
#endif

#ifdef ADDED_EVENT
#define ANNOUNCE() rf_event("the test begins")
#else
#define ANNOUNCE()
#endif

#define rf_test(nothing) \
  edited_test(void);     \
  void rf_test(void) {   \
    ANNOUNCE();          \
    prepare();           \
    edited_test();       \
  }                      \
  void edited_test(void)

#define main(nothing)     \
  edited_main(void);      \
  int main(void) {        \
    prepare();            \
    return edited_main(); \
  }                       \
  int edited_main(void)
