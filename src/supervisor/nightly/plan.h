// A night's plan: what to search. docs/nightly.md describes the file.
#ifndef RIFFLE_SUPERVISOR_NIGHTLY_PLAN_H
#define RIFFLE_SUPERVISOR_NIGHTLY_PLAN_H

#include <jansson.h>

#include "supervisor/nightly/lines.h"
#include "supervisor/process/target.h"

// A target, or a line of `run`, `test` or `client`.
typedef struct {
  unsigned line;            // 0 if an option or riffle itself added it
  const rf_target *target;  // or NULL
  rf_words words;           // otherwise the command, from its name on
  char *input;              // the file for its standard input, or NULL
  char *cases;              // the folder of its committed cases, or NULL
  char *name;               // in the report; "" for a suite whose tests keep their own
  unsigned weight;
  bool is_canary;
  bool is_split;  // a suite whose tests are shared among the shards
} rf_entry;

typedef struct {
  const char *path;
  bool ignores_known;  // an option names another file
  // The rest is what has been read.
  rf_entry *entries;
  size_t count;
  double time_s;  // 0 if not given
  char *known;    // the path of the known findings, or NULL
  bool has_defaults;
} rf_plan_file;

// Each of these complains and returns false at a mistake, which in the file it names by its line.
bool rf_read_plan(rf_plan_file *plan);
// Adds the targets that a name, a path or a pattern of either stands for.
bool rf_plan_add(rf_plan_file *plan, const char *word);
// Leaves the canaries and what these words name: entries of the plan, or else targets.
bool rf_plan_narrow(rf_plan_file *plan, const rf_words *words);

// A plan that takes the default targets also takes any built one that has a known finding.
void rf_plan_add_known(rf_plan_file *plan, const json_t *known);
// The entry, other than a canary, with this name; or NULL.
const rf_entry *rf_plan_find(const rf_plan_file *plan, const char *name);
void rf_plan_file_free(rf_plan_file *plan);

// Whether it is a line of this command.
bool rf_entry_is(const rf_entry *entry, const char *command);
// How a command line names the target.
const char *rf_target_word(const rf_target *target);

#endif
