#include "supervisor/temporary.h"

#include <ftw.h>

#include "base/memory.h"

const char *rf_temporary_folder(void) {
  const char *chosen = getenv("TMPDIR");
  return chosen != NULL && chosen[0] != '\0' ? chosen : "/tmp";
}

char *rf_make_temporary_folder(const char *kind) {
  RF_SCOPED char *name = rf_format("%s/riffle-%s-XXXXXX", rf_temporary_folder(), kind);
  return mkdtemp(name) != NULL ? realpath(name, NULL) : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  remove(path);
  return 0;
}

void rf_remove_folder(const char *path) {
  enum { OPEN_FOLDERS = 16 };
  if (path != NULL) nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void rf_remove_temporary_folder(char **path) {
  rf_remove_folder(*path);
  free(*path);
}
