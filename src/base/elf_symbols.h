// The symbol tables of a 64-bit ELF file.
#ifndef RIFFLE_BASE_ELF_SYMBOLS_H
#define RIFFLE_BASE_ELF_SYMBOLS_H

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef bool rf_symbol_test(const Elf64_Sym *symbol, const char *name);

static inline bool rf_elf_holds(size_t size, uint64_t offset, uint64_t length) {
  return offset <= size && length <= size - offset;
}

static inline bool rf_table_has_symbol(const char *image, size_t size, const Elf64_Shdr *table,
                                       const Elf64_Shdr *names, rf_symbol_test *test) {
  if (!rf_elf_holds(size, table->sh_offset, table->sh_size) || names->sh_size == 0 ||
      !rf_elf_holds(size, names->sh_offset, names->sh_size) ||
      image[names->sh_offset + names->sh_size - 1] != '\0') {
    return false;
  }
  const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);
  for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
    if (symbols[i].st_name >= names->sh_size) continue;
    if (test(&symbols[i], image + names->sh_offset + symbols[i].st_name)) return true;
  }
  return false;
}

static inline bool rf_image_has_symbol(const char *image, size_t size, rf_symbol_test *test) {
  const Elf64_Ehdr *header = (const void *)image;
  if (size < sizeof *header || memcmp(image, ELFMAG, SELFMAG) != 0 ||
      image[EI_CLASS] != ELFCLASS64 ||
      !rf_elf_holds(size, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr))) {
    return false;
  }
  const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
    bool is_table = table->sh_type == SHT_SYMTAB || table->sh_type == SHT_DYNSYM;
    if (!is_table || table->sh_link >= header->e_shnum) continue;
    if (rf_table_has_symbol(image, size, table, &sections[table->sh_link], test)) return true;
  }
  return false;
}

// Whether any symbol passes `test`. A file that cannot be read, or is no ELF file, has none.
static inline bool rf_file_has_symbol(const char *path, rf_symbol_test *test) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  size_t size = (size_t)lseek(file, 0, SEEK_END);
  void *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) return false;
  bool found = rf_image_has_symbol(image, size, test);
  munmap(image, size);
  return found;
}

#endif
