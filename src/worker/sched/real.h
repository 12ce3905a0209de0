// Reaching the function that an interposer replaced.
#ifndef RIFFLE_WORKER_SCHED_REAL_H
#define RIFFLE_WORKER_SCHED_REAL_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Marks a replacement for a library function, which other shared objects must be able to see.
#define RF_INTERPOSE __attribute__((visibility("default")))

// Gives a replacement another of the names that the C library has for the same function.
#define RF_ALIAS(name, other) \
  RF_INTERPOSE                \
  __attribute__((alias(#name))) extern __typeof__(name) rf_alias_##other __asm__(#other)

typedef void (*rf_any_function)(void);
rf_any_function rf_find_next(const char *name);

// Whether this thread is inside rf_find_next, where a sanitizer's allocator may call back.
extern __attribute__((tls_model("initial-exec"))) _Thread_local bool rf_is_looking_up;

#ifdef RF_PRELOADED

// Preloaded, the scheduler stands in front of a shared sanitizer, so the next definition is right.
// The entries make a section, so that all can be looked up once, before any fork.
typedef struct {
  const char *name;
  rf_any_function found;
} rf_real_entry;

#define RF_DECLARE_REAL(name)                                                                      \
  __attribute__((section("rf_reals"), used)) static rf_real_entry rf_entry_##name = {#name, NULL}; \
  static inline __typeof__(name) *rf_real_##name(void) {                                           \
    if (rf_entry_##name.found == NULL) rf_entry_##name.found = rf_find_next(#name);                \
    return (__typeof__(name) *)rf_entry_##name.found;                                              \
  }                                                                                                \
  struct rf_needs_a_semicolon

// An ASan that is linked into the program comes first, and holds a lock across pthread_create.
bool rf_sanitizer_comes_first(void);

#else

// Declares what RF_REAL(name) needs. A sanitizer's interceptor comes first, if there is one. The
// look-up is made at start, since dlsym allocates and a later caller may hold the allocator's lock.
#define RF_DECLARE_REAL(name)                                                                 \
  extern __typeof__(name) __interceptor_##name __attribute__((weak));                         \
  static inline __typeof__(name) *rf_real_##name(void) {                                      \
    static rf_any_function found;                                                             \
    if (__interceptor_##name != NULL) return __interceptor_##name;                            \
    rf_any_function next = __atomic_load_n(&found, __ATOMIC_RELAXED);                         \
    if (next == NULL) __atomic_store_n(&found, next = rf_find_next(#name), __ATOMIC_RELAXED); \
    return (__typeof__(name) *)next;                                                          \
  }                                                                                           \
  __attribute__((constructor(101))) static void rf_look_up_##name(void) {                     \
    rf_real_##name();                                                                         \
  }                                                                                           \
  struct rf_needs_a_semicolon

static inline bool rf_sanitizer_comes_first(void) {
  return false;
}

#endif

#define RF_REAL(name) rf_real_##name()

// The result of a call that reports `error`, which may be 0, through errno.
static inline int rf_through_errno(int error) {
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}

// Puts errno back as it is now when the enclosing block ends.
#define RF_KEEP_ERRNO \
  __attribute__((cleanup(rf_restore_errno), unused)) const int kept_errno = errno
static inline void rf_restore_errno(const int *kept) {
  errno = *kept;
}

// Raw futex calls, which order nothing as far as TSan knows. Both leave errno alone.
void rf_futex_wait(uint32_t *word, uint32_t expected);
void rf_futex_wake(uint32_t *word);

#endif
