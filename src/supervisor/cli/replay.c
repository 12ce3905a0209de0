// riffle replay
#include "supervisor/search/replay.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/cli/subject.h"
#include "supervisor/cli/terms.h"
#include "supervisor/files.h"
#include "supervisor/process/debug.h"
#include "supervisor/search/case_file.h"
#include "supervisor/timeline/page.h"

enum { MAX_FOLDER_DEPTH = 16 };

typedef struct {
  rf_replayer replayer;
  rf_subject subject;
  size_t counts[4];  // of files, by exit status
} replay_batch;

static char *gdb;  // its path, with --gdb
static uint32_t break_at;
static const char *html_path;

// A raw input that fails has just been saved as a case, which is smaller.
static rf_exit debug(const replay_batch *replays, const rf_loaded *loaded,
                     const rf_outcome *outcome) {
  const rf_options *options = &replays->subject.arguments->options;
  const rf_target *target = replays->subject.target;
  if (target == NULL) {
    rf_say("note: a client runs free, so --gdb has nothing to show\n");
    return rf_outcome_exit(outcome);
  }
  bool failed = outcome->finding_count > 0;
  if (!failed && (break_at == 0 || loaded->is_raw)) {
    rf_say("No rule was broken, so gdb has nowhere to stop: give a case and --break-at STEP.\n");
    return rf_outcome_exit(outcome);
  }
  rf_loaded saved = {0};
  const rf_case *debugged = failed ? &replays->replayer.failure : &loaded->parsed;
  if (loaded->is_raw && outcome->findings[0].case_path != NULL &&
      rf_load(outcome->findings[0].case_path, NULL, &saved)) {
    debugged = &saved.parsed;
  }
  rf_sanitizer sanitizer = rf_first_sanitizer(rf_sanitizers_for(options, target));
  if (options->sanitizers == 0 || failed) {
    rf_sanitizer_parse(debugged->sanitizer, &sanitizer);
  }
  bool ran = rf_debug(gdb, target, sanitizer, debugged, break_at);
  rf_case_free(&saved.parsed);
  return rf_worse_exit(rf_outcome_exit(outcome), ran ? RF_EXIT_CLEAN : RF_EXIT_UNJUDGED);
}

static rf_exit replay_file(replay_batch *replays, const char *path) {
  rf_subject *subject = &replays->subject;
  rf_loaded loaded;
  if (!rf_load(path, subject->arguments->options.target, &loaded)) return RF_EXIT_USAGE;
  rf_exit exit = rf_subject_open_for(subject, &loaded);
  if (exit == RF_EXIT_CLEAN) {
    rf_progress("%s", path);
    RF_SCOPED rf_outcome *outcome = rf_allocate(1, sizeof *outcome);
    rf_replay(&replays->replayer, &subject->builds, &loaded, outcome);
    exit = gdb != NULL ? debug(replays, &loaded, outcome) : rf_outcome_exit(outcome);
    rf_outcome_free(outcome);
  }
  rf_case_free(&loaded.parsed);
  return exit;
}

// Notes, reports and a run's files sit beside cases in a corpus or a result folder.
static bool is_document(const char *name) {
  static const char *const endings[] = {".files", ".md",   ".txt",   ".log",
                                        ".html",  ".json", ".jsonl", ".xml"};
  for (size_t i = 0; i < RF_COUNT(endings); i++) {
    if (rf_ends_with(name, endings[i])) return !rf_is_named_as_case(name);
  }
  return false;
}

// Returns how many files it met.
static size_t replay_path(replay_batch *replays, const char *path, int depth) {
  if (!rf_is_folder(path)) {
    replays->counts[replay_file(replays, path)]++;
    return 1;
  }
  RF_SCOPED_BY(rf_free_list) char **names = depth < MAX_FOLDER_DEPTH ? rf_list_folder(path) : NULL;
  if (names == NULL) {
    replays
        ->counts[rf_complain("%s: %s", path, strerror(depth < MAX_FOLDER_DEPTH ? errno : ELOOP))]++;
    return 1;
  }
  size_t met = 0;
  for (char **name = names; *name != NULL && !rf_interrupted(); name++) {
    RF_SCOPED char *inner = rf_format("%s%s%s", path, rf_ends_with(path, "/") ? "" : "/", *name);
    if (!is_document(*name) && !rf_is_superseded(inner))
      met += replay_path(replays, inner, depth + 1);
  }
  return met;
}

static rf_exit summarise(const size_t *counts, FILE *page) {
  RF_SCOPED char *text =
      rf_format("%zu passed, %zu failed", counts[RF_EXIT_CLEAN], counts[RF_EXIT_FOUND]);
  if (counts[RF_EXIT_USAGE] > 0) rf_append(&text, ", %zu unreadable", counts[RF_EXIT_USAGE]);
  if (counts[RF_EXIT_UNJUDGED] > 0) rf_append(&text, ", %zu not judged", counts[RF_EXIT_UNJUDGED]);
  rf_say("%s%s\n", text, rf_interrupted() ? ", then interrupted" : "");
  if (page != NULL) rf_page_end(page, text);
  rf_exit exit = rf_interrupted() ? RF_EXIT_UNJUDGED : RF_EXIT_CLEAN;
  for (rf_exit each = RF_EXIT_FOUND; each <= RF_EXIT_UNJUDGED; each++) {
    if (counts[each] > 0) exit = rf_worse_exit(exit, each);
  }
  return exit;
}

static rf_exit replay_all(rf_arguments *arguments) {
  rf_catch_interrupts();
  const rf_options *options = &arguments->options;
  replay_batch replays = {.replayer = {.budget = &options->budget, .output = &options->output},
                          .subject = {.arguments = arguments}};
  for (size_t i = 0; i < arguments->operand_count && !rf_interrupted(); i++) {
    const char *path = arguments->operands[i];
    if (replay_path(&replays, path, 0) > 0 || rf_interrupted()) continue;
    rf_complain("could not judge %s: the folder is empty of cases and inputs, so nothing ran",
                path);
    replays.counts[RF_EXIT_UNJUDGED]++;
  }
  rf_subject_close(&replays.subject);
  rf_case_free(&replays.replayer.failure);
  return summarise(replays.counts, arguments->options.output.page);
}

static rf_exit replay_onto_page(rf_arguments *arguments) {
  FILE *page = arguments->options.output.page = fopen(html_path, "we");
  if (page == NULL) return rf_complain("cannot write %s: %s", html_path, strerror(errno));
  rf_page_begin(page);
  rf_exit exit = replay_all(arguments);
  bool failed = ferror(page) != 0;
  if (fclose(page) == 0 && !failed) return exit;
  return rf_worse_exit(exit, rf_complain("cannot write %s: %s", html_path, strerror(errno)));
}

static rf_exit run(rf_arguments *arguments) {
  if (arguments->operand_count == 0) {
    return rf_complain("replay needs a case, an input or a folder");
  }
  if (gdb != NULL && (arguments->operand_count > 1 || rf_is_folder(arguments->operands[0]))) {
    return rf_complain("--gdb and --break-at take one file");
  }
  return html_path != NULL ? replay_onto_page(arguments) : replay_all(arguments);
}

static bool set_gdb(const char *value) {
  (void)value;
  if (gdb == NULL) gdb = rf_find_program("gdb");
  if (gdb == NULL) rf_complain("gdb is not in PATH: install it");
  return gdb != NULL;
}

// With the file's name forgotten, `--html a.case b.case` would write over a case.
static bool set_html(const char *value) {
  html_path = value;
  struct stat status;
  if (stat(value, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return true;
  size_t size = 0;
  RF_SCOPED char *old = rf_read_file(value, INT32_MAX, &size);
  bool is_page = old != NULL && strncasecmp(old, RF_PAGE_OPENING, strlen(RF_PAGE_OPENING)) == 0;
  if (!is_page) rf_complain("--html would write over %s, which is no HTML page", value);
  return is_page;
}

static const rf_option gdb_option = {"gdb", NULL, "stop in gdb where the rule is broken",
                                     .set = set_gdb};
static const rf_option break_at_option = {
    "break-at",         "STEP",   "stop in gdb at this step of the timeline too",
    .count = &break_at, .min = 1, .max = UINT32_MAX,
    .set = set_gdb};
static const rf_option html_option = {"html", "FILE", "write the timelines as one page",
                                      .set = set_html};
static const rf_option runs_option = {
    "runs", "N", "schedules to search if a case passes (default: 2000 or more)",
    .large_count = &rf_asked.budget.runs};

const rf_command rf_replay_command = {
    .name = "replay",
    .operands = "PATH... [-- PROGRAM [ARGS...]]",
    .summary = "run cases, raw libFuzzer inputs, or folders of them",
    .details =
        "Runs each case on the target and sanitizer that it names, on real threads that take\n"
        "turns. If it passes, its schedule is fitted to the code, and then others of its scenario\n"
        "are searched. A raw input needs --target, unless its folder is named after one.\n"
        "A case of `riffle run` or `riffle client` needs its command after \"--\". A client's is\n"
        "repeated as often as the case says, or --runs times.",
    .options =
        (const rf_option *const[]){
            &rf_target_option, &rf_case_sanitizer_option, &gdb_option, &break_at_option,
            &html_option, &runs_option, &rf_backend_option, &rf_max_delay_option, &rf_memory_option,
            RF_FAULT_OPTIONS, &rf_check_option, &rf_only_option, &rf_ignore_option, &rf_out_option,
            &rf_no_shrink_option, &rf_real_files_option, &rf_driver_option, &rf_json_option, NULL},
    .takes_program = true,
    .run = run};
