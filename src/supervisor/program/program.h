// A whole program as a target.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_PROGRAM_H
#define RIFFLE_SUPERVISOR_PROGRAM_PROGRAM_H

#include "supervisor/console.h"
#include "supervisor/process/target.h"

// Makes a target of the words after "--", and takes riffle's standard input for it. `*chosen` must
// be NULL, and the target lasts until the next call. It has complained unless it gives
// RF_EXIT_CLEAN.
rf_exit rf_choose_program(char *const *words, bool real_files, const rf_target **chosen);
rf_exit rf_choose_program_without_input(char *const *words, bool real_files,
                                        const rf_target **chosen);

// One of many programs, which read no input.
typedef struct {
  rf_whole_program program;
  rf_target target;
} rf_program_target;

// It must not be moved afterwards. Unless it gives RF_EXIT_CLEAN, the caller frees `*problem`.
rf_exit rf_open_program(rf_program_target *opened, char *const *words, bool real_files,
                        char **problem);
void rf_close_program(rf_program_target *opened);
// It complains if not.
bool rf_can_keep_files_apart(void);

#endif
