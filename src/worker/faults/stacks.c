#include "worker/faults/stacks.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unwind.h>

#include "base/random.h"
#include "base/util.h"
#include "worker/faults/begin.h"
#include "worker/harness/run.h"
#include "worker/sched/real.h"

// Enough to see past a wrapper such as xmalloc, and few enough that recursion makes no new sites.
enum { SITE_FRAMES = 3, SEARCHED_FRAMES = 256 };

typedef enum { SUBJECTS, RUNTIMES, SANITIZERS, LEFT_ALONE } owner;

typedef struct {
  uintptr_t address;
  uintptr_t base;
  const char *path;  // empty for code that is in no module
} frame;

// The C library's two that run exit handlers.
static uintptr_t exit_function, finalize_function;

void rf_stacks_set_up(void) {
  exit_function = (uintptr_t)rf_find_next("exit");
  finalize_function = (uintptr_t)rf_find_next("__cxa_finalize");
}

static int find_module(struct dl_phdr_info *module, size_t size, void *argument) {
  (void)size;
  frame *found = argument;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    uintptr_t offset = found->address - module->dlpi_addr - segment->p_vaddr;
    if (segment->p_type != PT_LOAD || offset >= segment->p_memsz) continue;
    found->base = module->dlpi_addr;
    found->path = module->dlpi_name[0] ? module->dlpi_name : rf_share->identity.modules[0].path;
    return 1;
  }
  return 0;
}

bool rf_any_in_list(const char *list, bool (*test)(const char *item, const char *subject),
                    const char *subject) {
  while (*list != '\0') {
    char item[RF_MESSAGE_SIZE];
    size_t length = strcspn(list, ":");
    rf_copy_text(item, length + 1, list);
    if (test(item, subject)) return true;
    list += length + (list[length] == ':');
  }
  return false;
}

static bool begins(const char *start, const char *name) {
  return strncmp(name, start, strlen(start)) == 0;
}

bool rf_starts_with_any(const char *name, const char *list) {
  return rf_any_in_list(list, begins, name);
}

// A name with a slash is any part of the path, and another is any part of the file's name.
static bool names_module(const char *name, const char *path) {
  if (begins("./", name)) name++;
  return strstr(strchr(name, '/') != NULL ? path : basename(path), name) != NULL;
}

// A sanitizer that is linked in counts as the subject. It makes its own calls without the C
// library.
static owner owner_of(const frame *caller) {
  const char *name = basename(caller->path);
  if (caller->base != 0 && caller->base == getauxval(AT_BASE)) return LEFT_ALONE;
  extern __attribute__((visibility("hidden"))) const char __start_riffle_runtime[],
      __stop_riffle_runtime[];
  if (caller->address > (uintptr_t)__start_riffle_runtime &&
      caller->address <= (uintptr_t)__stop_riffle_runtime)
    return LEFT_ALONE;
  if (begins("libriffle-", name)) return LEFT_ALONE;
  if (rf_starts_with_any(name, RF_SANITIZER_LIBRARIES)) return SANITIZERS;
  return rf_starts_with_any(name, "libc.so:libstdc++.:libc++.:libc++abi.:libgcc_s.") ? RUNTIMES
                                                                                     : SUBJECTS;
}

bool rf_is_runtime_code(uintptr_t address) {
  frame found = {.address = address + 1, .path = ""};
  dl_iterate_phdr(find_module, &found);
  return owner_of(&found) != SUBJECTS;
}

typedef struct {
  const rf_choice *choice;
  rf_call_path *path;
  unsigned depth;    // frames from the call's own
  unsigned counted;  // of those, the subject's
  bool is_wanted, is_in_cxx_library;
} walk;

// Returns whether further frames could matter.
static bool take_frame(walk *up, uintptr_t address) {
  frame caller = {.address = address, .path = ""};
  dl_iterate_phdr(find_module, &caller);
  owner whose = owner_of(&caller);
  // A sanitizer passes on the subject's reads and writes, but what it allocates is its own.
  bool is_ours =
      whose == LEFT_ALONE || (whose == SANITIZERS && up->choice->kind == RF_CHOICE_ALLOC);
  if (is_ours && up->counted == 0) return false;
  // What lies under riffle's frames differs from one back end to the other.
  if (whose == LEFT_ALONE) up->counted = SITE_FRAMES;
  up->is_wanted |= rf_any_in_list(rf_share->job.terms.libraries, names_module, caller.path);
  if (whose == SUBJECTS && up->counted < SITE_FRAMES) {
    up->path->site = rf_hash_number(up->path->site, address - caller.base);
    up->counted++;
  }
  return ++up->depth < SEARCHED_FRAMES && !(up->is_wanted && up->counted == SITE_FRAMES);
}

static bool is_cxx_library(uintptr_t address) {
  frame found = {.address = address, .path = ""};
  dl_iterate_phdr(find_module, &found);
  return rf_starts_with_any(basename(found.path), "libstdc++.:libc++.");
}

// Whether this frame runs an exit handler of the C++ library's own, which is flushing a stream. The
// frames beyond are the subject's, but none of them could hear of a failure.
static bool flushes_at_exit(walk *up, struct _Unwind_Context *context) {
  if (up->choice->kind != RF_CHOICE_WRITE || up->counted > 0) return false;
  uintptr_t function = _Unwind_GetRegionStart(context);
  if (function == exit_function || function == finalize_function) return up->is_in_cxx_library;
  up->is_in_cxx_library |= is_cxx_library(_Unwind_GetIP(context));
  return false;
}

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *argument) {
  walk *up = argument;
  rf_call_path *path = up->path;
  uintptr_t address = _Unwind_GetIP(context);
  if (up->depth == 0 && address != (uintptr_t)up->choice->site) return _URC_NO_REASON;
  if (address == 0) return _URC_END_OF_STACK;
  if (flushes_at_exit(up, context)) {
    rf_share->tally.flushed_at_exit = true;
    return _URC_END_OF_STACK;
  }
  const uintptr_t *pushed = (const uintptr_t *)_Unwind_GetCFA(context) - 1;
  if (up->depth == path->return_count + 1 && up->counted < SITE_FRAMES &&
      path->return_count < RF_PATH_FRAMES && *pushed == address) {
    path->returns[path->return_count++] = pushed;
  }
  return take_frame(up, address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool rf_identify_call(const rf_choice *choice, rf_call_path *path) {
  RF_UNSEEN;
  RF_KEEP_ERRNO;
  *path = (rf_call_path){.site = choice->kind};
  walk up = {.choice = choice, .path = path, .is_wanted = rf_share->job.terms.libraries[0] == '\0'};
  _Unwind_Backtrace(visit_frame, &up);
  if (up.depth == 0) take_frame(&up, (uintptr_t)choice->site);  // it may have no unwind table
  return up.is_wanted && up.counted > 0;
}
