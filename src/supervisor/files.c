#include "supervisor/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

char *rf_read_file(const char *path, size_t max_size, size_t *size) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return NULL;
  RF_SCOPED char *bytes = rf_allocate(max_size + 2, 1);  // pages that are not reached cost nothing
  ssize_t got = 0;
  for (*size = 0; *size <= max_size; *size += (size_t)got) {
    got = read(file, bytes + *size, max_size + 1 - *size);
    if (got <= 0) break;
  }
  int error = got < 0 ? errno : *size > max_size ? EFBIG : 0;
  close(file);
  errno = error;
  return error == 0 ? rf_duplicate(bytes, *size + 1, 1) : NULL;
}

char *rf_read_printable(int file, size_t from, size_t size) {
  char *text = rf_allocate(size + 1, 1);
  ssize_t got = pread(file, text, size, (off_t)from);
  for (ssize_t i = 0; i < got; i++) {
    if ((unsigned char)text[i] < ' ' && text[i] != '\n' && text[i] != '\t') text[i] = '?';
  }
  return text;
}

bool rf_is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool rf_folder_has(const char *folder, const char *name) {
  RF_SCOPED char *path = rf_format("%s/%s", folder, name);
  return access(path, F_OK) == 0;
}

const char *rf_path_inside(const char *folder, const char *path) {
  RF_SCOPED char *outer = realpath(folder, NULL);
  size_t length = outer != NULL ? strlen(outer) : 0;
  bool is_inside = outer != NULL && path != NULL && strncmp(path, outer, length) == 0;
  return is_inside && path[length] == '/' ? path + length + 1 : NULL;
}

bool rf_make_folders(const char *path) {
  if (mkdir(path, 0777) == 0) return true;
  int error = errno;
  if (rf_is_folder(path)) return true;
  errno = error == EEXIST ? ENOTDIR : error;
  if (errno != ENOENT || strchr(path, '/') == NULL) return false;
  RF_SCOPED char *copy = rf_format("%s", path);
  return rf_make_folders(dirname(copy)) && (mkdir(path, 0777) == 0 || rf_is_folder(path));
}

// A draft that a killed process left would keep its old mode, so the file is always a new one.
static bool write_whole(const char *path, mode_t mode, const void *bytes, size_t size) {
  unlink(path);
  int created = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  FILE *file = created >= 0 ? fdopen(created, "w") : NULL;
  if (file == NULL) return false;
  bool written = fwrite(bytes, 1, size, file) == size;
  return fclose(file) == 0 && written;
}

static bool holds(const char *path, const void *bytes, size_t size) {
  size_t found_size = 0;
  RF_SCOPED char *found = rf_read_file(path, size, &found_size);
  return found != NULL && found_size == size && memcmp(found, bytes, size) == 0;
}

// Some file systems cannot rename without replacing, and others have no links.
static bool move_unless_taken(const char *from, const char *to) {
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
  return errno != EEXIST && link(from, to) == 0;
}

static char *take_free_name(const char *draft, const char *stem, const char *extension,
                            const void *bytes, size_t size) {
  for (unsigned number = 1;; number++) {
    char *path = number == 1 ? rf_format("%s.%s", stem, extension)
                             : rf_format("%s-%u.%s", stem, number, extension);
    if (move_unless_taken(draft, path)) return path;
    bool taken = errno == EEXIST;
    if (taken && holds(path, bytes, size)) return path;
    free(path);
    if (!taken) return NULL;
  }
}

static char *save(const char *stem, const char *extension, mode_t mode, const void *bytes,
                  size_t size) {
  const char *slash = strrchr(stem, '/');
  int folder_length = slash != NULL ? (int)(slash - stem) + 1 : 0;
  RF_SCOPED char *draft = rf_format("%.*s.draft-%d", folder_length, stem, getpid());
  char *path = write_whole(draft, mode, bytes, size)
                   ? take_free_name(draft, stem, extension, bytes, size)
                   : NULL;
  int error = errno;
  unlink(draft);
  errno = error;
  return path;
}

char *rf_save_new_file(const char *stem, const char *extension, const void *bytes, size_t size) {
  return save(stem, extension, 0666, bytes, size);
}

char *rf_save_private_file(const char *stem, const char *extension, const void *bytes,
                           size_t size) {
  char *path = save(stem, extension, 0600, bytes, size);
  if (path != NULL) chmod(path, 0600);  // it may be an earlier file with the same bytes
  return path;
}

static int is_shown(const struct dirent *entry) {
  return entry->d_name[0] != '.';
}

char **rf_list_folder(const char *path) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, is_shown, alphasort);
  if (count < 0) return NULL;
  char **names = rf_allocate((size_t)count + 1, sizeof *names);
  for (int i = 0; i < count; i++) {
    names[i] = rf_format("%s", entries[i]->d_name);
    free(entries[i]);
  }
  free(entries);
  return names;
}

void rf_free_list(char ***list) {
  for (char **item = *list; item != NULL && *item != NULL; item++) free(*item);
  free(*list);
}

char *rf_find_program(const char *name) {
  for (const char *folder = getenv("PATH"); folder != NULL && *folder != '\0';) {
    size_t length = strcspn(folder, ":");
    char *path = rf_format("%.*s/%s", (int)length, folder, name);
    if (length > 0 && access(path, X_OK) == 0 && !rf_is_folder(path)) return path;
    free(path);
    folder += length + (folder[length] == ':');
  }
  return NULL;
}

char *rf_beside_riffle(const char *relative) {
  RF_SCOPED char *self = realpath("/proc/self/exe", NULL);
  return rf_format("%s/%s", self != NULL ? dirname(dirname(self)) : ".", relative);
}

bool rf_ends_with(const char *text, const char *ending) {
  size_t length = strlen(text);
  return length >= strlen(ending) && strcasecmp(text + length - strlen(ending), ending) == 0;
}
