// C++'s `new`, for where it does not reach the wrapper of malloc: in a target, and under a
// sanitizer. A whole program gets it only then, since it may load its C++ library later, privately.
#include <stdlib.h>

#include "worker/faults/faults.h"
#include "worker/faults/wrap.h"

__attribute__((weak, noreturn)) void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");
__attribute__((weak)) void (*get_new_handler(void))(void) __asm__("_ZSt15get_new_handlerv");

// After a handler has returned, `new` tries again, and a fault strikes only once.
static bool fails(const void *site) {
  if (throw_bad_alloc == NULL || !rf_allocation_fails("new", site)) return false;
  void (*handler)(void) = get_new_handler != NULL ? get_new_handler() : NULL;
  if (handler != NULL) handler();
  return handler == NULL;
}

// A static C++ library gives its own `new` only to a link that refers to it, as a wrapped one does
// not. Its `delete` is `free`.
#define PLAIN(name)                                                      \
  RF_WRAP(void *, name, (size_t size)) {                                 \
    if (fails(RF_SITE)) throw_bad_alloc();                               \
    return (RF_WRAPPED(name) != NULL ? RF_WRAPPED(name) : malloc)(size); \
  }

#define NOTHROW(name)                                                             \
  RF_WRAP(void *, name, (size_t size, const void *tag)) {                         \
    if (rf_allocation_fails("new", RF_SITE)) return NULL;                         \
    return RF_WRAPPED(name) != NULL ? RF_WRAPPED(name)(size, tag) : malloc(size); \
  }

PLAIN(_Znwm)
PLAIN(_Znam)
NOTHROW(_ZnwmRKSt9nothrow_t)
NOTHROW(_ZnamRKSt9nothrow_t)
