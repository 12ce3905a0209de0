// Telling a case from a raw input, and both from a file that is neither.
#include "supervisor/cli/load.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "protocol/pasted.h"
#include "protocol/preload.h"
#include "supervisor/console.h"
#include "supervisor/files.h"

enum { MAX_FILE_BYTES = 64 << 20, SHA1_DIGITS = 40 };

typedef struct {
  char *bytes;
  size_t size;
} contents;

// libFuzzer saves these only for a failure.
static bool is_artifact(const char *path) {
  static const char *const prefixes[] = {"crash-", "leak-",           "timeout-",
                                         "oom-",   "minimized-from-", "clusterfuzz-testcase-"};
  const char *slash = strrchr(path, '/');
  const char *name = slash != NULL ? slash + 1 : path;
  for (size_t i = 0; i < RF_COUNT(prefixes); i++) {
    if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return true;
  }
  return false;
}

// libFuzzer names its corpus and its artifacts after their SHA-1.
static bool is_libfuzzers(const char *path) {
  size_t length = strlen(path);
  return length >= SHA1_DIGITS &&
         strspn(path + length - SHA1_DIGITS, "0123456789abcdef") == SHA1_DIGITS;
}

static bool has_at(const contents *file, size_t offset, const char *mark) {
  return file->size >= offset + strlen(mark) &&
         memcmp(file->bytes + offset, mark, strlen(mark)) == 0;
}

static bool is_archive(const contents *file) {
  static const char *const marks[] = {"\x1f\x8b\x08",     "PK\x03\x04", "PK\x05\x06", "\xfd\x37zXZ",
                                      "\x28\xb5\x2f\xfd", "7z\xbc\xaf", "Rar!\x1a"};
  for (size_t i = 0; i < RF_COUNT(marks); i++) {
    if (has_at(file, 0, marks[i])) return true;
  }
  return has_at(file, 257, "ustar") || (has_at(file, 0, "BZh") && has_at(file, 4, "1AY&SY"));
}

// Lines of text, or the first letters of a case. A fuzzer's bytes are neither.
static bool is_text(const contents *file) {
  enum { FEW_BYTES = 24 };
  if (file->size > 3 && strncasecmp(file->bytes, RF_CASE_MAGIC, file->size) == 0) return true;
  if (file->size < FEW_BYTES) return false;
  rf_lines lines = rf_lines_open(file->bytes, file->size);
  size_t length = strlen(lines.text);
  size_t plain = 0;
  for (const char *at = lines.text; *at != '\0'; at++) plain += (unsigned char)*at < 0x80;
  bool has_form = strchr(lines.text, '\n') != NULL || strchr("{<", lines.text[0]) != NULL;
  free(lines.text);
  return lines.binary_line == 0 && has_form && plain >= length - length / 8;
}

// corpus/TARGET/FILE, or OUT/TARGET/corpus/FILE.
static const rf_target *target_of_folder(const char *path) {
  RF_SCOPED char *full = realpath(path, NULL);
  const rf_target *target = NULL;
  char *folder = full;
  for (int level = 0; level < 2 && target == NULL && folder != NULL; level++) {
    folder = dirname(folder);
    target = rf_target_find(strrchr(folder, '/') + 1);
  }
  return target;
}

static const char *take_as_raw(const contents *file, rf_loaded *loaded) {
  if (file->size > RF_MAX_INPUT) return "it is no case, and a raw input has at most 1 MiB";
  rf_case_free(&loaded->parsed);
  loaded->parsed = (rf_case){.input = rf_duplicate(file->bytes, file->size, 1),
                             .input_size = (uint32_t)file->size};
  loaded->is_raw = true;
  loaded->is_artifact = is_artifact(loaded->path);
  return NULL;
}

static const char *refuse_non_case(const char *path, const contents *file) {
  if (is_archive(file)) return "it is an archive: unpack it, and give the cases inside";
  if (rf_is_named_as_case(path) && file->size == 0) return "the case is empty";
  if (!rf_is_named_as_case(path) && !is_text(file)) return NULL;
  if (strncasecmp(file->bytes, RF_CASE_MAGIC, file->size) == 0) {
    return "line 1: the case is cut off";
  }
  return "line 1: a case starts with \"" RF_CASE_MAGIC
         " 1\": this is a report, other text, or a "
         "case that has lost its beginning";
}

// libFuzzer mutates the cases in its corpus too. One that still parses runs as the case that it
// now is, but nothing that it says of its past is true.
static void forget_origin(rf_loaded *loaded, const rf_target *target) {
  rf_case *parsed = &loaded->parsed;
  parsed->rule[0] = parsed->sanitizer[0] = parsed->commit[0] = '\0';
  parsed->build[0] = parsed->subject[0] = '\0';
  parsed->scheduled = loaded->is_mutant = true;
  if (target != NULL) RF_SET_TEXT(parsed->target, target->name);
}

// Gives the reason to refuse the file, or NULL.
static const char *interpret(const contents *file, const rf_target *target, rf_loaded *loaded,
                             rf_case_error *error) {
  const char *path = loaded->path;
  rf_case_status status = rf_case_parse(file->bytes, file->size, &loaded->parsed, error);
  // Any bytes at all are fit for a parser, even another target's case.
  if (target != NULL && target->is_parser && !rf_is_named_as_case(path)) {
    bool is_its_own = status == RF_CASE_READ && loaded->parsed.input_size > 0 &&
                      strcasecmp(loaded->parsed.target, target->name) == 0 && !is_libfuzzers(path);
    return is_its_own ? NULL : take_as_raw(file, loaded);
  }
  if (is_libfuzzers(path) && status != RF_CASE_READ) return take_as_raw(file, loaded);
  if (is_libfuzzers(path)) forget_origin(loaded, target);
  if (status == RF_CASE_READ) return NULL;
  if (status == RF_CASE_DAMAGED && !is_archive(file)) return error->text;
  const char *refusal = refuse_non_case(path, file);
  return refusal != NULL ? refusal : take_as_raw(file, loaded);
}

bool rf_load(const char *path, const rf_target *chosen, rf_loaded *loaded) {
  *loaded = (rf_loaded){.path = path};
  contents file = {0};
  file.bytes = rf_read_file(path, MAX_FILE_BYTES, &file.size);
  rf_case_error error;
  const char *refusal = errno == EFBIG ? "a case has at most 64 MiB" : strerror(errno);
  if (file.bytes != NULL) {
    refusal = interpret(&file, chosen != NULL ? chosen : target_of_folder(path), loaded, &error);
  }
  free(file.bytes);
  if (refusal == NULL) return true;
  rf_complain("%s: %s", path, refusal);
  rf_case_free(&loaded->parsed);
  return false;
}

const rf_target *rf_target_of(const rf_loaded *loaded, const rf_target *chosen) {
  if (chosen != NULL) return chosen;
  const char *path = loaded->path;
  const rf_target *home = target_of_folder(path);
  if (loaded->is_raw && home == NULL) {
    rf_complain("%s: %s, and a raw input names no target: give --target", path,
                loaded->parsed.input_size == 0 ? "the file is empty" : "it is no case");
  }
  if (loaded->is_raw) return home;
  if (strncmp(loaded->parsed.subject, RF_PROGRAM_SUBJECT, strlen(RF_PROGRAM_SUBJECT)) == 0) {
    rf_complain("%s: this is a case of the program \"%s\": add -- PROGRAM ARGS", path,
                loaded->parsed.target);
    return NULL;
  }
  // Only a name: a case never says what path to run.
  const char *name = loaded->parsed.target;
  const rf_target *target = strchr(name, '/') == NULL ? rf_target_find(name) : NULL;
  if (target == NULL) {
    rf_complain("%s: unknown target \"%s\": build it, or give --target", path, name);
  }
  // In the correct target's folder, a planted bug's case is a regression for the correct code.
  return target != NULL && home != NULL && strcmp(target->planted_in, home->name) == 0 ? home
                                                                                       : target;
}
