#include "supervisor/program/whole_program.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "protocol/preload.h"
#include "supervisor/console.h"
#include "supervisor/files.h"
#include "supervisor/program/env_prefix.h"
#include "supervisor/program/test_command.h"

enum { TAIL_LINES = 30, TAIL_BYTES = 3000 };

static char *path_of_descriptor(int file) {
  return rf_format("/proc/self/fd/%d", file);
}

// Opened anew, so that workers do not share an offset.
static void open_input(const rf_whole_program *program) {
  char *path = program->input >= 0 ? path_of_descriptor(program->input) : rf_format("/dev/null");
  int file = open(path, O_RDONLY | O_CLOEXEC);
  free(path);
  if (file < 0) file = program->input;
  if (file >= 0) dup2(file, STDIN_FILENO);
  lseek(STDIN_FILENO, program->input_offset, SEEK_SET);
}

static void put_first(const char *variable, const char *options) {
  const char *rest = getenv(variable);
  char *all = rf_format("%s:%s", options, rest != NULL ? rest : "");
  setenv(variable, all, 1);
  free(all);
}

// The loader splits its list at spaces and colons, so such a path goes by a descriptor's name.
void rf_preload(const char *library) {
  bool is_plain = strpbrk(library, " :") == NULL;
  char *own = is_plain ? rf_format("%s", library) : path_of_descriptor(open(library, O_RDONLY));
  put_first("LD_PRELOAD", own);
  free(own);
}

bool rf_narrow_to_test(rf_whole_program *program, const rf_test_terms *test) {
  char *const *suite = rf_apply_env_prefix(program->words);
  if (suite == NULL) return false;
  program->words = rf_test_words(suite, test).items;
  program->path = program->tested = rf_program_behind_env(program->words);
  program->stand_in = rf_framework_library(test->framework);
  program->input = -1;
  rf_set_framework_variables(test->framework);
  // Runs cannot share a start-up that changes files, if they change some too.
  if (test->framework == RF_PYTEST) setenv("PYTHONDONTWRITEBYTECODE", "1", 1);
  errno = ENOENT;
  return program->path != NULL;
}

void rf_become_program(const rf_whole_program *program) {
  open_input(program);
  const char *users = getenv("LD_PRELOAD");
  if (users != NULL) setenv(RF_SAVED_PREFIX "LD_PRELOAD", users, 1);
  if (program->has_sanitizer) rf_preload(rf_beside_riffle("lib/riffle/libriffle-new.so"));
  if (program->stand_in != NULL) rf_preload(program->stand_in);
  rf_preload(program->runtime);
  put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
  put_first("TSAN_OPTIONS", "atexit_sleep_ms=0:report_thread_leaks=0");
  // The same addresses in every worker, where that is allowed, for programs that hash or sort them.
  personality((unsigned long)personality(0xffffffff) | ADDR_NO_RANDOMIZE);
  execv(program->path, program->words);
}

static char *save_input(const rf_whole_program *program, const char *link, const char *case_path) {
  size_t size = 0;
  char *bytes = rf_read_file(link, (size_t)1 << 30, &size);
  char *folder = rf_format("%s", case_path);
  char *stem = rf_format("%s/stdin", dirname(folder));
  size_t skipped = (size_t)program->input_offset;
  char *saved = bytes != NULL && size > skipped
                    ? rf_save_private_file(stem, "txt", bytes + skipped, size - skipped)
                    : NULL;
  free(stem);
  free(folder);
  free(bytes);
  return saved;
}

// A file with the program's input, or NULL if it had none.
static char *input_file(const rf_whole_program *program, const char *case_path) {
  struct stat status;
  if (fstat(program->input, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
  char *link = path_of_descriptor(program->input);
  char *path = program->input_offset == 0 ? realpath(link, NULL) : NULL;
  if (path == NULL) path = save_input(program, link, case_path);
  free(link);
  return path;
}

char *rf_program_replay_words(const rf_whole_program *program, const rf_test_terms *test,
                              const char *case_path) {
  char *input = rf_is_test(test) ? NULL : input_file(program, case_path);
  RF_SCOPED_BY(rf_free_list) char **words = rf_test_words(program->words, test).items;
  char *parts[] = {rf_shell_quote(case_path), rf_shell_words((const char *const *)words),
                   rf_shell_quote(input != NULL ? input : "")};
  char *text =
      rf_format("%s%s -- %s%s%s", program->uses_real_files ? "--real-files " : "", parts[0],
                parts[1], input != NULL ? " < " : "", input != NULL ? parts[2] : "");
  for (size_t i = 0; i < RF_COUNT(parts); i++) free(parts[i]);
  free(input);
  return text;
}

char *rf_output_tail(const char *output) {
  if (output == NULL || output[0] == '\0') return NULL;
  const char *end = output + strlen(output);
  const char *start = end - 1;
  for (int lines = 0; start > output && end - start < TAIL_BYTES; start--) {
    if (start[-1] == '\n' && ++lines == TAIL_LINES) break;
  }
  return rf_format("%s\n%s", start == output ? "Its output:" : "The end of its output:", start);
}
