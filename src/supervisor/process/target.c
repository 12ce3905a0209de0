#include "supervisor/process/target.h"

#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/console.h"
#include "supervisor/files.h"

const char *rf_sanitizer_name(rf_sanitizer sanitizer) {
  static const char *const names[RF_SANITIZER_COUNT] = {"address", "thread", "none"};
  return names[sanitizer];
}

bool rf_sanitizer_parse(const char *name, rf_sanitizer *sanitizer) {
  for (rf_sanitizer each = 0; each < RF_SANITIZER_COUNT; each++) {
    if (strcasecmp(name, rf_sanitizer_name(each)) != 0) continue;
    *sanitizer = each;
    return true;
  }
  return false;
}

rf_sanitizer rf_first_sanitizer(unsigned set) {
  return set != 0 ? (rf_sanitizer)__builtin_ctz(set) : RF_ADDRESS;
}

// Unknown keys are passed over: a later release may have written them.
static void set_field(rf_target *target, const char *key, const char *value) {
  rf_sanitizer sanitizer = RF_ADDRESS;
  if (strcmp(key, "name") == 0) RF_SET_TEXT(target->name, value);
  if (strcmp(key, "summary") == 0) RF_SET_TEXT(target->summary, value);
  if (strcmp(key, "note") == 0) RF_SET_TEXT(target->note, value);
  if (strcmp(key, "explore") == 0) RF_SET_TEXT(target->explore, value);
  if (strcmp(key, "commit") == 0) RF_SET_TEXT(target->commit, value);
  if (strcmp(key, "planted-in") == 0) RF_SET_TEXT(target->planted_in, value);
  if (strcmp(key, "rule") == 0) RF_SET_TEXT(target->rule, value);
  if (strcmp(key, "fuzz") == 0) target->can_fuzz = true;
  if (strcmp(key, "stress") == 0) target->can_stress = true;
  if (strcmp(key, "parser") == 0) target->is_parser = true;
  if (strcmp(key, "built-in") == 0) target->is_built_in = true;
  if (strcmp(key, "named-only") == 0) target->named_only = true;
  if (strcmp(key, "sanitizer") == 0 && rf_sanitizer_parse(value, &sanitizer)) {
    target->sanitizers |= 1U << sanitizer;
  }
}

static char *trim(char *text) {
  text += strspn(text, " \t");
  for (char *end = text + strlen(text); end > text && strchr(" \t", end[-1]) != NULL;)
    *--end = '\0';
  return text;
}

// An editor may have added a byte-order mark, carriage returns or blanks.
static void read_fields(rf_target *target, char *text) {
  static const char mark[] = "\xef\xbb\xbf";
  if (strncmp(text, mark, strlen(mark)) == 0) text += strlen(mark);
  for (char *line; (line = strsep(&text, "\r\n")) != NULL;) {
    char *value = trim(line);
    const char *key = strsep(&value, " \t");
    set_field(target, key, value != NULL ? trim(value) : "");
  }
}

static rf_target *load(const char *folder) {
  RF_SCOPED char *path = rf_format("%s/target.txt", folder);
  size_t size = 0;
  RF_SCOPED char *text = rf_read_file(path, 1 << 14, &size);
  if (text == NULL) return NULL;
  rf_target *target = rf_allocate(1, sizeof *target);
  read_fields(target, text);
  target->folder = rf_format("%s", folder);
  return target;
}

static const rf_target **named;
static size_t named_count;

static void append(const rf_target *target) {
  named = rf_grow(named, named_count, sizeof(rf_target *));
  named[named_count++] = target;
}

static const rf_target *find_named(const char *name) {
  for (size_t i = 0; i < named_count && named[i] != NULL; i++) {
    if (strcasecmp(named[i]->name, name) == 0) return named[i];
  }
  return NULL;
}

// A printed command names the folder of a user's target, since it may be pasted where
// RIFFLE_TARGETS is not set.
static void add_folder(const char *folder, bool is_users) {
  RF_SCOPED_BY(rf_free_list) char **names = rf_list_folder(folder);
  for (char **name = names; name != NULL && *name != NULL; name++) {
    RF_SCOPED char *path = rf_format("%s/%s", folder, *name);
    rf_target *target = find_named(*name) == NULL ? load(path) : NULL;
    if (target != NULL && is_users) target->mention = target->folder;
    if (target != NULL) append(target);
  }
}

static int by_name(const void *one, const void *other) {
  return strcmp((*(const rf_target *const *)one)->name, (*(const rf_target *const *)other)->name);
}

const rf_target *const *rf_all_targets(void) {
  if (named != NULL) return named;
  const char *variable = getenv("RIFFLE_TARGETS");
  RF_SCOPED char *folders = rf_format("%s", variable != NULL ? variable : "");
  for (char *rest = folders, *folder; (folder = strsep(&rest, ":")) != NULL;) {
    add_folder(folder, true);
  }
  RF_SCOPED char *own = rf_beside_riffle("libexec/riffle");
  add_folder(own, false);
  append(NULL);
  qsort(named, named_count - 1, sizeof(rf_target *), by_name);
  return named;
}

const rf_target *rf_target_find(const char *name) {
  rf_all_targets();
  if (strchr(name, '/') == NULL) return find_named(name);
  rf_target *target = load(name);
  if (target != NULL) target->mention = target->folder;
  return target;
}

const rf_target *rf_target_require(const char *name) {
  const rf_target *target = rf_target_find(name);
  if (target != NULL) return target;
  if (strchr(name, '/') != NULL) {
    rf_complain("unknown target \"%s\": that is no folder with a target.txt", name);
  } else if (rf_folder_has(name, "target.txt")) {
    rf_complain("unknown target \"%s\": for the folder of that name, write ./%s", name, name);
  } else {
    rf_complain("unknown target \"%s\": see `%s list` and `%s list --bugs`", name, rf_program(),
                rf_program());
  }
  return NULL;
}

char *rf_target_binary(const rf_target *target, rf_sanitizer sanitizer) {
  return rf_format("%s/%s-%s", target->folder, target->name, rf_sanitizer_name(sanitizer));
}

unsigned rf_sanitizers_of_rule(const char *rule) {
  unsigned only = (rf_rule_is(rule, RF_SEEN_BY_ASAN) ? 1U << RF_ADDRESS : 0) |
                  (rf_rule_is(rule, RF_SEEN_BY_TSAN) ? 1U << RF_THREAD : 0);
  return only != 0 ? only : ~0U;
}

unsigned rf_sanitizers_that_show(const rf_filter *filter, unsigned sanitizers) {
  unsigned showing = filter->only.count == 0 ? ~0U : 0;
  for (uint32_t i = 0; i < filter->only.count; i++)
    showing |= rf_sanitizers_of_rule(filter->only.rules[i]);
  return showing & sanitizers;
}
