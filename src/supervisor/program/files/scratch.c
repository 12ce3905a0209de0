#include "supervisor/program/files/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/temporary.h"

static int open_folder(const char *path) {
  return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// Gives -1 and ENOENT if another riffle swept the folder away before it was locked.
static int lock_new(const char *path) {
  int lock = open_folder(path);
  if (lock < 0) return -1;
  TEMP_FAILURE_RETRY(flock(lock, LOCK_SH));
  if (chmod(path, 0700) == 0) return lock;  // also drops an inherited setgid bit
  close(lock);
  return -1;
}

char *rf_scratch_make(int *lock) {
  char *parent = realpath(rf_temporary_folder(), NULL);
  char *path = NULL;
  while (parent != NULL && path == NULL) {
    path = rf_format("%s/" RF_SCRATCH_PREFIX "XXXXXX", strcmp(parent, "/") == 0 ? "" : parent);
    bool is_made = mkdtemp(path) != NULL;
    if (is_made && (*lock = lock_new(path)) >= 0) break;
    free(path);
    path = NULL;
    if (!is_made || errno != ENOENT) break;
  }
  free(parent);
  return path;
}

// The folders in it are empty, since the view's tree is kept in memory.
bool rf_scratch_remove(const char *path) {
  int folder = open_folder(path);
  DIR *listing = folder >= 0 ? fdopendir(folder) : NULL;
  if (listing == NULL) return false;
  for (const struct dirent *each; (each = readdir(listing)) != NULL;) {
    if (each->d_name[0] == '.' || unlinkat(folder, each->d_name, 0) == 0) continue;
    unlinkat(folder, each->d_name, AT_REMOVEDIR);
  }
  closedir(listing);
  rmdir(path);
  return true;
}

static void remove_if_abandoned(const char *path) {
  int lock = open_folder(path);
  if (lock < 0) return;
  struct stat status;
  bool is_ours =
      fstat(lock, &status) == 0 && status.st_uid == geteuid() && (status.st_mode & 0777) == 0700;
  if (is_ours && flock(lock, LOCK_EX | LOCK_NB) == 0) rf_scratch_remove(path);
  close(lock);
}

void rf_scratch_sweep(void) {
  DIR *listing = opendir(rf_temporary_folder());
  if (listing == NULL) return;
  for (const struct dirent *each; (each = readdir(listing)) != NULL;) {
    if (strlen(each->d_name) != strlen(RF_SCRATCH_PREFIX "XXXXXX") ||
        strncmp(each->d_name, RF_SCRATCH_PREFIX, strlen(RF_SCRATCH_PREFIX)) != 0) {
      continue;
    }
    char *path = rf_format("%s/%s", rf_temporary_folder(), each->d_name);
    remove_if_abandoned(path);
    free(path);
  }
  closedir(listing);
}
