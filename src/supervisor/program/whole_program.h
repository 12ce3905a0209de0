// A whole program in place of a target's binary. program.h makes one from a command line.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_WHOLE_PROGRAM_H
#define RIFFLE_SUPERVISOR_PROGRAM_WHOLE_PROGRAM_H

#include <stdbool.h>
#include <sys/types.h>

#include "protocol/test.h"

typedef struct {
  char *const *words;  // as the user gave them, ended by NULL
  char *path;
  char *tested;    // the same, or the file that `env` runs
  char *runtime;   // the library to preload
  char *stand_in;  // and one for a test's framework, or NULL
  int input;       // a descriptor of what every run reads, or -1 for nothing
  off_t input_offset;
  pid_t input_holder;  // riffle itself
  bool uses_real_files;
  bool input_is_pipe;  // as the user gave it
  bool has_sanitizer;
} rf_whole_program;

// In a new worker: makes `*program` the command of that test alone, and takes on the folder and
// variables that it names, so that riffle's own come on top. On failure, errno says why.
bool rf_narrow_to_test(rf_whole_program *program, const rf_test_terms *test);
// Then: sets up its input and environment and runs the program. Returns on failure.
void rf_become_program(const rf_whole_program *program);
// Puts a library first in LD_PRELOAD.
void rf_preload(const char *library);

// What follows `riffle replay` for the case, for the caller to free. An input that no file holds is
// first saved beside the case.
char *rf_program_replay_words(const rf_whole_program *program, const rf_test_terms *test,
                              const char *case_path);

// The last lines of what a run printed, for the caller to free; or NULL if it printed nothing.
char *rf_output_tail(const char *output);

#endif
