#include "supervisor/client/run_folder.h"

#include <errno.h>
#include <stdbool.h>

#include "base/memory.h"
#include "supervisor/temporary.h"

static bool write_certificate(const char *folder, const char *text) {
  RF_SCOPED char *path = rf_format("%s" RF_CA_FILE, folder);
  FILE *file = fopen(path, "we");
  if (file == NULL) return false;
  bool written = fputs(text, file) >= 0;
  return fclose(file) == 0 && written;
}

char *rf_run_folder_make(const rf_authority *authority) {
  char *path = rf_make_temporary_folder("client");
  if (path == NULL || authority == NULL || write_certificate(path, authority->root)) return path;
  int cause = errno;
  rf_remove_temporary_folder(&path);
  errno = cause;
  return NULL;
}
