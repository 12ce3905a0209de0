#include "supervisor/search/kept_files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/files.h"
#include "supervisor/search/case_file.h"

enum { MOST_SAID = 8 };

static const char *const change_names[] = {[RF_CHANGE_FILE] = "file",
                                           [RF_CHANGE_FOLDER] = "folder",
                                           [RF_CHANGE_SYMLINK] = "symlink",
                                           [RF_CHANGE_REMOVED] = "removed"};

static bool is_kept(const rf_left_file *file) {
  return file->bytes != NULL || file->change == RF_CHANGE_FOLDER;
}

static bool is_at(const rf_left_file *file, const char *path) {
  if (file->change == RF_CHANGE_FOLDER) return rf_is_folder(path);
  char target[PATH_MAX] = "";
  if (readlink(path, target, sizeof target - 1) > 0) return strcmp(target, file->bytes) == 0;
  size_t size = 0;
  char *bytes = rf_read_file(path, file->size, &size);
  bool is_same = bytes != NULL && size == file->size && memcmp(bytes, file->bytes, size) == 0;
  free(bytes);
  return is_same;
}

static bool put_at(const rf_left_file *file, const char *path) {
  char *copy = rf_format("%s", path);
  bool has_folder = rf_make_folders(file->change == RF_CHANGE_FOLDER ? copy : dirname(copy));
  free(copy);
  if (!has_folder || file->change == RF_CHANGE_FOLDER) return has_folder;
  if (file->change == RF_CHANGE_SYMLINK) return symlink(file->bytes, path) == 0;
  int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file->mode | S_IRUSR);
  if (made < 0) return false;
  bool is_written = write(made, file->bytes, file->size) == (ssize_t)file->size;
  return close(made) == 0 && is_written;
}

static bool for_each_kept(const rf_left_files *files, const char *folder,
                          bool (*act)(const rf_left_file *, const char *)) {
  bool is_done = true;
  for (size_t i = 0; i < files->count && is_done; i++) {
    if (!is_kept(&files->items[i])) continue;
    char *path = rf_format("%s%s", folder, files->items[i].path);
    is_done = act(&files->items[i], path);
    free(path);
  }
  return is_done;
}

// They are the user's own data, which only its owner may read. Nothing is written over.
static char *save(const rf_left_files *files, const char *stem) {
  for (unsigned number = 1;; number++) {
    char *folder =
        number == 1 ? rf_format("%s.files", stem) : rf_format("%s.%u.files", stem, number);
    bool is_new = mkdir(folder, 0700) == 0;
    bool is_taken = !is_new && errno == EEXIST;
    if ((is_new || is_taken) && for_each_kept(files, folder, is_new ? put_at : is_at))
      return folder;
    if (!is_taken) rf_complain("cannot keep the run's files in %s: %s", folder, strerror(errno));
    free(folder);
    if (!is_taken) return NULL;
  }
}

void rf_keep_files(const rf_left_files *files, rf_reported *reported) {
  if (files->count == 0 || reported->case_path == NULL) return;
  bool has_any = false;
  for (size_t i = 0; i < files->count; i++) has_any |= is_kept(&files->items[i]);
  char *stem = rf_without_extension(reported->case_path);
  char *folder = has_any ? save(files, stem) : NULL;
  if (folder != NULL) rf_json_set(&reported->more, "files", rf_json_text(folder));
  json_t *changes = json_array();
  for (const rf_left_file *file = files->items; file < files->items + files->count; file++) {
    json_array_append_new(
        changes, json_pack("{s:o,s:s,s:b}", "path", rf_json_text(file->path), "change",
                           change_names[file->change], "kept", folder != NULL && is_kept(file)));
  }
  rf_json_set(&reported->more, "changes", changes);
  free(folder);
  free(stem);
}

static void say_change(const rf_left_file *file) {
  char *path = rf_format("%s", file->path);
  for (char *each = path; *each != '\0'; each++) {
    if ((unsigned char)*each < ' ') *each = '?';
  }
  rf_say("  %s %s%s\n", file->change == RF_CHANGE_REMOVED ? "removed" : "wrote  ", path,
         file->change == RF_CHANGE_FOLDER ? "/" : "");
  free(path);
}

void rf_say_files(const rf_left_files *files, const rf_reported *reported) {
  if (files->count == 0) return;
  rf_say("\n");
  size_t lost = files->unlisted;
  for (size_t i = 0; i < files->count; i++) {
    if (i < MOST_SAID) say_change(&files->items[i]);
    lost += !is_kept(&files->items[i]) && files->items[i].change != RF_CHANGE_REMOVED;
  }
  if (files->count > MOST_SAID)
    rf_say("  and %zu more\n", files->count + files->unlisted - MOST_SAID);
  const char *folder = json_string_value(json_object_get(reported->more, "files"));
  if (folder != NULL) rf_say("  files:  %s\n", folder);
  if (lost > 0 && json_object_get(reported->more, "changes") != NULL) {
    rf_say("  %zu not kept: riffle keeps %d readable files and %d MiB at most\n", lost,
           RF_MAX_LEFT_FILES, RF_MAX_LEFT_MIB);
  }
}
