// riffle replay
#include "drive/replay.h"

#include <errno.h>
#include <string.h>

#include "base/util.h"
#include "case/memory.h"
#include "cli/search.h"
#include "client/client.h"
#include "drive/files.h"
#include "program/program.h"

enum { MAX_FOLDER_DEPTH = 16 };

typedef struct {
  rf_replayer replayer;
  rf_arguments *arguments;
  bool has_chosen;
  rf_exit choice;
  size_t counts[4];  // of files, by exit status
} session;

// The words after "--" are a whole program to test, unless they are for a client's case.
static rf_exit choose_program(session *replays) {
  rf_arguments *arguments = replays->arguments;
  if (arguments->program != NULL && !replays->has_chosen) {
    replays->choice = rf_choose_program(arguments->program, &arguments->options);
  }
  replays->has_chosen = true;
  return replays->choice;
}

static rf_exit replay_file(session *replays, const char *path) {
  const rf_options *options = replays->replayer.options;
  rf_loaded loaded;
  if (!rf_load(path, &loaded)) return RF_EXIT_USAGE;
  bool is_client = rf_is_client_case(&loaded.parsed);
  if (is_client || choose_program(replays) != RF_EXIT_CLEAN) {
    char **command = replays->arguments->program;
    rf_exit exit =
        is_client ? rf_client_replay(path, &loaded.parsed, command, options) : replays->choice;
    rf_loaded_free(&loaded);
    return exit;
  }
  const rf_target *target = rf_target_of(path, &loaded, options->target);
  rf_exit exit = RF_EXIT_USAGE;
  if (target != NULL && rf_check_filter(&options->filter, target)) {
    rf_progress("%s", path);
    rf_result *result = rf_allocate(1, sizeof *result);
    rf_replay(&replays->replayer, path, &loaded, target, result);
    if (options->json) rf_result_print_json(result);
    exit = rf_result_exit(result);
    rf_result_free(result);
    free(result);
  }
  rf_loaded_free(&loaded);
  return exit;
}

// Notes and reports sit beside cases in a corpus or a result folder.
static bool is_document(const char *name) {
  static const char *const endings[] = {".md", ".txt", ".log", ".html", ".json", ".jsonl", ".xml"};
  for (size_t i = 0; i < RF_COUNT(endings); i++) {
    if (rf_ends_with(name, endings[i])) return true;
  }
  return false;
}

// Returns how many files it met.
static size_t replay_path(session *replays, const char *path, int depth) {
  if (!rf_is_folder(path)) {
    replays->counts[replay_file(replays, path)]++;
    return 1;
  }
  char **names = depth < MAX_FOLDER_DEPTH ? rf_list_folder(path) : NULL;
  if (names == NULL) {
    replays
        ->counts[rf_complain("%s: %s", path, strerror(depth < MAX_FOLDER_DEPTH ? errno : ELOOP))]++;
    return 1;
  }
  size_t met = 0;
  for (char **name = names; *name != NULL && !rf_interrupted(); name++) {
    char *inner = rf_format("%s%s%s", path, rf_ends_with(path, "/") ? "" : "/", *name);
    if (!is_document(*name) && !rf_is_superseded(inner))
      met += replay_path(replays, inner, depth + 1);
    free(inner);
  }
  rf_free_list(names);
  return met;
}

static rf_exit summarise(const size_t *counts) {
  rf_say("%zu passed, %zu failed", counts[RF_EXIT_CLEAN], counts[RF_EXIT_FOUND]);
  if (counts[RF_EXIT_USAGE] > 0) rf_say(", %zu unreadable", counts[RF_EXIT_USAGE]);
  if (counts[RF_EXIT_UNJUDGED] > 0) rf_say(", %zu not judged", counts[RF_EXIT_UNJUDGED]);
  rf_say("%s\n", rf_interrupted() ? ", then interrupted" : "");
  rf_exit exit = rf_interrupted() ? RF_EXIT_UNJUDGED : RF_EXIT_CLEAN;
  for (rf_exit each = RF_EXIT_FOUND; each <= RF_EXIT_UNJUDGED; each++) {
    if (counts[each] > 0) exit = rf_worse_exit(exit, each);
  }
  return exit;
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->operand_count == 0)
    return rf_complain("replay needs a case, an input or a folder");
  rf_catch_interrupts();
  session replays = {.replayer = {.options = &arguments->options}, .arguments = arguments};
  for (size_t i = 0; i < arguments->operand_count && !rf_interrupted(); i++) {
    const char *path = arguments->operands[i];
    if (replay_path(&replays, path, 0) > 0 || rf_interrupted()) continue;
    rf_complain("could not judge %s: the folder is empty of cases and inputs, so nothing ran",
                path);
    replays.counts[RF_EXIT_UNJUDGED]++;
  }
  rf_replayer_close(&replays.replayer);
  return summarise(replays.counts);
}

const rf_command rf_replay_command = {
    .name = "replay",
    .operands = "PATH... [-- PROGRAM [ARGS...]]",
    .summary = "run cases, raw libFuzzer inputs, or folders of them",
    .details =
        "Runs each case on the target and sanitizer that it names, on real threads that take\n"
        "turns. A raw input needs --target, unless its folder is named after one.",
    .options = (const rf_option *const[]){&rf_target_option, &rf_sanitizer_option,
                                          &rf_backend_option, &rf_only_option, &rf_ignore_option,
                                          &rf_out_option, &rf_json_option, NULL},
    .takes_program = true,
    .run = run};
