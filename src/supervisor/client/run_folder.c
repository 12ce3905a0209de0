#include "supervisor/client/run_folder.h"

#include <errno.h>
#include <ftw.h>

#include "base/memory.h"
#include "supervisor/program/files/scratch.h"

static bool write_certificate(const char *folder, const char *text) {
  RF_SCOPED char *path = rf_format("%s" RF_CA_FILE, folder);
  FILE *file = fopen(path, "we");
  if (file == NULL) return false;
  bool written = fputs(text, file) >= 0;
  return fclose(file) == 0 && written;
}

char *rf_run_folder_make(const rf_authority *authority) {
  RF_SCOPED char *parent = realpath(rf_temporary_folder(), NULL);
  if (parent == NULL) return NULL;
  RF_SCOPED char *path = rf_format("%s/riffle-client-XXXXXX", parent);
  if (mkdtemp(path) == NULL) return NULL;
  if (authority == NULL || write_certificate(path, authority->root)) return rf_format("%s", path);
  int cause = errno;
  rf_run_folder_remove(path);
  errno = cause;
  return NULL;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  remove(path);
  return 0;
}

void rf_run_folder_remove(const char *path) {
  enum { OPEN_FOLDERS = 16 };
  if (path != NULL) nftw(path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
