#include "supervisor/client/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arrow.h"
#include "base/memory.h"
#include "supervisor/console.h"
#include "supervisor/files.h"

// Gives the reason to refuse the file, or NULL.
static const char *map_open_file(int file, rf_content_chunk *chunk) {
  static uint8_t nothing;
  struct stat status;
  if (fstat(file, &status) != 0) return strerror(errno);
  if (!S_ISREG(status.st_mode)) return "it is not a regular file";
  size_t size_bytes = (size_t)status.st_size;
  void *bytes = size_bytes > 0 ? mmap(NULL, size_bytes, PROT_READ, MAP_PRIVATE, file, 0) : &nothing;
  if (bytes == MAP_FAILED) return strerror(errno);
  *chunk = (rf_content_chunk){.bytes = bytes, .size_bytes = size_bytes};
  return NULL;
}

static const char *map_file(const char *path, rf_content_chunk *chunk) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return strerror(errno);
  const char *refusal = map_open_file(file, chunk);
  close(file);
  return refusal;
}

static bool count_json_rows(rf_content_chunk *chunk) {
  json_auto_t *rows = json_loadb((const char *)chunk->bytes, chunk->size_bytes, 0, NULL);
  chunk->row_count = json_array_size(rows);
  return json_is_array(rows);
}

// Sets the row count, and gives the format, or NULL if the bytes do not keep to it.
static const char *identify(const char *path, rf_content_chunk *chunk) {
  if (rf_looks_like_arrow(chunk->bytes, chunk->size_bytes)) {
    bool whole = rf_count_arrow_rows(chunk->bytes, chunk->size_bytes, &chunk->row_count);
    return whole ? "ARROW_STREAM" : NULL;
  }
  if (rf_ends_with(path, ".json")) return count_json_rows(chunk) ? "JSON_ARRAY" : NULL;
  chunk->row_count = rf_count_lines(chunk->bytes, chunk->size_bytes);
  return "CSV";
}

static const char *add_file(rf_content *content, const char *path) {
  rf_content_chunk *chunk = &content->chunks[content->chunk_count++];
  const char *refusal = map_file(path, chunk);
  if (refusal != NULL || chunk->size_bytes == 0) return refusal;
  const char *format = identify(path, chunk);
  if (format == NULL) return "it is neither a whole Arrow stream nor a JSON array";
  if (content->format != NULL && strcmp(content->format, format) != 0) {
    return "its format differs from that of the files before it";
  }
  content->format = format;
  return NULL;
}

static int by_number(const void *one, const void *other) {
  return strverscmp(*(char *const *)one, *(char *const *)other);
}

bool rf_content_map_folder(rf_content *content, const char *folder) {
  *content = (rf_content){0};
  RF_SCOPED_BY(rf_free_list) char **names = rf_list_folder(folder);
  if (names == NULL) {
    rf_complain("%s: %s", folder, strerror(errno));
    return false;
  }
  size_t count = 0;
  while (names[count] != NULL) count++;
  if (count == 0) rf_complain("%s: the folder has no files to serve", folder);
  qsort(names, count, sizeof *names, by_number);
  content->chunks = rf_allocate(count, sizeof *content->chunks);
  const char *refusal = NULL;
  for (size_t i = 0; i < count && refusal == NULL; i++) {
    RF_SCOPED char *path = rf_format("%s/%s", folder, names[i]);
    refusal = add_file(content, path);
    if (refusal != NULL) rf_complain("%s: %s", path, refusal);
  }
  if (content->format == NULL) content->format = "CSV";
  return count > 0 && refusal == NULL;
}

void rf_content_unmap(rf_content *content) {
  for (uint32_t i = 0; i < content->chunk_count; i++) {
    const rf_content_chunk *chunk = &content->chunks[i];
    if (chunk->size_bytes > 0) munmap(chunk->bytes, chunk->size_bytes);
  }
  free(content->chunks);
  *content = (rf_content){0};
}
