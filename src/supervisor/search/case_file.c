#include "supervisor/search/case_file.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/console.h"
#include "supervisor/files.h"

static const char original_extension[] = "original.case";

static char *save(const rf_case *saved, const char *stem, const char *extension) {
  rf_capture capture;
  rf_case_write(saved, rf_capture_begin(&capture));
  RF_SCOPED char *text = rf_capture_end(&capture);
  RF_SCOPED char *folder = rf_format("%s", stem);
  if (!rf_make_folders(dirname(folder))) return NULL;
  return rf_save_new_file(stem, extension, text, capture.size);
}

char *rf_save_case_as(const rf_case *saved, const char *stem) {
  char *path = save(saved, stem, "case");
  if (path != NULL) return path;
  rf_complain("cannot save %s.case: %s. Here is the case:", stem, strerror(errno));
  rf_case_write(saved, stderr);
  return NULL;
}

char *rf_case_stem(const rf_case *named, const char *out) {
  return rf_format("%s/%s/%.*s", out, named->target, (int)rf_rule_name_length(named->rule),
                   named->rule);
}

char *rf_save_case(const rf_case *saved, const char *out) {
  RF_SCOPED char *stem = rf_case_stem(saved, out);
  return rf_save_case_as(saved, stem);
}

char *rf_without_extension(const char *path) {
  size_t length = strlen(path) - (rf_ends_with(path, ".case") ? strlen(".case") : 0);
  return rf_format("%.*s", (int)length, path);
}

char *rf_save_original(const rf_case *saved, const char *stem) {
  return save(saved, stem, original_extension);
}

bool rf_is_superseded(const char *path) {
  if (!rf_ends_with(path, ".original.case")) return false;
  RF_SCOPED char *shrunk =
      rf_format("%.*scase", (int)(strlen(path) - strlen(original_extension)), path);
  return access(shrunk, F_OK) == 0;
}

char *rf_command_to_replay(const rf_executor *executor, const char *case_path) {
  RF_SCOPED char *program = rf_shell_quote(rf_program());
  RF_SCOPED char *rest = executor->calls->replay_words(executor, case_path);
  return rf_format("%s replay %s", program, rest);
}
