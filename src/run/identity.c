#include "run/identity.h"

#include <link.h>
#include <unistd.h>

#include "base/random.h"
#include "base/util.h"

static uint64_t hash_build_id(uint64_t hash, uintptr_t notes, size_t size) {
  for (uintptr_t at = notes; at + sizeof(ElfW(Nhdr)) <= notes + size;) {
    const ElfW(Nhdr) *note = (const void *)at;
    const uint8_t *id = (const uint8_t *)(note + 1) + ((note->n_namesz + 3) & ~3U);
    for (size_t i = 0; note->n_type == NT_GNU_BUILD_ID && i < note->n_descsz; i++) {
      hash = rf_hash_number(hash, id[i]);
    }
    at = (uintptr_t)id + ((note->n_descsz + 3) & ~3U);
  }
  return hash;
}

static void name_module(rf_module *module, const char *name) {
  RF_SET_TEXT(module->path, name);
  if (name[0] != '\0') return;
  ssize_t length = readlink("/proc/self/exe", module->path, sizeof module->path - 1);
  module->path[length > 0 ? length : 0] = '\0';
}

static int add_module(struct dl_phdr_info *loaded, size_t size, void *argument) {
  (void)size;
  rf_identity *identity = argument;
  if (identity->module_count == RF_MAX_MODULES) return 1;
  rf_module *module = &identity->modules[identity->module_count++];
  *module = (rf_module){.base = loaded->dlpi_addr, .begin = UINTPTR_MAX};
  name_module(module, loaded->dlpi_name);
  for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
    uintptr_t begin = loaded->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_NOTE && segment->p_align == 4) {
      identity->build = hash_build_id(identity->build, begin, segment->p_memsz);
    }
    if (segment->p_type != PT_LOAD) continue;
    if (begin < module->begin) module->begin = begin;
    if (begin + segment->p_memsz > module->end) module->end = begin + segment->p_memsz;
  }
  return 0;
}

void rf_identify_process(rf_identity *identity) {
  identity->build = 0;
  identity->module_count = 0;
  dl_iterate_phdr(add_module, identity);
}
