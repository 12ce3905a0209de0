#include "supervisor/timeline/symbolizer.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/files.h"
#include "supervisor/timeline/addr2line.h"
#include "supervisor/timeline/sources.h"

static FILE *channel;  // both ways; NULL until the first question
static void *symbols;  // a tree of every answer

// Leaves out what is in brackets, and so the parameters, templates' arguments and lambdas' types.
static void strip_brackets(const char *name, char *bare, size_t size) {
  size_t length = 0;
  int depth = 0;
  for (; *name != '\0' && length + 1 < size; name++) {
    if (strchr("(<{[", *name) != NULL) depth++;
    if (depth == 0) bare[length++] = *name;
    if (strchr(")>}]", *name) != NULL && depth > 0) depth--;
  }
  bare[length] = '\0';
}

void rf_shorten_function(const char *name, char *shortened, size_t size) {
  char bare[1024];
  strip_brackets(name, bare, sizeof bare);
  const char *last[2] = {"", ""};
  char *rest = bare;
  for (char *part; (part = strsep(&rest, ": &*")) != NULL;) {
    bool is_name = part[0] == '_' || part[0] == '~' || isalpha((unsigned char)part[0]);
    if (!is_name || strcmp(part, "const") == 0 || strcmp(part, "operator") == 0) continue;
    last[0] = last[1];
    last[1] = part;
  }
  if (last[1][0] == '\0' && strncmp(name, "operator", 8) == 0) last[1] = name;
  bool is_scoped = last[0][0] != '\0' && strstr(name, "::") != NULL;
  snprintf(shortened, size, "%s%s%s", is_scoped ? last[0] : "", is_scoped ? "::" : "", last[1]);
  shortened[strcspn(shortened, ".")] = '\0';  // a compiler's clone, such as "pull.part.0"
}

// It ends when its input does, as riffle exits. Ctrl-C is not for it: a finding may yet be shown.
static FILE *start(char *const *words) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) return NULL;
  if (fork() == 0) {
    setpgid(0, 0);
    dup2(sockets[1], STDIN_FILENO);
    dup2(sockets[1], STDOUT_FILENO);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0) dup2(nowhere, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    unsetenv("DEBUGINFOD_URLS");
    unsetenv("LLVM_SYMBOLIZER_OPTS");
    execv(words[0], words);
    _exit(127);
  }
  close(sockets[1]);
  return fdopen(sockets[0], "r");
}

// For the caller to free. NULL at a blank line, and at the end.
static char *read_line(void) {
  char *line = NULL;
  size_t size = 0;
  if (feof(channel) || ferror(channel) || getline(&line, &size, channel) <= 1) {
    free(line);
    return NULL;
  }
  line[strcspn(line, "\n")] = '\0';
  return line;
}

static bool is_library(const char *function, const char *path) {
  return strncmp(function, "std::", 5) == 0 || strncmp(function, "__", 2) == 0 ||
         strcmp(function, "_start") == 0 || strstr(path, "/include/c++/") != NULL ||
         strstr(path, "-linux-gnu/bits/") != NULL || strstr(path, "/include/bits/") != NULL ||
         strstr(path, "compiler-rt/lib/") != NULL;
}

// `location` is "path:line:column", with a line of 0 if it is unknown.
static void add_frame(rf_symbol *symbol, const rf_module *module, const char *function,
                      char *location) {
  char *column = strrchr(location, ':');
  if (column != NULL) *column = '\0';
  const char *line = strrchr(location, ':');
  symbol->frames = rf_grow(symbol->frames, symbol->frame_count, sizeof *symbol->frames);
  rf_frame *frame = &symbol->frames[symbol->frame_count++];
  rf_place *place = &frame->place;
  rf_shorten_function(function, place->function, sizeof place->function);
  frame->has_line = line != NULL && strtoul(line + 1, NULL, 10) > 0;
  frame->is_library = is_library(function, location) || is_library(place->function, "");
  frame->is_template = strncmp(function, "std::", 5) == 0;
  if (frame->has_line) {
    snprintf(place->line, sizeof place->line, "%s", basename(location));
    rf_note_source(place, location, module->path);
  } else {
    snprintf(place->line, sizeof place->line, "%.40s+0x%" PRIxPTR, basename(module->path),
             symbol->offset);
  }
}

// The answer is a function and a location for every inlined frame, then a blank line.
static void ask(const char *program, const rf_module *module, rf_symbol *symbol) {
  if (program == NULL) {
    RF_SCOPED_BY(rf_free_list) char **frames = rf_addr2line(start, module, symbol->offset);
    for (char **at = frames; at != NULL && *at != NULL; at += 2)
      add_frame(symbol, module, at[0], at[1]);
    return;
  }
  if (channel == NULL)
    channel = start((char *[]){(char *)program, "--inlines", "--demangle", NULL});
  if (channel == NULL || strpbrk(module->path, "\"\n") != NULL) return;
  RF_SCOPED char *question = rf_format("\"%s\" 0x%" PRIxPTR "\n", module->path, symbol->offset);
  bool was_asked = send(fileno(channel), question, strlen(question), MSG_NOSIGNAL) > 0;
  for (char *function; was_asked && (function = read_line()) != NULL; free(function)) {
    RF_SCOPED char *location = read_line();
    if (location != NULL) add_frame(symbol, module, function, location);
  }
}

static int compare_symbols(const void *one, const void *other) {
  const rf_symbol *a = one;
  const rf_symbol *b = other;
  if (a->module_id != b->module_id) return a->module_id < b->module_id ? -1 : 1;
  return (a->offset > b->offset) - (a->offset < b->offset);
}

const rf_symbol *rf_symbolize(const char *program, const rf_module *module, uintptr_t offset) {
  const rf_symbol wanted = {.module_id = module->id, .offset = offset};
  rf_symbol **known = tfind(&wanted, &symbols, compare_symbols);
  if (known != NULL) return *known;
  rf_symbol *symbol = rf_duplicate(&wanted, 1, sizeof wanted);
  tsearch(symbol, &symbols, compare_symbols);
  symbol->owner = rf_owner_of(module, offset);
  symbol->is_in_plugin = module->is_plugin;
  if (symbol->owner == RF_RUNTIME_CODE) return symbol;
  ask(program, module, symbol);
  if (symbol->frame_count == 0) add_frame(symbol, module, "", (char[]){""});
  return symbol;
}
