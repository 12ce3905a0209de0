// A library with one thread-local variable, which has a first value and a destructor.
#include <stdbool.h>
#include <stdlib.h>

int *own_slot(void);
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);
extern void *__dso_handle;

int *own_slot(void) {
  static _Thread_local struct {
    bool is_new;
    int *block;
  } slot = {.is_new = true};
  if (slot.is_new) {
    slot.is_new = false;
    slot.block = calloc(1, sizeof *slot.block);
    __cxa_thread_atexit_impl(free, slot.block, (void *)&__dso_handle);  // as C++ would
  }
  return slot.block;
}
