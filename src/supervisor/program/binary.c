#include "supervisor/program/binary.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/preload.h"

extern const ElfW(Ehdr) __ehdr_start;  // riffle's own

typedef struct {
  const char *bytes;
  size_t size;
} image;

static bool contains(image file, const char *text) {
  return memmem(file.bytes, file.size, text, strlen(text)) != NULL;
}

// The part of the file that names its loader, which is empty if it has none.
static image find_loader(image file, const ElfW(Ehdr) * header) {
  for (size_t i = 0; i < header->e_phnum && header->e_phoff < file.size; i++) {
    ElfW(Phdr) segment;
    size_t at = header->e_phoff + i * sizeof segment;
    if (at + sizeof segment > file.size) break;
    memcpy(&segment, file.bytes + at, sizeof segment);
    bool fits = segment.p_offset < file.size && segment.p_filesz <= file.size - segment.p_offset;
    if (segment.p_type == PT_INTERP && fits) {
      return (image){file.bytes + segment.p_offset, segment.p_filesz};
    }
  }
  return (image){0};
}

static const char *inspect_image(image file, rf_sanitizer *sanitizer) {
  const ElfW(Ehdr) *header = (const void *)file.bytes;
  if (file.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return NULL;
  if (header->e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
      header->e_machine != __ehdr_start.e_machine) {
    return "is built for another kind of processor than riffle";
  }
  image loader = find_loader(file, header);
  if (loader.size == 0)
    return "is a static binary, which no library can be preloaded into: " RF_UNLOADABLE_ADVICE;
  if (contains(loader, "musl")) return "uses musl, and riffle's runtime needs glibc";
  if (contains(file, "__asan_init")) *sanitizer = RF_ADDRESS;
  if (contains(file, "libtsan.so") || contains(file, "libclang_rt.tsan")) *sanitizer = RF_THREAD;
  return NULL;
}

static bool changes_user(const struct stat *status) {
  return ((status->st_mode & S_ISUID) != 0 && status->st_uid != getuid()) ||
         ((status->st_mode & S_ISGID) != 0 && status->st_gid != getgid());
}

const char *rf_inspect_binary(const char *path, rf_sanitizer *sanitizer) {
  *sanitizer = RF_NO_SANITIZER;
  struct stat status;
  if (stat(path, &status) != 0) return NULL;
  if (changes_user(&status))
    return "is setuid or setgid, so the loader would ignore riffle's runtime";
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return NULL;
  size_t size = (size_t)status.st_size;
  char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) return NULL;
  const char *refusal = inspect_image((image){bytes, size}, sanitizer);
  munmap(bytes, size);
  return refusal;
}
