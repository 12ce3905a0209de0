#include "supervisor/search/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/files.h"

struct rf_journal {
  char *path;
  size_t out_length;
  int file;
  bool has_lost;
  json_t *common;  // the keys of every record
};

static const char *plan_entry;  // or NULL

// A sketch is written as one of these for each cell.
static const char ranks[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

static json_t *sketch_json(const rf_sketch *sketch) {
  char text[RF_SKETCH_CELLS];
  for (size_t i = 0; i < RF_SKETCH_CELLS; i++) {
    text[i] = ranks[sketch->cells[i] % (sizeof ranks - 1)];
  }
  return json_stringn(text, sizeof text);
}

bool rf_journal_read_sketch(const char *text, rf_sketch *sketch) {
  if (strlen(text) != RF_SKETCH_CELLS || strspn(text, ranks) != RF_SKETCH_CELLS) return false;
  for (size_t i = 0; i < RF_SKETCH_CELLS; i++) {
    sketch->cells[i] = (uint8_t)(strchr(ranks, text[i]) - ranks);
  }
  return true;
}

static bool ends_in_cut_line(int file) {
  if (file < 0) return false;
  off_t size = lseek(file, 0, SEEK_END);
  char last = '\n';
  return size > 0 && pread(file, &last, 1, size - 1) == 1 && last != '\n';
}

static void note_loss(rf_journal *journal) {
  if (!journal->has_lost) rf_complain("cannot write %s: %s", journal->path, strerror(errno));
  journal->has_lost = true;
}

// One write a record, so that commands can share a folder. It takes `keys`.
void rf_journal_note(rf_journal *journal, const char *kind, json_t *keys) {
  json_auto_t *record =
      json_pack("{s:s,s:O}", "record", kind, "id", json_object_get(journal->common, "id"));
  json_object_update(record, keys);
  RF_SCOPED char *text = json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(10));
  RF_SCOPED char *line = rf_format("%s%s\n", ends_in_cut_line(journal->file) ? "\n" : "", text);
  errno = ENOSPC;  // what a short write means
  if (write(journal->file, line, strlen(line)) != (ssize_t)strlen(line)) note_loss(journal);
  json_decref(keys);
}

static void append(rf_journal *journal, const char *kind, json_t *keys) {
  json_object_update_missing(keys, journal->common);
  rf_journal_note(journal, kind, keys);
}

static json_t *common_keys(const char *command, uint64_t seed) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  cpu_set_t cores;
  int core_count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 0;
  return json_pack("{s:o,s:s,s:I,s:i}", "id",
                   json_sprintf("%lx-%lx-%x", now.tv_sec, now.tv_nsec, getpid()), "command",
                   command, "seed", (json_int_t)seed, "cores", core_count);
}

rf_journal *rf_journal_begin(const char *command, const char *folder, uint64_t seed,
                             json_t *header) {
  json_auto_t *keys = header;
  if (!rf_make_folders(folder) || access(folder, W_OK) != 0) {
    rf_complain("cannot write to the folder %s: %s", folder, strerror(errno));
    return NULL;
  }
  rf_journal *journal = rf_allocate(1, sizeof *journal);
  journal->path = rf_format("%s/" RF_JOURNAL_NAME, folder);
  journal->out_length = strlen(folder);
  journal->common = common_keys(command, seed);
  journal->file = open(journal->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (journal->file < 0) note_loss(journal);
  json_object_set_new(keys, "version", json_integer(RF_JOURNAL_VERSION));
  append(journal, "begin", json_incref(keys));
  return journal;
}

rf_journal *rf_journal_open(const char *command, const char *folder, uint64_t seed) {
  return rf_journal_begin(command, folder, seed, json_object());
}

void rf_journal_serve_plan(const char *entry) {
  plan_entry = entry;
}

static void name_after_entry(const rf_journal *journal, json_t *keys, const char *target) {
  if (plan_entry == NULL || plan_entry[0] == '\0') return;
  const char *command = json_string_value(json_object_get(journal->common, "command"));
  RF_SCOPED char *name = strcmp(command, "test") == 0 ? rf_format("%s/%s", plan_entry, target)
                                                      : rf_format("%s", plan_entry);
  json_object_set_new(keys, "target", rf_json_text(name));
}

// Takes the working folder off a file for standard input, so that the command suits any checkout.
// That file is the last word, in quotes or not.
static char *with_portable_input(const char *words) {
  RF_SCOPED char *here = realpath(".", NULL);
  for (int is_quoted = 0; is_quoted < 2 && here != NULL; is_quoted++) {
    const char *quote = is_quoted ? "'" : "";
    RF_SCOPED char *start = rf_format(" < %s%s/", quote, here);
    const char *at = strstr(words, start);
    if (at == NULL) continue;
    const char *rest = at + strlen(start);
    if (strcmp(strchrnul(rest, '\''), quote) != 0) continue;
    return rf_format("%.*s < %s%s", (int)(at - words), words, quote, rest);
  }
  return rf_format("%s", words);
}

// The words of the replay command on each side of its case.
static void keep_replay_words(json_t *finding, const rf_reported *reported) {
  if (plan_entry == NULL || reported->replay == NULL || reported->case_path == NULL) return;
  RF_SCOPED char *program = rf_shell_quote(rf_program());
  RF_SCOPED char *quoted = rf_shell_quote(reported->case_path);
  const char *words = reported->replay + strlen(program) + strlen(" replay ");
  const char *path = strstr(words, quoted);
  if (path == NULL) return;
  RF_SCOPED char *before = rf_format("%.*s", (int)(path - words), words);
  RF_SCOPED char *after = with_portable_input(path + strlen(quoted));
  json_object_set_new(finding, "replay_before", rf_json_text(before));
  json_object_set_new(finding, "replay_after", rf_json_text(after));
}

// The folder may be moved, so a case is named from inside it, and no other path is kept.
static void make_portable(const rf_journal *journal, json_t *finding, const char *case_path) {
  json_object_del(finding, "replay");
  json_object_del(finding, "original");
  if (case_path == NULL || strncmp(case_path, journal->path, journal->out_length + 1) != 0) return;
  json_object_set_new(finding, "case", rf_json_text(case_path + journal->out_length + 1));
}

void rf_journal_add(rf_journal *journal, const rf_executor *executor, const rf_outcome *outcome) {
  if (journal == NULL) return;
  json_t *keys = rf_outcome_json(outcome);
  for (uint32_t i = 0; i < outcome->finding_count; i++) {
    json_t *finding = json_array_get(json_object_get(keys, "findings"), i);
    make_portable(journal, finding, outcome->findings[i].case_path);
    keep_replay_words(finding, &outcome->findings[i]);
  }
  name_after_entry(journal, keys, outcome->target);
  if (executor != NULL && executor->commit[0] != '\0')
    rf_json_set(&keys, "commit", rf_json_text(executor->commit));
  if (executor != NULL && executor->mention != NULL)
    rf_json_set(&keys, "target_path", rf_json_text(executor->mention));
  if (rf_outcome_interleavings(outcome) > 0) {
    rf_json_set(&keys, "sketch", sketch_json(&outcome->interleavings));
    json_object_set(keys, "growth", outcome->growth);
  }
  append(journal, "result", keys);
}

bool rf_journal_has_lost(const rf_journal *journal) {
  return journal->has_lost;
}

bool rf_journal_close(rf_journal *journal) {
  if (!rf_interrupted() && !journal->has_lost) append(journal, "end", json_object());
  if (journal->file >= 0 && close(journal->file) != 0) note_loss(journal);
  bool is_whole = !journal->has_lost;
  json_decref(journal->common);
  free(journal->path);
  free(journal);
  return is_whole;
}
