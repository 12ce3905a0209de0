// malloc and its family.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "worker/faults/faults.h"
#include "worker/faults/wrap.h"
#include "worker/harness/harness.h"
#include "worker/harness/heap.h"
#include "worker/harness/run.h"

// No scenario bounds a whole program's heap. With tail calls, a sanitizer sees the true caller.
#ifdef RF_PRELOADED
#define COUNTED(block, size) (block)
#else
#define COUNTED rf_heap_add
#endif

RF_INLINE bool fails(const char *call, const void *site) {
  return rf_may_fault(1U << RF_CHOICE_ALLOC) && rf_allocation_fails(call, site);
}

// These three are the ones that rf_fail_allocation counts.
RF_INLINE bool fails_or_is_due(const char *call, const void *site) {
  rf_countdown *countdown = &rf_allocation_countdown;
  if (__atomic_load_n(&countdown->calls_left, __ATOMIC_RELAXED) == 0) return fails(call, site);
  if (!rf_count_down(countdown)) return false;
  rf_event("an allocation fails");
  errno = ENOMEM;
  return true;
}

// NOLINTBEGIN(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)

RF_WRAP(void *, malloc, (size_t size)) {
  return fails_or_is_due("malloc", RF_SITE) ? NULL : COUNTED(RF_WRAPPED(malloc)(size), size);
}

// Before glibc 2.34, dlsym calls it, and makes do without.
RF_WRAP(void *, calloc, (size_t count, size_t size)) {
  if (rf_is_looking_up || fails_or_is_due("calloc", RF_SITE)) return NULL;
  return COUNTED(RF_WRAPPED(calloc)(count, size), count * size);
}

// To a size of 0 it frees, which cannot fail.
RF_WRAP(void *, realloc, (void *memory, size_t size)) {
  if (size > 0 && fails_or_is_due("realloc", RF_SITE)) return NULL;
#ifdef RF_PRELOADED
  return RF_WRAPPED(realloc)(memory, size);
#else
  size_t old_size = rf_heap_remove(memory);
  void *moved = rf_heap_add(RF_WRAPPED(realloc)(memory, size), size);
  if (moved == NULL && size > 0) rf_heap_add(memory, old_size);
  return moved;
#endif
}

#ifndef RF_PRELOADED
RF_WRAP(void, free, (void *memory)) {
  rf_heap_remove(memory);
  RF_WRAPPED(free)(memory);
}
#endif

RF_WRAP(void *, reallocarray, (void *memory, size_t count, size_t size)) {
  if (count > 0 && size > 0 && fails("reallocarray", RF_SITE)) return NULL;
  return RF_WRAPPED(reallocarray)(memory, count, size);
}

RF_WRAP(void *, aligned_alloc, (size_t alignment, size_t size)) {
  return fails("aligned_alloc", RF_SITE) ? NULL : RF_WRAPPED(aligned_alloc)(alignment, size);
}

RF_WRAP(void *, memalign, (size_t alignment, size_t size)) {
  return fails("memalign", RF_SITE) ? NULL : RF_WRAPPED(memalign)(alignment, size);
}

RF_WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t size)) {
  if (fails("posix_memalign", RF_SITE)) return ENOMEM;
  return RF_WRAPPED(posix_memalign)(memory, alignment, size);
}

// A sanitizer's own copies of these two do not call malloc.
RF_WRAP(char *, strdup, (const char *text)) {
  return fails("strdup", RF_SITE) ? NULL : RF_WRAPPED(strdup)(text);
}

RF_WRAP(char *, strndup, (const char *text, size_t size)) {
  return fails("strndup", RF_SITE) ? NULL : RF_WRAPPED(strndup)(text, size);
}

RF_WRAP(void *, mmap, (void *address, size_t size, int rights, int flags, int file, off_t at)) {
  if (fails("mmap", RF_SITE)) return MAP_FAILED;
  return RF_WRAPPED(mmap)(address, size, rights, flags, file, at);
}

#ifdef RF_PRELOADED
RF_ALIAS(mmap, mmap64);
RF_ALIAS(mmap, __mmap);
RF_ALIAS(strdup, __strdup);
RF_ALIAS(strndup, __strndup);
#else
RF_WRAP(void *, mmap64, (void *address, size_t size, int rights, int flags, int file, off_t at)) {
  if (fails("mmap", RF_SITE)) return MAP_FAILED;
  return RF_WRAPPED(mmap64)(address, size, rights, flags, file, at);
}
#endif

// NOLINTEND(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
