#include "supervisor/program/env_prefix.h"

#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/files.h"

static bool is_option(const char *word) {
  return strcmp(word, "-C") == 0 || strcmp(word, "-u") == 0;
}

static size_t end_of_options(char *const *words) {
  size_t at = 1;
  while (words[at] != NULL && is_option(words[at]) && words[at + 1] != NULL) at += 2;
  return at;
}

size_t rf_env_prefix_length(char *const *words) {
  if (strcmp(basename(words[0]), "env") != 0) return 0;
  size_t at = end_of_options(words);
  while (words[at] != NULL && words[at][0] != '-' && strchr(words[at], '=') != NULL) at++;
  return words[at] != NULL && words[at][0] != '-' ? at : 0;
}

const char *rf_env_folder(char *const *words) {
  size_t end = rf_env_prefix_length(words) > 0 ? end_of_options(words) : 0;
  for (size_t at = 1; at < end; at += 2) {
    if (strcmp(words[at], "-C") == 0) return words[at + 1];
  }
  return NULL;
}

char *rf_program_behind_env(char *const *words) {
  const char *program = words[rf_env_prefix_length(words)];
  if (strchr(program, '/') == NULL) return rf_find_program(program);
  const char *folder = program[0] != '/' ? rf_env_folder(words) : NULL;
  return folder != NULL ? rf_format("%s/%s", folder, program) : rf_format("%s", program);
}

char *const *rf_apply_env_prefix(char *const *words) {
  size_t length = rf_env_prefix_length(words);
  if (length == 0) return words;
  size_t at = 1;
  for (; at < end_of_options(words); at += 2) {
    bool is_folder = strcmp(words[at], "-C") == 0;
    if ((is_folder ? chdir(words[at + 1]) : unsetenv(words[at + 1])) != 0) return NULL;
  }
  for (; at < length; at++) putenv(words[at]);
  return words + length;
}
