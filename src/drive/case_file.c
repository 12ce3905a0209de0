#include "drive/case_file.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "case/memory.h"
#include "drive/console.h"
#include "drive/files.h"
#include "program/protocol.h"

enum { MAX_FILE_BYTES = 64 << 20 };

static const char original_extension[] = "original.case";

static char *save(const rf_case *saved, const char *stem, const char *extension) {
  char *text = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&text, &size);
  if (memory == NULL) return NULL;
  rf_case_write(saved, memory);
  char *folder = rf_format("%s", stem);
  bool ready = fclose(memory) == 0 && rf_make_folders(dirname(folder));
  char *path = ready ? rf_save_new_file(stem, extension, text, size) : NULL;
  free(folder);
  free(text);
  return path;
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
  char *stem = rf_case_stem(saved, out);
  char *path = rf_save_case_as(saved, stem);
  free(stem);
  return path;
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
  char *shrunk = rf_format("%.*scase", (int)(strlen(path) - strlen(original_extension)), path);
  bool exists = access(shrunk, F_OK) == 0;
  free(shrunk);
  return exists;
}

char *rf_command_to_replay(const rf_target *target, const char *case_path) {
  char *program = rf_shell_quote(rf_program());
  char *path = rf_shell_quote(case_path);
  char *mention = target->mention != NULL ? rf_shell_quote(target->mention) : NULL;
  char *rest = target->program != NULL ? rf_program_replay_words(target->program, case_path) : NULL;
  char *command = mention != NULL ? rf_format("%s replay --target %s %s", program, mention, path)
                  : rest != NULL  ? rf_format("%s replay %s %s", program, path, rest)
                                  : rf_format("%s replay %s", program, path);
  free(program);
  free(path);
  free(mention);
  free(rest);
  return command;
}

// Gives the reason to refuse the file, or NULL.
static const char *interpret(const char *path, rf_loaded *loaded, rf_case_error *error) {
  switch (rf_case_parse(loaded->bytes, loaded->size, &loaded->parsed, error)) {
    case RF_CASE_READ:
      return NULL;
    case RF_CASE_DAMAGED:
      return error->text;
    case RF_CASE_NOT_A_CASE:
      break;
  }
  if (rf_ends_with(path, ".case")) {
    return loaded->size == 0 ? "the case is empty" : "a case starts with \"riffle-case 1\"";
  }
  loaded->is_raw = true;
  return loaded->size > RF_MAX_INPUT ? "it is no case, and a raw input has at most 1 MiB" : NULL;
}

bool rf_load(const char *path, rf_loaded *loaded) {
  *loaded = (rf_loaded){0};
  loaded->bytes = rf_read_file(path, MAX_FILE_BYTES, &loaded->size);
  rf_case_error error;
  const char *refusal = loaded->bytes != NULL ? interpret(path, loaded, &error)
                        : errno == EFBIG      ? "a case has at most 64 MiB"
                                              : strerror(errno);
  if (refusal == NULL) return true;
  rf_complain("%s: %s", path, refusal);
  rf_loaded_free(loaded);
  return false;
}

void rf_loaded_free(rf_loaded *loaded) {
  rf_case_free(&loaded->parsed);
  free(loaded->bytes);
  loaded->bytes = NULL;
}

// corpus/TARGET/FILE, or OUT/TARGET/corpus/FILE.
static const rf_target *target_of_folder(const char *path) {
  char *full = realpath(path, NULL);
  const rf_target *target = NULL;
  char *folder = full;
  for (int level = 0; level < 2 && target == NULL && folder != NULL; level++) {
    folder = dirname(folder);
    target = rf_target_find(strrchr(folder, '/') + 1);
  }
  free(full);
  return target;
}

const rf_target *rf_target_of(const char *path, const rf_loaded *loaded, const rf_target *chosen) {
  if (chosen != NULL) return chosen;
  if (loaded->is_raw) {
    const rf_target *target = target_of_folder(path);
    if (target != NULL) return target;
    rf_complain("%s: %s, and a raw input names no target: give --target", path,
                loaded->size == 0 ? "the file is empty" : "it is no case");
    return NULL;
  }
  // Only a name: a case never says what path to run.
  const char *name = loaded->parsed.target;
  if (strncmp(loaded->parsed.subject, RF_PROGRAM_SUBJECT, strlen(RF_PROGRAM_SUBJECT)) == 0) {
    rf_complain("%s: this is a case of the program \"%s\": add -- PROGRAM ARGS", path, name);
    return NULL;
  }
  const rf_target *target = strchr(name, '/') == NULL ? rf_target_find(name) : NULL;
  if (target == NULL) {
    rf_complain("%s: unknown target \"%s\": build it, or give --target", path, name);
  }
  return target;
}
