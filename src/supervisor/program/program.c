#include "supervisor/program/program.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/program/binary.h"
#include "supervisor/program/env_prefix.h"
#include "supervisor/program/files/keeper.h"
#include "supervisor/program/files/scratch.h"
#include "supervisor/program/input.h"

static char *locate(const char *word, char **problem) {
  if (strchr(word, '/') == NULL) {
    char *path = rf_find_program(word);
    if (path != NULL) return path;
    *problem = rf_format("there is no program \"%s\" in PATH%s", word,
                         access(word, X_OK) == 0 ? ": put ./ before it" : "");
  } else if (access(word, X_OK) != 0 || rf_is_folder(word)) {
    *problem = rf_format("cannot run %s: %s", word, strerror(rf_is_folder(word) ? EISDIR : errno));
  } else {
    return rf_format("%s", word);
  }
  return NULL;
}

// The name becomes a folder under --out, and a word in a case.
static void name_after(rf_target *named, const char *path) {
  RF_SET_TEXT(named->name, strrchr(path, '/') + 1);
  for (char *each = named->name; *each != '\0'; each++) {
    bool is_plain = isalnum((unsigned char)*each) || strchr("-+.", *each) != NULL;
    if (!is_plain || (each == named->name && *each == '.')) *each = '_';
  }
}

static rf_exit refuse(const char *path, const char *cause, char **problem) {
  *problem = rf_format("%s %s", path, cause);
  return RF_EXIT_UNJUDGED;
}

bool rf_can_keep_files_apart(void) {
  rf_scratch_sweep();
  char *obstacle = rf_keeper_obstacle();
  if (obstacle == NULL) return true;
  rf_complain("could not judge: " RF_CANNOT_ISOLATE, obstacle);
  free(obstacle);
  return false;
}

rf_exit rf_open_program(rf_program_target *opened, char *const *words, bool real_files,
                        char **problem) {
  rf_whole_program *program = &opened->program;
  *program = (rf_whole_program){.words = words,
                                .path = locate(words[0], problem),
                                .tested = rf_program_behind_env(words),
                                .runtime = rf_beside_riffle("lib/riffle/libriffle-run.so"),
                                .input = -1,
                                .input_holder = getpid(),
                                .uses_real_files = real_files};
  if (program->path == NULL) return RF_EXIT_USAGE;
  const char *folder = rf_env_folder(words);
  if (folder != NULL && !rf_is_folder(folder)) {
    *problem = rf_format("there is no folder %s to run it in", folder);
    return RF_EXIT_USAGE;
  }
  if (program->tested == NULL) program->tested = rf_format("%s", program->path);
  rf_sanitizer sanitizer = RF_NO_SANITIZER;
  const char *refusal = rf_inspect_binary(program->tested, &sanitizer);
  if (refusal != NULL) return refuse(words[rf_env_prefix_length(words)], refusal, problem);
  program->has_sanitizer = sanitizer != RF_NO_SANITIZER;
  if (access(program->runtime, R_OK) != 0) return refuse(program->runtime, "is missing", problem);
  opened->target = (rf_target){.program = program,
                               .explore = "scheduler.spins=1 scheduler.loading=1",
                               .sanitizers = 1U << sanitizer};
  name_after(&opened->target, program->path);
  return RF_EXIT_CLEAN;
}

void rf_close_program(rf_program_target *opened) {
  free(opened->program.path);
  free(opened->program.tested);
  free(opened->program.runtime);
  opened->program = (rf_whole_program){0};
}

static rf_program_target only;

rf_exit rf_choose_program_without_input(char *const *words, bool real_files,
                                        const rf_target **chosen) {
  if (*chosen != NULL) return rf_complain("give --target or a program, not both");
  rf_close_program(&only);
  RF_SCOPED char *problem = NULL;
  rf_exit exit = rf_open_program(&only, words, real_files, &problem);
  if (exit != RF_EXIT_CLEAN) {
    rf_complain("%s%s", exit == RF_EXIT_UNJUDGED ? "could not judge: " : "", problem);
    return exit;
  }
  if (!real_files && !rf_can_keep_files_apart()) return RF_EXIT_UNJUDGED;
  *chosen = &only.target;
  return RF_EXIT_CLEAN;
}

rf_exit rf_choose_program(char *const *words, bool real_files, const rf_target **chosen) {
  rf_exit exit = rf_choose_program_without_input(words, real_files, chosen);
  if (exit != RF_EXIT_CLEAN) return exit;
  return rf_take_standard_input(&only.target, &only.program) ? RF_EXIT_CLEAN : RF_EXIT_USAGE;
}
