// Targets. Each is a folder with target.txt, a binary for each sanitizer, and perhaps a corpus.
#ifndef RIFFLE_SUPERVISOR_PROCESS_TARGET_H
#define RIFFLE_SUPERVISOR_PROCESS_TARGET_H

#include "protocol/case.h"
#include "supervisor/program/whole_program.h"

typedef enum { RF_ADDRESS, RF_THREAD, RF_NO_SANITIZER, RF_SANITIZER_COUNT } rf_sanitizer;

const char *rf_sanitizer_name(rf_sanitizer sanitizer);
bool rf_sanitizer_parse(const char *name, rf_sanitizer *sanitizer);

typedef struct {
  char name[RF_NAME_SIZE];
  char *folder;
  char *mention;  // how to name it to `--target`, if its name alone would not find it
  char summary[RF_MESSAGE_SIZE];
  char note[RF_MESSAGE_SIZE];
  char explore[RF_MESSAGE_SIZE];  // the draws that `riffle explore` varies, as --draw takes them
  char commit[RF_NAME_SIZE];
  char planted_in[RF_NAME_SIZE];  // for a planted bug: the correct target,
  char rule[RF_RULE_SIZE];        // and the rule that counts as finding it
  bool can_fuzz;
  bool can_stress;
  bool is_parser;
  bool is_built_in;
  bool named_only;
  unsigned sanitizers;              // the default set, a bit for each
  const rf_whole_program *program;  // or NULL. With one, there is no folder.
} rf_target;

// By name, among riffle's own and those in the folders of RIFFLE_TARGETS; or by a path to the
// target's folder. NULL if there is none. Targets live as long as the process.
const rf_target *rf_target_find(const char *name);
// The same, but complains.
const rf_target *rf_target_require(const char *name);
// All that have names, sorted, ended by NULL.
const rf_target *const *rf_all_targets(void);

// The caller frees it.
char *rf_target_binary(const rf_target *target, rf_sanitizer sanitizer);
rf_sanitizer rf_first_sanitizer(unsigned set);
// Those under which the rule can be seen.
unsigned rf_sanitizers_of_rule(const char *rule);
// Those of `sanitizers` under which some rule that the filter wants can be seen.
unsigned rf_sanitizers_that_show(const rf_filter *filter, unsigned sanitizers);

#endif
