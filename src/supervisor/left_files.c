#include "supervisor/left_files.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/files.h"

// The path and the bytes follow it.
typedef struct {
  rf_change change;
  mode_t mode;
  size_t path_size;  // 0 for a change that is only counted
  size_t size;
  bool has_bytes;
} heading;

static char *read_bytes(const char *host, size_t room, heading *head) {
  struct stat status;
  if (host == NULL || lstat(host, &status) != 0) return NULL;
  head->mode = status.st_mode & 0777;
  if (S_ISREG(status.st_mode)) {
    return (size_t)status.st_size <= room ? rf_read_file(host, (size_t)status.st_size, &head->size)
                                          : NULL;
  }
  char target[PATH_MAX];
  ssize_t size = readlink(host, target, sizeof target);
  head->size = size > 0 ? (size_t)size : 0;
  return size > 0 ? rf_duplicate(target, head->size, 1) : NULL;
}

void rf_pack_left_file(rf_packer *packer, const char *path, rf_change change, const char *host) {
  const size_t limit = (size_t)RF_MAX_LEFT_MIB << 20;
  heading head;
  memset(&head, 0, sizeof head);
  head.change = change;
  char *bytes = NULL;
  if (packer->count++ < RF_MAX_LEFT_FILES) {
    head.path_size = strlen(path);
    bytes = read_bytes(host, packer->size < limit ? limit - packer->size : 0, &head);
  }
  head.has_bytes = bytes != NULL;
  if (bytes == NULL) head.size = 0;
  const struct iovec parts[] = {
      {&head, sizeof head}, {(char *)path, head.path_size}, {bytes, head.size}};
  if (writev(packer->file, parts, 3) > 0) packer->size += head.size;
  free(bytes);
}

// With a zero after them; or NULL.
static char *take_bytes(int file, off_t *at, size_t size) {
  char *bytes = rf_allocate(size + 1, 1);
  bool is_whole = pread(file, bytes, size, *at) == (ssize_t)size;
  *at += (off_t)size;
  if (is_whole) return bytes;
  free(bytes);
  return NULL;
}

rf_left_files rf_unpack_left_files(int file) {
  rf_left_files files = {0};
  heading head;
  for (off_t at = 0; pread(file, &head, sizeof head, at) == sizeof head;) {
    at += (off_t)sizeof head;
    char *path = head.path_size > 0 ? take_bytes(file, &at, head.path_size) : NULL;
    if (path == NULL) {
      files.unlisted++;
      continue;
    }
    char *bytes = head.has_bytes ? take_bytes(file, &at, head.size) : NULL;
    files.items = rf_grow(files.items, files.count, sizeof *files.items);
    files.items[files.count++] = (rf_left_file){path, head.change, head.mode, bytes, head.size};
  }
  return files;
}

void rf_left_files_free(rf_left_files *files) {
  for (size_t i = 0; i < files->count; i++) {
    free(files->items[i].path);
    free(files->items[i].bytes);
  }
  free(files->items);
  *files = (rf_left_files){0};
}
