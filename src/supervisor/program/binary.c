#include "supervisor/program/binary.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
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

static bool is_elf(image file) {
  return file.size >= sizeof(ElfW(Ehdr)) && memcmp(file.bytes, ELFMAG, SELFMAG) == 0;
}

static const char *inspect_image(image file, rf_sanitizer *sanitizer) {
  const ElfW(Ehdr) *header = (const void *)file.bytes;
  if (!is_elf(file)) return NULL;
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

// It is empty if the file cannot be read.
static image map_file(const char *path) {
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return (image){0};
  size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
  char *bytes = size > 0 ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
  close(file);
  return bytes != MAP_FAILED ? (image){bytes, size} : (image){0};
}

static void unmap_file(image *file) {
  if (file->size > 0) munmap((void *)file->bytes, file->size);
}

const char *rf_inspect_binary(const char *path, rf_sanitizer *sanitizer) {
  *sanitizer = RF_NO_SANITIZER;
  struct stat status;
  if (stat(path, &status) != 0) return NULL;
  if (changes_user(&status))
    return "is setuid or setgid, so the loader would ignore riffle's runtime";
  RF_SCOPED_BY(unmap_file) image file = map_file(path);
  return inspect_image(file, sanitizer);
}

rf_framework rf_framework_of_binary(const char *path) {
  // What is there if it is linked statically, even once stripped; and if dynamically.
  static const struct {
    const char *text;
    rf_framework framework;
  } signs[] = {{"gtest_list_tests", RF_GOOGLETEST},
               {"_ZN7testing8internal23MakeAndRegisterTestInfo", RF_GOOGLETEST},
               {"No test cases matched", RF_CATCH2},
               {"_ZN5Catch7AutoReg", RF_CATCH2},
               {"libcriterion.so.3", RF_CRITERION}};
  RF_SCOPED_BY(unmap_file) image file = map_file(path);
  // riffle itself, whose commands may be tests, has them all.
  if (!is_elf(file) || contains(file, RF_LISTING_VARIABLE)) return RF_NO_FRAMEWORK;
  for (size_t i = 0; i < RF_COUNT(signs); i++) {
    if (contains(file, signs[i].text)) return signs[i].framework;
  }
  return RF_NO_FRAMEWORK;
}
