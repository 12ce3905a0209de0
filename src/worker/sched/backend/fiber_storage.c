#include "worker/sched/backend/fiber_storage.h"

#if RF_HAVE_FIBERS && !defined(RF_PRELOADED)

#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "worker/sched/backend/fiber_locals.h"
#include "worker/sched/real.h"

enum { MAX_MODULES = 32, MAX_DESTRUCTORS = 64, ARENA_BYTES = 4 << 20 };

typedef struct {
  size_t module, offset;
} tls_index;
void *__tls_get_addr(const tls_index *index);
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);

RF_DECLARE_REAL(__tls_get_addr);
RF_DECLARE_REAL(__cxa_thread_atexit_impl);

typedef struct {
  size_t module;
  char *address;
} block;

typedef struct {
  void (*destroy)(void *);
  void *object;
} destructor;

// The blocks follow it in its arena.
typedef struct {
  size_t used_bytes, block_count, destructor_count;
  block blocks[MAX_MODULES];
  destructor destructors[MAX_DESTRUCTORS];
} storage;

static storage *storages[RF_THREAD_ROOM];

__attribute__((noreturn)) static void overflow(void) {
  rf_abandon(RF_RUN_NEEDS_THREADS, "more thread-local storage than a fiber has");
}

static storage *storage_of(const rf_thread *thread) {
  if (storages[thread->id] != NULL) return storages[thread->id];
  void *arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) overflow();
  return storages[thread->id] = arena;
}

typedef struct {
  size_t module;
  const char *image;
  Elf64_Phdr segment;
} block_template;

static int find_template(struct dl_phdr_info *library, size_t size, void *argument) {
  (void)size;
  block_template *wanted = argument;
  if (library->dlpi_tls_modid != wanted->module) return 0;
  for (size_t i = 0; i < library->dlpi_phnum; i++) {
    if (library->dlpi_phdr[i].p_type == PT_TLS) wanted->segment = library->dlpi_phdr[i];
  }
  wanted->image = (const char *)(library->dlpi_addr + wanted->segment.p_vaddr);
  return 1;
}

// Ids are used again only after an unload, and that moves the subject to real threads.
static const block_template *template_of(size_t module) {
  static block_template known[MAX_MODULES];
  block_template *found = &known[module % MAX_MODULES];
  if (found->module == module) return found;
  *found = (block_template){.module = module};
  dl_iterate_phdr(find_template, found);
  return found;
}

static char *add_block(storage *own, size_t module) {
  const block_template *from = template_of(module);
  size_t alignment = from->segment.p_align > 16 ? from->segment.p_align : 16;
  uintptr_t free_from = (uintptr_t)(own + 1) + own->used_bytes;
  char *address = (char *)((free_from + alignment - 1) / alignment * alignment);
  own->used_bytes = (size_t)(address - (char *)(own + 1)) + from->segment.p_memsz;
  if (own->block_count == MAX_MODULES || own->used_bytes > ARENA_BYTES - sizeof *own) overflow();
  memset(address, 0, from->segment.p_memsz);
  memcpy(address, from->image, from->segment.p_filesz);
  own->blocks[own->block_count++] = (block){module, address};
  return address;
}

// Some compilers call it with the stack out of line.
RF_INTERPOSE __attribute__((force_align_arg_pointer)) void *__tls_get_addr(const tls_index *index) {
  if (!rf_on_fiber() || rf_is_cxx_runtime(index->module)) return RF_REAL(__tls_get_addr)(index);
  storage *own = storage_of(rf_self);
  for (const block *each = own->blocks; each < own->blocks + own->block_count; each++) {
    if (each->module == index->module) return each->address + index->offset;
  }
  return add_block(own, index->module) + index->offset;
}

RF_INTERPOSE int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library) {
  if (!rf_on_fiber()) return RF_REAL(__cxa_thread_atexit_impl)(destroy, object, library);
  storage *own = storage_of(rf_self);
  if (own->destructor_count == MAX_DESTRUCTORS) overflow();
  own->destructors[own->destructor_count++] = (destructor){destroy, object};
  return 0;
}

void rf_fiber_storage_end(rf_thread *self) {
  storage *own = storages[self->id];
  if (own == NULL) return;
  while (own->destructor_count > 0) {
    destructor last = own->destructors[--own->destructor_count];
    last.destroy(last.object);
  }
  own->used_bytes = own->block_count = 0;
}

#else

void rf_fiber_storage_end(rf_thread *self) {
  (void)self;
}

#endif
