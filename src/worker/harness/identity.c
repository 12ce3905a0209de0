#include "worker/harness/identity.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/elf_symbols.h"
#include "base/random.h"
#include "base/util.h"
#include "worker/harness/run.h"
#include "worker/sched/backend/fiber_locals.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(dlclose);

static struct {
  uint64_t build;
  uint32_t module_count;
} at_start;
static unsigned long long loads_noted;

static uint64_t hash_bytes(uint64_t hash, uintptr_t from, size_t size) {
  for (size_t i = 0; i < size; i++) hash = rf_hash_number(hash, ((const uint8_t *)from)[i]);
  return hash;
}

// There may be a hundred megabytes of it, which a worker reads as it starts.
static uint64_t hash_code(uint64_t hash, uintptr_t from, size_t size) {
  typedef uint64_t __attribute__((aligned(1), may_alias)) word;
  uint64_t sum = 0;
  uint64_t sum_of_sums = 0;
  for (size_t i = 0; i < size / sizeof(word); i++) sum_of_sums += sum += ((const word *)from)[i];
  hash = rf_hash_number(rf_hash_number(hash, sum), sum_of_sums);
  return hash_bytes(hash, from + size - size % sizeof(word), size % sizeof(word));
}

static uint64_t hash_build_id(uint64_t hash, uintptr_t notes, size_t size) {
  for (uintptr_t at = notes; at + sizeof(ElfW(Nhdr)) <= notes + size;) {
    const ElfW(Nhdr) *note = (const void *)at;
    uintptr_t id = (uintptr_t)(note + 1) + ((note->n_namesz + 3) & ~3U);
    if (note->n_type == NT_GNU_BUILD_ID) hash = hash_bytes(hash, id, note->n_descsz);
    at = id + ((note->n_descsz + 3) & ~3U);
  }
  return hash;
}

// Its build id, or for want of one its code.
static uint64_t hash_module(const struct dl_phdr_info *loaded) {
  const ElfW(Phdr) *end = loaded->dlpi_phdr + loaded->dlpi_phnum;
  uint64_t id = 0;
  uint64_t code = 0;
  for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < end; segment++) {
    if (segment->p_type != PT_NOTE || segment->p_align != 4) continue;
    id = hash_build_id(id, loaded->dlpi_addr + segment->p_vaddr, segment->p_memsz);
  }
  for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < end && id == 0; segment++) {
    if (segment->p_type != PT_LOAD || segment->p_flags != (PF_R | PF_X)) continue;
    code = hash_code(code, loaded->dlpi_addr + segment->p_vaddr, segment->p_filesz);
  }
  return id ^ code;
}

static void describe_module(rf_module *module, const struct dl_phdr_info *loaded) {
  *module = (rf_module){.base = loaded->dlpi_addr, .begin = UINTPTR_MAX, .id = hash_module(loaded)};
  module->is_plugin = at_start.module_count > 0;
  RF_SET_TEXT(module->path, loaded->dlpi_name);
  if (module->path[0] == '\0' &&
      readlink("/proc/self/exe", module->path, sizeof module->path - 1) < 0) {
    module->path[0] = '\0';
  }
  for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
    uintptr_t begin = loaded->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_LOAD) continue;
    if (begin < module->begin) module->begin = begin;
    if (begin + segment->p_memsz > module->end) module->end = begin + segment->p_memsz;
  }
}

static bool is_noted(const rf_identity *identity, const struct dl_phdr_info *loaded) {
  for (uint32_t i = 0; i < identity->module_count; i++) {
    const rf_module *module = &identity->modules[i];
    if (module->base != loaded->dlpi_addr) continue;
    if (loaded->dlpi_name[0] == '\0' || strcmp(module->path, loaded->dlpi_name) == 0) return true;
  }
  return false;
}

// The hash is a sum, since the schedule may decide the order of loading. The kernel's own module
// has no file, and is no part of the build.
static int add_module(struct dl_phdr_info *loaded, size_t size, void *argument) {
  (void)size;
  rf_identity *identity = argument;
  if (is_noted(identity, loaded)) return 0;
  rf_module module;
  describe_module(&module, loaded);
  rf_module *slot = identity->modules;
  while (slot < identity->modules + identity->module_count && slot->id != module.id) slot++;
  if (slot == identity->modules + RF_MAX_MODULES) return 1;
  if (slot == identity->modules + identity->module_count) {
    identity->module_count++;
    if (module.begin != getauxval(AT_SYSINFO_EHDR)) identity->build += module.id;
  }
  *slot = module;
  return 0;
}

static int count_loads(struct dl_phdr_info *loaded, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = loaded->dlpi_adds;
  return 1;
}

void rf_note_loaded_modules(void) {
  unsigned long long loads = 0;
  void *token = rf_sched_leave();
  rf_tsan_blind_begin();
  dl_iterate_phdr(count_loads, &loads);
  if (loads != loads_noted) dl_iterate_phdr(add_module, &rf_share->identity);
  loads_noted = loads;
  rf_tsan_blind_end();
  rf_sched_return(token);
}

static bool is_call_to_tsan_or_fuzzer(const Elf64_Sym *symbol, const char *name) {
  return symbol->st_shndx == SHN_UNDEF &&
         (strcmp(name, "__tsan_init") == 0 || strncmp(name, "__sanitizer_cov_", 16) == 0);
}

static int is_instrumented(struct dl_phdr_info *loaded, size_t size, void *unused) {
  (void)size;
  (void)unused;
  return rf_file_has_symbol(loaded->dlpi_name, is_call_to_tsan_or_fuzzer);
}

bool rf_has_instrumented_library(void) {
  static unsigned long long loads_seen;
  static bool has_one;
  unsigned long long loads = 0;
  dl_iterate_phdr(count_loads, &loads);
  if (loads != loads_seen && !has_one) has_one = dl_iterate_phdr(is_instrumented, NULL) != 0;
  loads_seen = loads;
  return has_one;
}

void rf_forget_loaded_modules(void) {
  rf_share->identity.build = at_start.build;
  rf_share->identity.module_count = at_start.module_count;
}

void rf_identify_process(void) {
  if (at_start.module_count == 0) rf_forget_loaded_modules();  // another process's
  rf_note_loaded_modules();
  at_start.build = rf_share->identity.build;
  at_start.module_count = rf_share->identity.module_count;
}

// dlopen itself is left alone, since it searches by where it was called from.
RF_INTERPOSE int dlclose(void *handle) {
  if (rf_sched_active()) rf_note_loaded_modules();
  rf_has_closed_library = true;
  return RF_REAL(dlclose)(handle);
}
