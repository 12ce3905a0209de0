#include "supervisor/program/compile.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"

// What the user's words ask for.
typedef struct {
  bool has_input;
  bool stops_before_link;
  bool address, thread;
  bool takes_no_header;  // it is preprocessed already, or a module, which must begin as one
  bool saves_temps;
} request;

typedef struct {
  char **words;
  size_t count;
} command;

static void add(command *line, const char *word) {
  line->words = rf_grow(line->words, line->count, sizeof *line->words);
  line->words[line->count++] = (char *)word;
}

static char *add_own_file(command *line, const char *prefix, const char *name) {
  char *folder = rf_beside_riffle("lib/riffle");
  char *word = rf_format("%s%s/%s", prefix, folder, name);
  free(folder);
  add(line, word);
  return word;
}

static bool is_among(const char *word, const char *const *list) {
  while (*list != NULL && strcmp(word, *list) != 0) list++;
  return *list != NULL;
}

static void note_sanitizers(request *asked, const char *word) {
  bool on = strncmp(word, "-fsanitize=", 11) == 0;
  if (!on && strncmp(word, "-fno-sanitize=", 14) != 0) return;
  bool all = rf_ends_with(word, "=all");
  if (all || strstr(word, "address") != NULL) asked->address = on;
  if (all || strstr(word, "thread") != NULL) asked->thread = on;
}

static void note_word(request *asked, const char *word) {
  static const char *const early[] = {
      "-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only", "--precompile", NULL};
  static const char *const headers[] = {"c-header", "c++-header", "-xc-header", "-xc++-header",
                                        NULL};
  asked->has_input |= word[0] != '-' || word[1] == '\0';
  asked->stops_before_link |= is_among(word, early) || is_among(word, headers);
  static const char *const headerless[] = {".i",    ".ii",   "cpp-output", ".cppm",     ".ccm",
                                           ".cxxm", ".c++m", ".ixx",       "c++-module"};
  for (size_t i = 0; i < RF_COUNT(headerless); i++) {
    asked->takes_no_header |= rf_ends_with(word, headerless[i]);
  }
  asked->saves_temps |= strstr(word, "-save-temps") != NULL;
  note_sanitizers(asked, word);
}

// Build systems put long command lines in a file, and name it as @FILE.
static void note_response_file(request *asked, const char *path) {
  size_t size = 0;
  char *text = rf_read_file(path, 64 << 20, &size);
  for (char *rest = text, *word; (word = strsep(&rest, " \t\r\n\"'")) != NULL;) {
    if (word[0] != '\0') note_word(asked, word);
  }
  free(text);
}

static char *cxx_twin(char *compiler) {
  char *name = strstr(strrchr(compiler, '/'), "clang");
  if (name == NULL) return compiler;
  char *twin = rf_format("%.*sclang++%s", (int)(name - compiler), compiler, name + strlen("clang"));
  free(compiler);
  return twin;
}

// CC is no guide: a build system has it name this very command.
static char *find_compiler(bool is_cxx) {
  static const char *const names[] = {"clang-19", "clang-20", "clang-21", "clang-22", "clang"};
  const char *chosen = getenv(is_cxx ? "RIFFLE_CXX" : "RIFFLE_CC");
  if (chosen != NULL && chosen[0] != '\0') return rf_format("%s", chosen);
  char *found = access(RIFFLE_BUILT_WITH, X_OK) == 0 ? rf_format("%s", RIFFLE_BUILT_WITH) : NULL;
  for (size_t i = 0; i < RF_COUNT(names) && found == NULL; i++) found = rf_find_program(names[i]);
  return found != NULL && is_cxx ? cxx_twin(found) : found;
}

// Debian's clang keeps its shared sanitizers where its own -frtlib-add-rpath does not look.
static void add_runtime_folder(command *line) {
  char *compiler = rf_shell_quote(line->words[0]);
  char *question = rf_format("%s -print-resource-dir", compiler);
  FILE *answer = popen(question, "re");
  char folder[PATH_MAX];
  if (answer != NULL && fgets(folder, sizeof folder, answer) != NULL) {
    add(line, rf_format("-Wl,-rpath,%.*s/lib/linux", (int)strcspn(folder, "\n"), folder));
  }
  if (answer != NULL) pclose(answer);
  free(question);
  free(compiler);
}

// A shared sanitizer lets the preloaded runtime come in front of it. -Xlinker keeps a library from
// being read as source after -x.
static void add_link_words(command *line, const request *asked) {
  if (asked->thread) add_own_file(line, "@", "preempt-thread.flags");
  add(line, "-Xlinker");
  add_own_file(line, "", asked->thread ? "libriffle-preempt-thread.a" : "libriffle-preempt.a");
  add(line, "-ldl");
#ifndef __clang__
  add(line, "-latomic");  // gcc compiled the hooks, and leaves 16-byte atomics to that
#endif
  if (!asked->thread && !asked->address) return;
  add(line, "-shared-libsan");
  add(line, "-frtlib-add-rpath");
  add_runtime_folder(line);
}

rf_exit rf_become_compiler(bool is_cxx, char *const *words, size_t count) {
  static const char *const defaults[] = {"--start-no-unused-arguments", "-pthread", "-g",
                                         "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"};
  static command line;  // kept until the process is replaced
  char *compiler = find_compiler(is_cxx);
  if (compiler == NULL) return rf_complain("no clang is in PATH: install clang 19 or later");
  add(&line, compiler);
  for (size_t i = 0; i < RF_COUNT(defaults); i++) add(&line, defaults[i]);
  add_own_file(&line, "@", "preempt.flags");
  request asked = {0};
  for (size_t i = 0; i < count; i++) {
    note_word(&asked, words[i]);
    if (words[i][0] == '@') note_response_file(&asked, words[i] + 1);
  }
  // With -Xclang it comes after the user's precompiled header, but goes to every step.
  if (!asked.takes_no_header) {
    add_own_file(&line, asked.saves_temps ? "-include" : "-Xclang=-include", "weak_exchange.h");
  }
  add(&line, "--end-no-unused-arguments");
  bool links = asked.has_input && !asked.stops_before_link;
  if (links) add(&line, "-Wl,-z,now,-z,relro");  // so that the code shows where each call leads
  for (size_t i = 0; i < count; i++) add(&line, words[i]);
  if (links) add_link_words(&line, &asked);
  add(&line, NULL);
  execvp(compiler, line.words);
  return rf_complain("cannot run %s: %s", compiler, strerror(errno));
}
