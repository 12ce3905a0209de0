#include "supervisor/timeline/sections.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"

typedef ElfW(Shdr) section_header;

static bool is_system_library(const char *path) {
  static const char *const patterns[] = {
      "libc.so*",     "libpthread.so*",  "libstdc++.so*", "libc++*.so*", "libgcc_s.so*",
      "libclang_rt*", "lib[atl]san.so*", "libubsan.so*",  "ld-linux*",   "libriffle-run.so"};
  for (size_t i = 0; i < RF_COUNT(patterns); i++) {
    if (fnmatch(patterns[i], basename(path), 0) == 0) return true;
  }
  return false;
}

static bool read_section(int file, const ElfW(Ehdr) * header, size_t index,
                         section_header *section) {
  off_t at = (off_t)(header->e_shoff + index * sizeof *section);
  return pread(file, section, sizeof *section, at) == sizeof *section;
}

// The name of the section that holds `offset`, or "".
static void name_section(int file, uintptr_t offset, char *name, size_t size) {
  ElfW(Ehdr) header;
  section_header names;
  section_header section;
  if (pread(file, &header, sizeof header, 0) != sizeof header ||
      !read_section(file, &header, header.e_shstrndx, &names)) {
    return;
  }
  for (size_t i = 0; i < header.e_shnum && read_section(file, &header, i, &section); i++) {
    if ((section.sh_flags & SHF_EXECINSTR) == 0 || offset - section.sh_addr >= section.sh_size) {
      continue;
    }
    if (pread(file, name, size - 1, (off_t)(names.sh_offset + section.sh_name)) < 0) name[0] = '\0';
    return;
  }
}

rf_code_owner rf_owner_of(const rf_module *module, uintptr_t offset) {
  if (is_system_library(module->path)) return RF_RUNTIME_CODE;
  int file = open(module->path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return RF_SUBJECT_CODE;
  char name[32] = "";
  name_section(file, offset, name, sizeof name);
  close(file);
  if (strcmp(name, "riffle_runtime") == 0 || strcmp(name, "riffle_hooks") == 0)
    return RF_RUNTIME_CODE;
  return strcmp(name, "riffle_scenario") == 0 ? RF_SCENARIO_CODE : RF_SUBJECT_CODE;
}
