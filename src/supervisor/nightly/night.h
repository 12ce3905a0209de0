// One shard of a night. It runs riffle's other commands one after another into one result folder:
// canaries.c shows that they can fail, corpus.c replays and carries the corpus, and turns.c shares
// the time among the searches.
#ifndef RIFFLE_SUPERVISOR_NIGHTLY_NIGHT_H
#define RIFFLE_SUPERVISOR_NIGHTLY_NIGHT_H

#include "base/random.h"
#include "supervisor/nightly/plan.h"
#include "supervisor/nightly/process.h"
#include "supervisor/search/journal.h"

typedef struct {
  const rf_plan_file *plan;
  json_t *known;
  rf_budget budget;  // `runs` is for each search
  uint32_t shard, shards;
  uint32_t jobs;  // 0 if not given
  bool is_narrowed;
  const char *folder;
  const char *carried;
} rf_night_settings;

// Before anything can go wrong, so that an earlier night's green does not stand in for this one.
// It complains if it returns false.
bool rf_set_aside_earlier_night(const char *folder);
// Has each line's own command judge its words, with no run. It complains of the first that is
// refused, by its line.
bool rf_check_plan(const rf_plan_file *plan);
// All that it has to tell is in the result folder. It returns false if that could not be written.
bool rf_run_night(const rf_night_settings *settings);
// How many of the entries carry inputs from night to night.
size_t rf_count_corpora(const rf_plan_file *plan);

// The rest is for the files of this folder.

typedef struct {
  const rf_night_settings *settings;
  rf_journal *journal;
  rf_random dice;
  double started_s, end_s;  // the end is INFINITY if only runs bound the night
  bool has_stopped;
} rf_night;

// One command of riffle's.
typedef struct {
  rf_words words;       // from the command's name on
  const char *subject;  // as a message names it
  const char *name;     // of the entry whose results it records, or NULL
  const char *input;
  const cpu_set_t *cores;
  double time_s;  // that it was given, or 0
  bool is_quiet;
} rf_night_command;

// Gives its --json lines as an array, and frees its words. If it cannot judge or it hangs, the
// shard is incomplete.
json_t *rf_night_run(rf_night *night, rf_night_command *command);
// The entry's command, with `options` before its own. A target's is `search`.
rf_words rf_entry_words(const rf_entry *entry, const char *search, const rf_words *options);
// Its target's name, or its place in the plan. The caller frees it.
char *rf_describe_entry(const rf_night *night, const rf_entry *entry);

__attribute__((format(printf, 1, 2))) void rf_night_say(const char *format, ...);
// Makes the shard incomplete.
__attribute__((format(printf, 2, 3))) void rf_night_problem(rf_night *night, const char *format,
                                                            ...);
bool rf_night_goes_on(rf_night *night);

void rf_try_canaries(rf_night *night);
void rf_carry_in(rf_night *night);
void rf_replay_corpora(rf_night *night);
void rf_take_turns(rf_night *night);
void rf_carry_out(rf_night *night);

#endif
