#include "worker/sched/fingerprint.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include "base/elf_symbols.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(syscall);
RF_WEAK void *__asan_get_current_fake_stack(void);

enum { PAGE_BYTES = 4096, PAGES_AT_ONCE = 4096 };

typedef struct {
  uintptr_t begin, end;
} range;

static bool holds(range within, uintptr_t address) {
  return address >= within.begin && address < within.end;
}

// A zero adds nothing, so a page that was never touched is the same as one that is not resident.
static uint64_t hash_word(uint64_t word, uintptr_t place) {
  uint64_t mixed = word * 0x9e3779b97f4a7c15U;
  return (mixed ^ mixed >> 32) * (2 * place + 1);
}

// ---- A thread

typedef struct {
  const rf_thread *thread;
  uintptr_t fake_stack;
  uint64_t hash;
} unwinding;

// ASan gives each call a new frame on a stack of its own, so pointers to those never repeat.
static uint64_t hash_frame_word(const unwinding *walk, uint64_t word, uintptr_t place) {
  enum { FAKE_STACK_BYTES = 12 << 20, SHADOW_OFFSET = 0x7fff8000 };
  range fake = {walk->fake_stack, walk->fake_stack + FAKE_STACK_BYTES};
  bool is_fake = walk->fake_stack != 0 && (holds(fake, word) || holds(fake, word << 3) ||
                                           holds(fake, (word - SHADOW_OFFSET) << 3));
  return is_fake ? 0 : hash_word(word, place);
}

static _Unwind_Reason_Code hash_from_site(struct _Unwind_Context *frame, void *argument) {
#if defined(__x86_64__)
  static const int kept_by_calls[] = {3, 6, 12, 13, 14, 15};  // in DWARF's numbering
#else
  static const int kept_by_calls[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};  // AArch64
#endif
  unwinding *walk = argument;
  if (_Unwind_GetIP(frame) != (uintptr_t)walk->thread->site) return _URC_NO_REASON;
  range stack = {_Unwind_GetCFA(frame), walk->thread->stack_top};
  if (stack.end - stack.begin > 2 * walk->thread->stack_bytes) return _URC_END_OF_STACK;
  walk->hash = (uintptr_t)walk->thread->site;
  for (size_t i = 0; i < RF_COUNT(kept_by_calls); i++) {
    walk->hash += hash_frame_word(walk, _Unwind_GetGR(frame, kept_by_calls[i]), i);
  }
  for (uintptr_t at = stack.begin; at < stack.end; at += sizeof(uint64_t)) {
    walk->hash += hash_frame_word(walk, *(const uint64_t *)at, at);
  }
  return _URC_END_OF_STACK;
}

uint64_t rf_fingerprint_thread(const rf_thread *self) {
  unwinding walk = {.thread = self};
  if (rf_has_asan()) walk.fake_stack = (uintptr_t)__asan_get_current_fake_stack();
  void *token = rf_sched_leave();  // the unwinder takes locks
  rf_tsan_blind_begin();
  _Unwind_Backtrace(hash_from_site, &walk);
  rf_tsan_blind_end();
  rf_sched_return(token);
  return walk.hash;
}

// ---- Memory

#ifdef RF_PRELOADED
extern __attribute__((visibility("hidden"))) char __ehdr_start[], _end[];
#define OWN_RANGES {(uintptr_t)__ehdr_start, (uintptr_t)_end}
#else
RF_WEAK extern char __start_rf_state[], __stop_rf_state[];
RF_WEAK extern char __start___sancov_cntrs[], __stop___sancov_cntrs[];
#define OWN_RANGES                                           \
  {(uintptr_t)__start_rf_state, (uintptr_t)__stop_rf_state}, \
      {(uintptr_t)__start___sancov_cntrs, (uintptr_t)__stop___sancov_cntrs + 7}
#endif

static struct {
  bool is_known;
  range variables;  // of one that is linked into the executable
  const void *library;
  uintptr_t small_block;
} sanitizer;
static bool is_narrow;

static bool add_sanitizers_variable(const Elf64_Sym *symbol, const char *name) {
  extern char __bss_start[];
  uintptr_t begin = _r_debug.r_map->l_addr + symbol->st_value;
  bool is_its = strncmp(name, "_ZN6__tsan", 10) == 0 || strncmp(name, "_ZN11__sanitizer", 16) == 0;
  if (!is_its || ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || begin < (uintptr_t)__bss_start) {
    return false;
  }
  range *all = &sanitizer.variables;
  if (all->begin == 0 || begin < all->begin) all->begin = begin;
  if (begin + symbol->st_size > all->end) all->end = begin + symbol->st_size;
  return false;
}

static const void *module_of(uintptr_t address) {
  Dl_info info;
  return dladdr((const void *)address, &info) != 0 ? info.dli_fbase : NULL;
}

static void locate_sanitizer(void) {
  sanitizer.is_known = true;
  rf_file_has_symbol("/proc/self/exe", add_sanitizers_variable);
  sanitizer.library = module_of(rf_has_tsan() ? (uintptr_t)__tsan_create_fiber : 0);
  if (sanitizer.library == module_of((uintptr_t)_r_debug.r_map->l_ld)) sanitizer.library = NULL;
  void *block = malloc(1);
  sanitizer.small_block = (uintptr_t)block;
  free(block);
}

// A sanitizer keeps its small blocks in one range of addresses, aligned to its size.
static bool holds_globals_or_heap(range mapping) {
  const uintptr_t heap_bytes = (uintptr_t)(rf_has_tsan() ? 1 : 4) << 40;
  if (mapping.begin / heap_bytes == sanitizer.small_block / heap_bytes) return true;
  const void *module = module_of(mapping.begin);
  return module != NULL && module != sanitizer.library;
}

static uint64_t hash_page(uintptr_t page) {
  const range own[] = {OWN_RANGES, sanitizer.variables};
  uint64_t hash = 0;
  for (uintptr_t at = page; at < page + PAGE_BYTES; at += sizeof(uint64_t)) {
    uint64_t word = *(const uint64_t *)at;
    for (size_t i = 0; word != 0 && i < RF_COUNT(own); i++) {
      if (at + sizeof word > own[i].begin && at < own[i].end) word = 0;
    }
    hash += hash_word(word, at);
  }
  return hash;
}

static uint64_t hash_resident(range pages) {
  static unsigned char resident[PAGES_AT_ONCE];
  uint64_t hash = 0;
  for (uintptr_t at = pages.begin; at < pages.end; at += (uintptr_t)PAGES_AT_ONCE * PAGE_BYTES) {
    size_t count = (pages.end - at) / PAGE_BYTES;
    if (count > PAGES_AT_ONCE) count = PAGES_AT_ONCE;
    if (RF_REAL(syscall)(SYS_mincore, at, count * PAGE_BYTES, resident) != 0) continue;
    for (size_t i = 0; i < count; i++) {
      if ((resident[i] & 1) != 0) hash += hash_page(at + i * PAGE_BYTES);
    }
  }
  return hash;
}

// Only a sanitizer's shadow is so large. A stack starts a mapping, but may not end it.
static uint64_t hash_mapping(range mapping) {
  const uintptr_t shadow_bytes = (uintptr_t)64 << 30;
  if (mapping.end - mapping.begin > shadow_bytes) return 0;
  if (holds(mapping, (uintptr_t)rf_sched.config.log)) return 0;
  if (is_narrow && !holds_globals_or_heap(mapping)) return 0;
  RF_FOR_EACH_ID(id, &rf_sched.live) {
    uintptr_t top = rf_sched.threads[id].stack_top;
    if (holds(mapping, top)) mapping.begin = (top / PAGE_BYTES + 1) * PAGE_BYTES;
  }
  return hash_resident(mapping);
}

// A line of /proc/self/maps starts "BEGIN-END rw". It is parsed here, and read by bare system
// calls, since libc's functions are the subject's and the sanitizers' to intercept.
typedef struct {
  uintptr_t bounds[2];
  unsigned field;
  unsigned column;  // in the permissions
} map_line;

static uint64_t hash_map_text(map_line *line, char next) {
  if (next == '\n') {
    *line = (map_line){0};
  } else if (line->field >= 2) {
    bool is_writable = line->column++ == 1 && next == 'w';
    if (is_writable) return hash_mapping((range){line->bounds[0], line->bounds[1]});
  } else if (next == '-' || next == ' ') {
    line->field++;
  } else {
    uintptr_t digit = (uintptr_t)(next <= '9' ? next - '0' : next - 'a' + 10);
    line->bounds[line->field] = line->bounds[line->field] * 16 + digit;
  }
  return 0;
}

static uint64_t hash_mappings(void) {
  static char text[PAGE_BYTES];
  long maps = RF_REAL(syscall)(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
  map_line line = {0};
  uint64_t hash = 0;
  for (long got; (got = RF_REAL(syscall)(SYS_read, maps, text, sizeof text)) > 0;) {
    for (long i = 0; i < got; i++) hash += hash_map_text(&line, text[i]);
  }
  RF_REAL(syscall)(SYS_close, maps);
  return hash;
}

uint64_t rf_fingerprint_memory(bool narrowly) {
  RF_KEEP_ERRNO;
  void *token = rf_sched_leave();
  rf_tsan_blind_begin();
  is_narrow = narrowly;
  if (narrowly && !sanitizer.is_known) locate_sanitizer();
  uint64_t hash = hash_mappings();
  rf_tsan_blind_end();
  rf_sched_return(token);
  return hash;
}
