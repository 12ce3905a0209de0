#include "supervisor/nightly/replay_words.h"

#include <string.h>

#include "supervisor/outcome.h"

// A case holds the rest of what its search was told.
static void add_judging_option(char *const *word, rf_words *words) {
  static const char *const names[] = {"--check", "--only", "--ignore", "--driver"};
  if (strcmp(*word, "--real-files") == 0) rf_add_word(words, *word);
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (!rf_is_option(*word, names[i])) continue;
    rf_add_word(words, *word);
    if (strchr(*word, '=') == NULL && word[1] != NULL) rf_add_word(words, word[1]);
  }
}

void rf_add_replay_words(const rf_entry *entry, rf_words *words) {
  if (entry->target != NULL) {
    rf_words_add(words, rf_format("--target=%s", rf_target_word(entry->target)));
    return;
  }
  char *const *word = entry->words.items + 1;
  for (; *word != NULL && strcmp(*word, "--") != 0; word++) add_judging_option(word, words);
  for (; *word != NULL; word++) rf_add_word(words, *word);
}

void rf_note_replay_words(const rf_entry *entry, json_t *finding) {
  RF_SCOPED_BY(rf_free_words) rf_words words = {0};
  rf_add_replay_words(entry, &words);
  if (words.count == 0) return;
  RF_SCOPED char *line = rf_shell_words((const char *const *)words.items);
  RF_SCOPED char *after = rf_format(" %s", line);
  RF_SCOPED char *input = entry->input != NULL ? rf_shell_quote(entry->input) : NULL;
  if (input != NULL) rf_append(&after, " < %s", input);
  json_object_set_new(finding, "replay_after", rf_json_text(after));
}
