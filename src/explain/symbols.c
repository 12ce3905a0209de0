#include "explain/symbols.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "case/memory.h"

typedef enum { PLUMBING, NO_LINE, HAS_LINE } worth;

typedef struct {
  uintptr_t address;
  const rf_module *module;  // or NULL
  worth worth;
  bool is_scenario;
  rf_site site;
} symbol;

struct rf_symbols {
  symbol *items;  // sorted by address
  size_t count;
};

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash != NULL ? slash + 1 : path;
}

static bool has_any(const char *text, const char *const *parts, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (strstr(text, parts[i]) != NULL) return true;
  }
  return false;
}

// Files and libraries through which every lock passes, and which so say nothing of this one.
static bool is_plumbing_file(const char *path) {
  static const char *const parts[] = {
      "/include/c++/", "/bits/",    "compiler-rt/", "/sysdeps/",   "/nptl/",       "src/sched/",
      "src/run/",      "src/base/", "/lock.h",      "/mutex.h",    "/mutex.cc",    "/libc.so",
      "/libstdc++",    "/libc++",   "/libgcc_s",    "/libpthread", "/libclang_rt", "/libriffle"};
  return has_any(path, parts, RF_COUNT(parts));
}

static bool is_scenario_file(const char *path) {
  static const char *const parts[] = {"src/scenario/", "src/check/", "src/subject/"};
  return has_any(path, parts, RF_COUNT(parts));
}

static bool is_plumbing_function(const char *function) {
  static const char *const parts[] = {
      "std::", "__gthread", "Mutex::", "Guard::", "wait_until", "wait_for"};
  const char *verb = function + strlen(function);
  while (verb > function && isalpha((unsigned char)verb[-1])) verb--;
  return strcasecmp(verb, "lock") == 0 || strcasecmp(verb, "unlock") == 0 ||
         has_any(function, parts, RF_COUNT(parts));
}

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
}

// `location` is "path:line:column", with a line of 0 if it is unknown.
static void offer_frame(symbol *looked_up, const char *function, char *location) {
  char *column = strrchr(location, ':');
  if (column != NULL) *column = '\0';
  const char *line = strrchr(location, ':');
  bool has_line = line != NULL && strtoul(line + 1, NULL, 10) > 0;
  rf_site site = {0};
  rf_shorten_function(function, site.function, sizeof site.function);
  if (is_plumbing_file(location) || is_plumbing_function(site.function) ||
      strncmp(function, "std::", 5) == 0 || looked_up->worth == HAS_LINE) {
    return;
  }
  if (!has_line && looked_up->worth == NO_LINE) return;
  RF_SET_TEXT(looked_up->site.function, site.function);
  if (has_line) RF_SET_TEXT(looked_up->site.line, base_name(location));
  looked_up->is_scenario = is_scenario_file(location);
  looked_up->worth = has_line ? HAS_LINE : NO_LINE;
}

// For the caller to free. NULL at a blank line, and at the end.
static char *read_line(FILE *answers) {
  char *line = NULL;
  size_t size = 0;
  if (feof(answers) || ferror(answers) || getline(&line, &size, answers) <= 1) {
    free(line);
    return NULL;
  }
  line[strcspn(line, "\n")] = '\0';
  return line;
}

// Each answer is a function and a location for every inlined frame, then a blank line.
static void read_answer(FILE *answers, symbol *looked_up) {
  for (char *function; (function = read_line(answers)) != NULL; free(function)) {
    char *location = read_line(answers);
    if (location != NULL) offer_frame(looked_up, function, location);
    free(location);
  }
}

static bool is_worth_asking(const symbol *asked) {
  return asked->module != NULL && !is_plumbing_file(asked->module->path);
}

static bool run_symbolizer(const char *symbolizer, FILE *questions, FILE *answers) {
  if (fseek(questions, 0, SEEK_SET) != 0) return false;
  pid_t pid = fork();
  if (pid == 0) {
    dup2(fileno(questions), STDIN_FILENO);
    dup2(fileno(answers), STDOUT_FILENO);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0) dup2(nowhere, STDERR_FILENO);
    unsetenv("DEBUGINFOD_URLS");
    unsetenv("LLVM_SYMBOLIZER_OPTS");
    execl(symbolizer, symbolizer, "--inlines", "--demangle", (char *)NULL);
    _exit(127);
  }
  int status = 1;
  return pid > 0 && waitpid(pid, &status, 0) == pid && status == 0 &&
         fseek(answers, 0, SEEK_SET) == 0;
}

static FILE *open_scratch(void) {
  int descriptor = memfd_create("symbols", MFD_CLOEXEC);
  return descriptor >= 0 ? fdopen(descriptor, "w+") : NULL;
}

// A return address is just past the call.
static uintptr_t offset_of_call(const symbol *called) {
  return called->address - called->module->base - 1;
}

static bool ask(rf_symbols *symbols, const char *symbolizer) {
  FILE *questions = open_scratch();
  FILE *answers = open_scratch();
  bool answered = questions != NULL && answers != NULL;
  symbol *end = symbols->items + symbols->count;
  for (const symbol *each = symbols->items; each < end && answered; each++) {
    if (!is_worth_asking(each)) continue;
    fprintf(questions, "\"%s\" 0x%" PRIxPTR "\n", each->module->path, offset_of_call(each));
  }
  answered = answered && fflush(questions) == 0 && run_symbolizer(symbolizer, questions, answers);
  for (symbol *each = symbols->items; each < end && answered; each++) {
    if (is_worth_asking(each)) read_answer(answers, each);
  }
  if (questions != NULL) fclose(questions);
  if (answers != NULL) fclose(answers);
  return answered;
}

// Where the address is in the list, or where it would go.
static size_t position_of(const rf_symbols *symbols, uintptr_t address) {
  size_t low = 0;
  for (size_t high = symbols->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (symbols->items[middle].address < address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void add_address(rf_symbols *symbols, const rf_identity *identity, uintptr_t address) {
  size_t at = position_of(symbols, address);
  if (at < symbols->count && symbols->items[at].address == address) return;
  symbols->items = rf_grow(symbols->items, symbols->count, sizeof *symbols->items);
  symbol *added = &symbols->items[at];
  memmove(added + 1, added, (symbols->count++ - at) * sizeof *added);
  *added = (symbol){.address = address};
  for (uint32_t i = 0; i < identity->module_count; i++) {
    const rf_module *module = &identity->modules[i];
    if (address < module->begin || address >= module->end) continue;
    added->module = module;
    snprintf(added->site.line, sizeof added->site.line, "%.40s+0x%" PRIxPTR,
             base_name(module->path), offset_of_call(added));
  }
}

rf_symbols *rf_symbols_load(const rf_sched_log *log, const rf_identity *identity,
                            const char *symbolizer) {
  rf_symbols *symbols = rf_allocate(1, sizeof *symbols);
  for (const rf_trace_entry *entry = log->trace; entry < log->trace + log->trace_count; entry++) {
    for (size_t i = 0; i < RF_TRACE_FRAMES && entry->frames[i] != 0; i++) {
      add_address(symbols, identity, entry->frames[i]);
    }
  }
  if (symbols->count == 0 || (symbolizer != NULL && ask(symbols, symbolizer))) return symbols;
  for (size_t i = 0; i < symbols->count; i++) {
    if (is_worth_asking(&symbols->items[i])) symbols->items[i].worth = NO_LINE;
  }
  return symbols;
}

void rf_symbols_free(rf_symbols *symbols) {
  free(symbols->items);
  free(symbols);
}

rf_site rf_symbols_site(const rf_symbols *symbols, const rf_trace_entry *entry) {
  const symbol *best = NULL;
  for (size_t i = 0; i < RF_TRACE_FRAMES && entry->frames[i] != 0; i++) {
    const symbol *frame = &symbols->items[position_of(symbols, entry->frames[i])];
    if (frame->worth > (best != NULL ? best->worth : PLUMBING)) best = frame;
  }
  return best != NULL ? best->site : (rf_site){0};
}

rf_site rf_symbols_caller(const rf_symbols *symbols, const rf_trace_entry *entry) {
  bool in_scenario = false;
  for (size_t i = 0; i < RF_TRACE_FRAMES && entry->frames[i] != 0; i++) {
    const symbol *frame = &symbols->items[position_of(symbols, entry->frames[i])];
    if (frame->worth != HAS_LINE) continue;
    if (!frame->is_scenario) return in_scenario ? frame->site : (rf_site){0};
    in_scenario = true;
  }
  return (rf_site){0};
}

// Cuts "path.c:12:5:" after the line's number. False if the word is no such thing.
static bool cut_after_line(char *word) {
  char *colon = strchr(word, ':');
  size_t digits = colon != NULL ? strspn(colon + 1, "0123456789") : 0;
  if (digits == 0) return false;
  colon[1 + digits] = '\0';
  return strchr(base_name(word), '.') != NULL;
}

rf_site rf_report_site(const char *report) {
  rf_site site = {0};
  char *copy = rf_format("%s", report);
  char *rest = copy;
  for (char *word; site.line[0] == '\0' && (word = strsep(&rest, " \n")) != NULL;) {
    if (cut_after_line(word) && !is_plumbing_file(word)) RF_SET_TEXT(site.line, base_name(word));
  }
  free(copy);
  return site;
}
