#include "worker/sched/backend/fiber_locals.h"

#include "worker/sched/core.h"

bool rf_has_closed_library;

#if RF_HAVE_FIBERS && !defined(RF_PRELOADED)

#include <fenv.h>
#include <fnmatch.h>
#include <link.h>
#include <locale.h>
#include <netdb.h>

#include "base/elf_symbols.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

static const char *known_state;

static bool matches_any(const char *name, const char *const *patterns) {
  while (*patterns != NULL && fnmatch(*patterns, name, 0) != 0) patterns++;
  return *patterns != NULL;
}

// ---- The executable reaches its variables with no call, so only their names can tell.

static bool is_subjects_variable(const Elf64_Sym *symbol, const char *name) {
  static const char *const runtimes[] = {"rf_*",
                                         "__sancov_*",
                                         "_ZN11__sanitizer*",
                                         "_ZN6__?san*",
                                         "_ZN6fuzzer*",
                                         "_ZL10pglob_copy",
                                         "_ZL1?scandir*",
                                         "_ZSt1?__once_call*",
                                         "_TLS_MODULE_BASE_",
                                         NULL};
  return ELF64_ST_TYPE(symbol->st_info) == STT_TLS && !matches_any(name, runtimes);
}

static bool shows_static_variables(const Elf64_Sym *symbol, const char *name) {
  return ELF64_ST_TYPE(symbol->st_info) == STT_TLS && strcmp(name, "rf_section_depth") == 0;
}

static const char *state_of_executable(void) {
  if (!rf_file_has_symbol("/proc/self/exe", shows_static_variables)) {
    return "a stripped binary, which may have thread-local variables";
  }
  return rf_file_has_symbol("/proc/self/exe", is_subjects_variable) ? "thread-local variables"
                                                                    : NULL;
}

// ---- A library mostly calls __tls_get_addr, unless its relocations say otherwise.

static struct {
  unsigned long long loads, unloads;
  size_t cxx_runtimes[4];  // their ids as modules with thread-local variables
  size_t cxx_runtime_count;
} libraries;

// `dynamic` holds a dynamic section's values by tag.
static bool any_bypasses_call(const uintptr_t *dynamic, size_t table_tag, size_t size_tag) {
  static const char *const kept[] = {"errno", "__h_errno", "__resp", "_ZSt1?__once_call*", NULL};
  const Elf64_Rela *relocations = (const void *)dynamic[table_tag];
  const Elf64_Sym *symbols = (const void *)dynamic[DT_SYMTAB];
  for (size_t i = 0; relocations != NULL && i < dynamic[size_tag] / sizeof *relocations; i++) {
    uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
    if (symbols == NULL || (type != R_X86_64_TPOFF64 && type != R_X86_64_TLSDESC)) continue;
    uintptr_t name = dynamic[DT_STRTAB] + symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
    if (!matches_any((const char *)name, kept)) return true;
  }
  return false;
}

// The loader has already made the addresses in a dynamic section absolute.
static bool bypasses_call(const struct dl_phdr_info *library) {
  uintptr_t values[DT_NUM] = {0};
  for (size_t i = 0; i < library->dlpi_phnum; i++) {
    if (library->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    const Elf64_Dyn *entry = (const void *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
    for (; entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag < DT_NUM) values[entry->d_tag] = entry->d_un.d_ptr;
    }
  }
  return any_bypasses_call(values, DT_RELA, DT_RELASZ) ||
         any_bypasses_call(values, DT_JMPREL, DT_PLTRELSZ);
}

static int inspect_library(struct dl_phdr_info *library, size_t size, void *unused) {
  static const char *const cxx[] = {"*/libstdc++.so*", "*/libc++abi.so*", NULL};
  static const char *const others[] = {"", "*/libc.so*", "*/libclang_rt.*", "linux-vdso*", NULL};
  (void)size;
  (void)unused;
  if (matches_any(library->dlpi_name, others)) return 0;
  if (!matches_any(library->dlpi_name, cxx)) {
    if (bypasses_call(library)) known_state = "a library with thread-local variables";
  } else if (libraries.cxx_runtime_count < RF_COUNT(libraries.cxx_runtimes)) {
    libraries.cxx_runtimes[libraries.cxx_runtime_count++] = library->dlpi_tls_modid;
  }
  return 0;
}

bool rf_is_cxx_runtime(size_t module) {
  for (size_t i = 0; i < libraries.cxx_runtime_count; i++) {
    if (libraries.cxx_runtimes[i] == module) return true;
  }
  return false;
}

static int note_changes(struct dl_phdr_info *first, size_t size, void *has_changed) {
  (void)size;
  if (libraries.loads != 0 && first->dlpi_subs != libraries.unloads) {
    known_state = "a library that it unloads, which may have thread-local variables";
  }
  *(bool *)has_changed = first->dlpi_adds != libraries.loads;
  libraries.loads = first->dlpi_adds;
  libraries.unloads = first->dlpi_subs;
  return 1;
}

// Asking the loader takes its lock. There is no need while its list ends as it first did.
static const struct link_map *first_end;

const char *rf_thread_local_state(void) {
  if (first_end != NULL && !rf_has_closed_library && first_end->l_next == NULL) return known_state;
  if (first_end == NULL) {
    known_state = state_of_executable();
    for (first_end = _r_debug.r_map; first_end->l_next != NULL;) first_end = first_end->l_next;
  }
  bool has_changed = false;
  dl_iterate_phdr(note_changes, &has_changed);
  if (has_changed) {
    libraries.cxx_runtime_count = 0;
    dl_iterate_phdr(inspect_library, NULL);
  }
  return known_state;
}

// ---- The rest is noticed as it is used.

// A run that ended inside a static initialiser would leave it locked, so that is left to the
// start of the next thread.
static void note_use(const char *state) {
  if (!rf_on_fiber()) return;
  known_state = state;
  if (rf_self->shielded == 0) rf_abandon(RF_RUN_NEEDS_THREADS, state);
}

RF_DECLARE_REAL(pthread_getspecific);
RF_DECLARE_REAL(uselocale);
RF_DECLARE_REAL(__h_errno_location);
RF_DECLARE_REAL(fesetround);
RF_DECLARE_REAL(gettid);

// A value that was set before the run belongs to no fiber. ASan has the first key.
RF_INTERPOSE void *pthread_getspecific(pthread_key_t key) {
  void *value = RF_REAL(pthread_getspecific)(key);
  if (value != NULL && !(key == 0 && rf_has_asan())) note_use("pthread_getspecific");
  return value;
}

RF_INTERPOSE locale_t uselocale(locale_t locale) {
  if (locale != NULL) note_use("uselocale");
  return RF_REAL(uselocale)(locale);
}

RF_INTERPOSE int *__h_errno_location(void) {
  note_use("h_errno");
  return RF_REAL(__h_errno_location)();
}

RF_INTERPOSE int fesetround(int mode) {
  note_use("fesetround");
  return RF_REAL(fesetround)(mode);
}

RF_INTERPOSE pid_t gettid(void) {
  note_use("gettid");
  return RF_REAL(gettid)();
}

#else

const char *rf_thread_local_state(void) {
  return NULL;
}

#endif
