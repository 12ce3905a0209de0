// A command that starts with `env`, which is how a test's folder and variables are written.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_ENV_PREFIX_H
#define RIFFLE_SUPERVISOR_PROGRAM_ENV_PREFIX_H

#include <stdbool.h>
#include <stddef.h>

// The index of the program in `env [-C DIR] [-u NAME]... [NAME=VALUE]... PROGRAM`, or else 0.
size_t rf_env_prefix_length(char *const *words);
// Its DIR, or NULL.
const char *rf_env_folder(char *const *words);
// The file that the command would run in the end, for the caller to free; or NULL.
char *rf_program_behind_env(char *const *words);
// Does to this process what the prefix says. Gives the words after it, or NULL and sets errno.
char *const *rf_apply_env_prefix(char *const *words);

#endif
