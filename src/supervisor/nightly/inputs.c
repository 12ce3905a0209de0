#include "supervisor/nightly/inputs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/console.h"
#include "supervisor/files.h"
#include "supervisor/nightly/process.h"
#include "supervisor/nightly/sha1.h"
#include "supervisor/temporary.h"

enum { MAX_INPUT_BYTES = 1 << 20, MAX_SHOWN_BYTES = 2000 };

#define EACH_NAME(name, set)                                                         \
  for (const char *(name) = json_object_iter_key(json_object_iter((json_t *)(set))); \
       (name) != NULL; (name) = json_object_iter_key(                                \
                           json_object_iter_next((json_t *)(set), json_object_key_to_iter(name))))

// NULL unless it is there and is named for its content. Another shard may be pruning.
static char *read_input(const char *folder, const char *name, size_t *size) {
  if (strlen(name) != RF_SHA1_DIGITS) return NULL;
  RF_SCOPED char *path = rf_format("%s/%s", folder, name);
  char *bytes = rf_read_file(path, MAX_INPUT_BYTES, size);
  char digits[RF_SHA1_DIGITS + 1] = "";
  if (bytes != NULL) rf_sha1(bytes, *size, digits);
  if (strcmp(digits, name) == 0) return bytes;
  free(bytes);
  return NULL;
}

json_t *rf_inputs_in(const char *folder) {
  json_t *set = json_object();
  RF_SCOPED_BY(rf_free_list) char **names = rf_list_folder(folder);
  for (char **name = names; name != NULL && *name != NULL; name++) {
    size_t size = 0;
    RF_SCOPED char *bytes = read_input(folder, *name, &size);
    if (bytes != NULL) json_object_set_new(set, *name, json_true());
  }
  return set;
}

static bool write_input(const char *folder, const char *name, const char *bytes, size_t size) {
  RF_SCOPED char *draft = rf_format("%s/.draft-%d", folder, getpid());
  RF_SCOPED char *path = rf_format("%s/%s", folder, name);
  FILE *file = rf_make_folders(folder) ? fopen(draft, "we") : NULL;
  if (file == NULL) return false;
  bool is_written = fwrite(bytes, 1, size, file) == size;
  if (fclose(file) == 0 && is_written && rename(draft, path) == 0) return true;
  int error = errno;
  unlink(draft);
  errno = error;
  return false;
}

bool rf_copy_inputs(const json_t *names, const char *from, const char *to) {
  EACH_NAME(name, names) {
    size_t size = 0;
    RF_SCOPED char *bytes = rf_folder_has(to, name) ? NULL : read_input(from, name, &size);
    if (bytes != NULL && !write_input(to, name, bytes, size)) return false;
  }
  return true;
}

void rf_prune_inputs(const json_t *weighed, const json_t *kept, const char *folder) {
  json_auto_t *present = rf_inputs_in(folder);
  EACH_NAME(name, present) {
    if (json_object_get(weighed, name) == NULL || json_object_get(kept, name) != NULL) continue;
    RF_SCOPED char *path = rf_format("%s/%s", folder, name);
    unlink(path);
  }
}

// The merge drops an input that fails, though no other is worth as much. Its control file has a
// count, another line, the files, and then a line "FT N ..." for each that ran to its end.
static void keep_unfinished(const char *scratch, json_t *kept) {
  RF_SCOPED char *path = rf_format("%s/control", scratch);
  FILE *control = fopen(path, "re");
  if (control == NULL) return;
  json_auto_t *files = json_array();
  char *line = NULL;
  size_t capacity = 0;
  size_t count = 0;
  for (size_t number = 0; getline(&line, &capacity, control) > 0; number++) {
    line[strcspn(line, "\n")] = '\0';
    if (number == 0) count = strtoul(line, NULL, 10);
    if (number >= 2 && number < 2 + count) {
      json_array_append_new(files, json_string(basename(line)));
    } else if (strncmp(line, "FT ", 3) == 0) {
      json_array_set_new(files, strtoul(line + 3, NULL, 10), json_null());
    }
  }
  free(line);
  fclose(control);
  for (size_t i = 0; i < json_array_size(files); i++) {
    const char *name = json_string_value(json_array_get(files, i));
    if (name != NULL) json_object_set_new(kept, name, json_true());
  }
}

// The build with no sanitizer is the fastest, but a target need not have one.
static char *merging_binary(const rf_target *target) {
  RF_SCOPED char *plain = rf_target_binary(target, RF_NO_SANITIZER);
  RF_SCOPED char *usual = rf_target_binary(target, rf_first_sanitizer(target->sanitizers));
  return realpath(access(plain, X_OK) == 0 ? plain : usual, NULL);
}

static json_t *merge_in(const char *scratch, char *binary, const json_t *names, double time_s) {
  char *words[] = {binary, "-merge=1", "-timeout=60", "-merge_control_file=control",
                   "kept", "new",      NULL};
  const rf_process merge = {binary, words, scratch, .is_quiet = true, .time_s = time_s};
  RF_SCOPED_BY(rf_process_end_free) rf_process_end end = rf_run_process(&merge);
  if (end.was_stopped) return json_deep_copy(names);
  if (end.status != 0) {
    size_t length = strlen(end.errors);
    rf_complain("%s could not merge:\n%s", binary,
                end.errors + (length > MAX_SHOWN_BYTES ? length - MAX_SHOWN_BYTES : 0));
    return NULL;
  }
  RF_SCOPED char *folder = rf_format("%s/kept", scratch);
  json_t *kept = rf_inputs_in(folder);
  keep_unfinished(scratch, kept);
  return kept;
}

json_t *rf_minimise_inputs(const rf_target *target, const json_t *names, const char *folder,
                           double time_s) {
  RF_SCOPED_BY(rf_remove_temporary_folder) char *scratch = rf_make_temporary_folder("nightly");
  RF_SCOPED char *binary = scratch != NULL ? merging_binary(target) : NULL;
  if (binary != NULL) {
    RF_SCOPED char *kept = rf_format("%s/kept", scratch);
    RF_SCOPED char *fresh = rf_format("%s/new", scratch);
    if (rf_make_folders(kept) && rf_copy_inputs(names, folder, fresh)) {
      return merge_in(scratch, binary, names, time_s);
    }
  }
  rf_complain("cannot minimise the inputs of %s: %s", target->name, strerror(errno));
  return NULL;
}

bool rf_gather_inputs(const char *results, const char *carried) {
  RF_SCOPED_BY(rf_free_list) char **targets = rf_list_folder(results);
  for (char **target = targets; target != NULL && *target != NULL; target++) {
    RF_SCOPED char *from = rf_format("%s/%s/corpus", results, *target);
    RF_SCOPED char *to = rf_format("%s/%s", carried, *target);
    json_auto_t *names = rf_inputs_in(from);
    if (!rf_copy_inputs(names, from, to)) return false;
  }
  return true;
}
