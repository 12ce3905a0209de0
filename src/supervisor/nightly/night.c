#include "supervisor/nightly/night.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "supervisor/files.h"
#include "supervisor/report/publish.h"
#include "supervisor/temporary.h"

// A command that is past its time and has recorded nothing for this long counts as hung. Shrinking
// and the watchdog need some minutes, and far more on a slow machine.
enum { SILENCE_S = 900 };

__attribute__((format(printf, 1, 0))) static char *format_text(const char *format,
                                                               va_list arguments) {
  rf_capture capture;
  vfprintf(rf_capture_begin(&capture), format, arguments);
  return rf_capture_end(&capture);
}

void rf_night_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  RF_SCOPED char *text = format_text(format, arguments);
  va_end(arguments);
  fprintf(stderr, "== %s\n", text);
}

void rf_night_problem(rf_night *night, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  RF_SCOPED char *text = format_text(format, arguments);
  va_end(arguments);
  rf_night_say("%s", text);
  rf_journal_note(night->journal, "problem", json_pack("{s:o}", "text", rf_json_text(text)));
}

bool rf_night_goes_on(rf_night *night) {
  if (rf_interrupted() && !night->has_stopped) {
    night->has_stopped = true;
    rf_night_problem(night, "the job stopped: it was interrupted");
  }
  return !night->has_stopped;
}

rf_words rf_entry_words(const rf_entry *entry, const char *search, const rf_words *options) {
  rf_words words = {0};
  rf_add_word(&words, entry->target != NULL ? search : entry->words.items[0]);
  if (entry->target != NULL) rf_add_word(&words, rf_target_word(entry->target));
  for (size_t i = 0; i < options->count; i++) rf_add_word(&words, options->items[i]);
  for (size_t i = 1; i < entry->words.count; i++) rf_add_word(&words, entry->words.items[i]);
  return words;
}

// It is started as the user typed riffle, so that the commands which it prints can be pasted.
static rf_process_end run_riffle(const rf_night_command *command, const char *watched) {
  RF_SCOPED_BY(rf_free_words) rf_words line = {0};
  rf_add_word(&line, rf_program());
  rf_add_word(&line, command->words.items[0]);
  rf_add_word(&line, "--json");
  if (command->name != NULL)
    rf_words_add(&line, rf_format("--" RF_PLAN_OPTION "=%s", command->name));
  for (size_t i = 1; i < command->words.count; i++) rf_add_word(&line, command->words.items[i]);
  RF_SCOPED char *self = realpath("/proc/self/exe", NULL);
  return rf_run_process(&(rf_process){.program = self != NULL ? self : rf_program(),
                                      .words = line.items,
                                      .input = command->input,
                                      .cores = command->cores,
                                      .is_quiet = command->is_quiet,
                                      .time_s = command->time_s,
                                      .silence_s = SILENCE_S,
                                      .watched = watched});
}

static json_t *parse_results(char *output) {
  json_t *results = json_array();
  for (char *line; (line = strsep(&output, "\n")) != NULL;) {
    json_array_append_new(results, json_loads(line, JSON_ALLOW_NUL, NULL));
  }
  return results;
}

// The last that a command has said of bad usage or of a failure, without its "riffle: ".
static const char *complaint_in(char *errors) {
  static const char start[] = "riffle: ";
  const char *last = "";
  for (char *line; (line = strsep(&errors, "\n")) != NULL;) {
    if (strncmp(line, start, strlen(start)) == 0) last = line + strlen(start);
  }
  return last;
}

static void show(const rf_night_command *command) {
  RF_SCOPED char *words = rf_shell_words((const char *const *)command->words.items);
  fprintf(stderr, "\n$ %s %s%s\n", rf_program(), words,
          command->cores != NULL ? "  # on one core" : "");
}

json_t *rf_night_run(rf_night *night, rf_night_command *command) {
  RF_SCOPED_BY(rf_free_words) rf_words words = command->words;
  if (!rf_night_goes_on(night)) return json_array();
  if (!command->is_quiet) show(command);
  RF_SCOPED char *journal = rf_format("%s/" RF_JOURNAL_NAME, night->settings->folder);
  RF_SCOPED_BY(rf_process_end_free) rf_process_end end = run_riffle(command, journal);
  json_t *results = parse_results(end.output);
  RF_SCOPED char *what = rf_format("`%s` of %s", words.items[0], command->subject);
  const char *cause = complaint_in(end.errors);
  if (!rf_night_goes_on(night)) return results;
  if (end.was_stopped) {
    rf_night_problem(night, "%s ran far past its time, and was stopped", what);
  } else if (end.status != RF_EXIT_CLEAN && end.status != RF_EXIT_FOUND) {
    rf_night_problem(night, "%s ended with status %d%s%s", what, end.status,
                     cause[0] != '\0' ? ": " : "", cause);
  } else if (!json_is_integer(json_object_get(json_array_get(results, 0), "runs"))) {
    rf_night_problem(night, "%s gave no result", what);
  }
  return results;
}

char *rf_describe_entry(const rf_night *night, const rf_entry *entry) {
  if (entry->target != NULL || entry->line == 0) return rf_format("%s", entry->name);
  return rf_format("%s:%u", night->settings->plan->path, entry->line);
}

// What riffle cannot judge is no mistake of the plan's, and must not cost the other lines their
// night.
static bool check_entry(const rf_plan_file *plan, const rf_entry *entry, const char *scratch) {
  RF_SCOPED_BY(rf_free_words) rf_words options = {0};
  rf_add_word(&options, rf_entry_is(entry, "test") ? "--list" : "--runs=0");
  rf_words_add(&options, rf_format("--out=%s", scratch));
  RF_SCOPED_BY(rf_free_words) rf_words words = rf_entry_words(entry, NULL, &options);
  const rf_night_command command = {.words = words, .is_quiet = true};
  RF_SCOPED_BY(rf_process_end_free) rf_process_end end = run_riffle(&command, NULL);
  const char *complaint = complaint_in(end.errors);
  if (end.status == RF_EXIT_CLEAN || rf_ends_with(complaint, "nothing ran")) return true;
  if (complaint[0] != '\0') rf_complain("%s:%u: %s", plan->path, entry->line, complaint);
  return end.status != RF_EXIT_USAGE;
}

bool rf_check_plan(const rf_plan_file *plan) {
  RF_SCOPED_BY(rf_remove_temporary_folder) char *scratch = rf_make_temporary_folder("nightly");
  if (scratch == NULL) rf_complain("cannot make a temporary folder: %s", strerror(errno));
  bool is_right = scratch != NULL;
  for (size_t i = 0; i < plan->count && is_right; i++) {
    is_right = plan->entries[i].target != NULL || check_entry(plan, &plan->entries[i], scratch);
  }
  return is_right;
}

// Of the repository that holds the plan, or "".
static json_t *commit_of(const char *plan) {
  char *words[] = {"git",     "--no-optional-locks", "describe",    "--always",
                   "--dirty", "--abbrev=12",         "--exclude=*", NULL};
  RF_SCOPED char *path = rf_format("%s", plan);
  const rf_process git = {"git", words, dirname(path), .is_quiet = true, .time_s = SILENCE_S};
  RF_SCOPED_BY(rf_process_end_free) rf_process_end end = rf_run_process(&git);
  end.output[end.status == 0 ? strcspn(end.output, "\n") : 0] = '\0';
  return rf_json_text(end.output);
}

static json_t *header_of(const rf_night_settings *settings) {
  char started[32];
  strftime(started, sizeof started, "%Y-%m-%d %H:%M UTC", gmtime(&(time_t){time(NULL)}));
  return json_pack("{s:i,s:i,s:o,s:s,s:O}", "shard", settings->shard, "shards", settings->shards,
                   "commit", commit_of(settings->plan->path), "started", started, "known",
                   settings->known);
}

bool rf_set_aside_earlier_night(const char *folder) {
  rf_withdraw_report(folder);
  RF_SCOPED char *path = rf_format("%s/" RF_JOURNAL_NAME, folder);
  for (unsigned number = 1; rf_folder_has(folder, RF_JOURNAL_NAME); number++) {
    RF_SCOPED char *name = rf_format("results-%u.jsonl", number);
    RF_SCOPED char *aside = rf_format("%s/%s", folder, name);
    if (rf_folder_has(folder, name) || rename(path, aside) == 0) continue;
    rf_complain("cannot move %s aside: %s", path, strerror(errno));
    return false;
  }
  return true;
}

bool rf_run_night(const rf_night_settings *settings) {
  const rf_budget *budget = &settings->budget;
  rf_night night = {.settings = settings,
                    .dice = {rf_hash_number(budget->seed, settings->shard)},
                    .started_s = rf_now_s()};
  night.end_s = budget->time_s > 0 ? night.started_s + budget->time_s : INFINITY;
  night.journal = rf_journal_begin("nightly", settings->folder, budget->seed, header_of(settings));
  if (night.journal == NULL) return false;
  rf_catch_interrupts();
  rf_night_say("shard %u of %u, seed %" PRIu64 ", results in %s", settings->shard, settings->shards,
               budget->seed, settings->folder);
  if (settings->is_narrowed) {
    rf_journal_note(night.journal, "note",
                    json_pack("{s:s}", "text", "only part of the plan ran, as --target asked"));
  }
  rf_carry_in(&night);
  rf_try_canaries(&night);
  rf_replay_corpora(&night);
  rf_take_turns(&night);
  rf_carry_out(&night);
  return rf_journal_close(night.journal);
}
