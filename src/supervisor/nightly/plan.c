#include "supervisor/nightly/plan.h"

#include <ctype.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "supervisor/console.h"
#include "supervisor/duration.h"
#include "supervisor/files.h"
#include "supervisor/report/fields.h"

enum { MAX_ENTRIES = 1000, MAX_WEIGHT = 1000, MAX_NAME_BYTES = 60 };

// A line as it is read.
typedef struct {
  rf_plan_file *plan;
  char **words;    // those that are left
  rf_entry entry;  // what it has said so far
  bool is_optional;
} reading;

__attribute__((format(printf, 2, 3))) static bool refuse(const reading *in, const char *format,
                                                         ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  for (char *at = text; *at != '\0'; at++) *at = iscntrl((unsigned char)*at) ? '?' : *at;
  if (in->entry.line == 0) rf_complain("%s", text);
  if (in->entry.line > 0) rf_complain("%s:%u: %s", in->plan->path, in->entry.line, text);
  return false;
}

bool rf_entry_is(const rf_entry *entry, const char *command) {
  return entry->target == NULL && strcmp(entry->words.items[0], command) == 0;
}

const char *rf_target_word(const rf_target *target) {
  return target->mention != NULL ? target->mention : target->name;
}

const rf_entry *rf_plan_find(const rf_plan_file *plan, const char *name) {
  for (size_t i = 0; i < plan->count; i++) {
    const rf_entry *each = &plan->entries[i];
    if (!each->is_canary && name[0] != '\0' && strcmp(each->name, name) == 0) return each;
  }
  return NULL;
}

static void free_entry(rf_entry *entry) {
  rf_free_list(&entry->words.items);
  free(entry->input);
  free(entry->cases);
  free(entry->name);
}

static bool is_same_target(const rf_target *one, const rf_target *other) {
  if (one == NULL || other == NULL) return false;
  RF_SCOPED char *first = realpath(one->folder, NULL);
  RF_SCOPED char *second = realpath(other->folder, NULL);
  return first != NULL && second != NULL && strcmp(first, second) == 0;
}

// It takes `entry`. A target that is listed twice is searched once, with the greater weight.
static bool add_entry(const reading *in, rf_entry entry) {
  rf_plan_file *plan = in->plan;
  rf_entry *twin = entry.is_canary ? NULL : (rf_entry *)rf_plan_find(plan, entry.name);
  if (twin == NULL && plan->count < MAX_ENTRIES) {
    plan->entries = rf_grow(plan->entries, plan->count, sizeof entry);
    plan->entries[plan->count++] = entry;
    return true;
  }
  RF_SCOPED_BY(free_entry) rf_entry dropped = entry;
  if (twin == NULL) return refuse(in, "a plan holds %d entries at most", MAX_ENTRIES);
  if (!is_same_target(twin->target, dropped.target)) {
    return refuse(in, "the plan already has another \"%s\"", dropped.name);
  }
  if (dropped.weight > twin->weight) twin->weight = dropped.weight;
  return true;
}

static bool add_target(const reading *in, const rf_target *target) {
  if (!target->can_fuzz && (in->entry.is_canary || !target->can_stress)) {
    return refuse(in, "the target.txt of %s does not say \"fuzz\"", target->folder);
  }
  rf_entry entry = in->entry;
  entry.target = target;
  entry.name = rf_format("%s", target->name);
  return add_entry(in, entry);
}

// Each gives the number of matches, or -1 at a mistake.
static int add_folders(const reading *in, const char *pattern) {
  RF_SCOPED_BY(globfree) glob_t paths = {0};
  glob(pattern, GLOB_ONLYDIR, NULL, &paths);
  int count = 0;
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    const rf_target *target = rf_target_find(paths.gl_pathv[i]);
    if (target != NULL && !add_target(in, target)) return -1;
    count += target != NULL;
  }
  return count;
}

// A pattern passes over the planted bugs, which would turn every night red.
static int add_named(const reading *in, const char *pattern, bool takes_named_only) {
  int count = 0;
  for (const rf_target *const *each = rf_all_targets(); *each != NULL; each++) {
    if (fnmatch(pattern, (*each)->name, 0) != 0 || (*each)->planted_in[0] != '\0') continue;
    if ((*each)->named_only && !takes_named_only) continue;
    if (!add_target(in, *each)) return -1;
    count++;
  }
  return count;
}

static bool add_word(const reading *in, const char *word) {
  const rf_target *target = rf_target_find(word);
  if (target != NULL) return add_target(in, target);
  bool is_path = strchr(word, '/') != NULL;
  int count = is_path ? add_folders(in, word) : add_named(in, word, true);
  if (count != 0 || in->is_optional) return count >= 0;
  if (is_path) return refuse(in, "\"%s\" is no folder with a target.txt: is it built?", word);
  return refuse(in, "unknown target \"%s\": see `%s list`, or give its folder's path", word,
                rf_program());
}

// Takes "--name value" or "--name=value", and gives the value, which is "" if there is none.
static const char *take_value(reading *in) {
  const char *equals = strchr(*in->words++, '=');
  if (equals != NULL) return equals + 1;
  return *in->words != NULL && strcmp(*in->words, "--") != 0 ? *in->words++ : "";
}

static bool take_weight(reading *in) {
  const char *value = take_value(in);
  unsigned long weight = value[strspn(value, "0123456789")] == '\0' ? strtoul(value, NULL, 10) : 0;
  in->entry.weight = (unsigned)weight;
  if (weight >= 1 && weight <= MAX_WEIGHT) return true;
  return refuse(in, "--weight takes a whole number from 1 to %d, not \"%s\"", MAX_WEIGHT, value);
}

static bool read_targets(reading *in, bool are_defaults) {
  RF_SCOPED_BY(rf_free_words) rf_words names = {0};
  while (*in->words != NULL) {
    if (rf_is_option(*in->words, "--weight")) {
      if (!take_weight(in)) return false;
    } else if (strcmp(*in->words, "--if-built") == 0) {
      in->is_optional = *in->words++ != NULL;
    } else if (**in->words == '-' || are_defaults) {
      return refuse(in,
                    "unexpected \"%s\": write `targets`, or `target NAME...`, with at most "
                    "--weight N and --if-built",
                    *in->words);
    } else {
      rf_add_word(&names, *in->words++);
    }
  }
  if (are_defaults) {
    in->plan->has_defaults = true;
    int count = add_named(in, "*", false);
    if (count != 0 || in->is_optional) return count >= 0;
    return refuse(in, "no target is installed or in RIFFLE_TARGETS: write `target PATH`");
  }
  if (names.count == 0) return refuse(in, "target needs a name, or the path of a target's folder");
  for (char **name = names.items; *name != NULL; name++) {
    if (!add_word(in, *name)) return false;
  }
  return true;
}

static bool take_name(reading *in, rf_entry *entry) {
  const char *value = take_value(in);
  free(entry->name);
  entry->name = rf_format("%s", value);
  if (value[0] != '\0' && strlen(value) <= MAX_NAME_BYTES) return true;
  return refuse(in, "--name takes a name of 1 to %d bytes", MAX_NAME_BYTES);
}

static bool take_cases(reading *in, rf_entry *entry) {
  const char *value = take_value(in);
  free(entry->cases);
  entry->cases = rf_format("%s", value);
  if (rf_entry_is(entry, "test") || entry->is_canary) {
    return refuse(in, "--cases is for a line that begins with run or client");
  }
  return rf_is_folder(value) || refuse(in, "--cases takes a folder, and \"%s\" is none", value);
}

static bool is_the_nights_own(const char *word) {
  static const char *const own[] = {"--time",  "--runs", "--seed", "--out", "--json",
                                    "--shard", "--help", "-h",     "--list"};
  for (size_t i = 0; i < RF_COUNT(own); i++) {
    if (rf_is_option(word, own[i])) return true;
  }
  return false;
}

// Takes the plan's own options out, and leaves every other word as it is.
static bool take_words(reading *in, rf_entry *entry) {
  while (*in->words != NULL && strcmp(*in->words, "--") != 0) {
    if (rf_is_option(*in->words, "--weight")) {
      if (!take_weight(in)) return false;
    } else if (rf_is_option(*in->words, "--name")) {
      if (!take_name(in, entry)) return false;
    } else if (rf_is_option(*in->words, "--cases")) {
      if (!take_cases(in, entry)) return false;
    } else if (strcmp(*in->words, "--split") == 0 && rf_entry_is(entry, "test")) {
      entry->is_split = *in->words++ != NULL;
    } else if (is_the_nights_own(*in->words)) {
      return refuse(in,
                    "a line cannot take %s: the night decides that. For more time, give --weight N",
                    *in->words);
    } else {
      rf_add_word(&entry->words, *in->words++);
    }
  }
  while (*in->words != NULL) rf_add_word(&entry->words, *in->words++);
  entry->weight = in->entry.weight;
  return true;
}

// A client's driver, another line's program, or else its command.
static char *subject_of(const rf_entry *entry) {
  char **word = entry->words.items;
  for (; word[0] != NULL && strcmp(word[0], "--") != 0; word++) {
    const char *driver = strchr(word[0], '=') != NULL ? strchr(word[0], '=') + 1 : word[1];
    if (!rf_is_option(word[0], "--driver") || driver == NULL) continue;
    return rf_format("%.*s", (int)strcspn(driver, "@"), driver);
  }
  bool has_program = word[0] != NULL && word[1] != NULL && !rf_entry_is(entry, "client");
  return rf_format("%s", has_program ? basename(word[1]) : entry->words.items[0]);
}

// With a number if an earlier line has the same.
static char *usual_name(const rf_plan_file *plan, const rf_entry *entry) {
  if (rf_entry_is(entry, "test") && !entry->is_canary) return rf_format("%s", "");
  RF_SCOPED char *stem = subject_of(entry);
  char *name = rf_format("%s", stem);
  for (unsigned number = 2; !entry->is_canary && rf_plan_find(plan, name) != NULL; number++) {
    free(name);
    name = rf_format("%s-%u", stem, number);
  }
  return name;
}

static bool read_command(reading *in, const char *command, const char *input) {
  if (input != NULL && (access(input, R_OK) != 0 || rf_is_folder(input))) {
    return refuse(in, "cannot read the file %s", input);
  }
  rf_entry entry = in->entry;
  rf_add_word(&entry.words, command);
  if (!take_words(in, &entry)) {
    free_entry(&entry);
    return false;
  }
  if (input != NULL) entry.input = rf_format("%s", input);
  if (entry.name == NULL) entry.name = usual_name(in->plan, &entry);
  return add_entry(in, entry);
}

static bool read_time(const reading *in) {
  if (in->plan->time_s > 0) return refuse(in, "the plan already has a time");
  bool is_one = in->words[0] != NULL && in->words[1] == NULL;
  if (is_one && rf_parse_duration(in->words[0], &in->plan->time_s) && in->plan->time_s > 0) {
    return true;
  }
  return refuse(in, "time takes one duration, such as 90s, 10m or 2h");
}

static bool read_known(const reading *in) {
  if (in->plan->known != NULL) return refuse(in, "the plan already names its known findings");
  if (in->words[0] == NULL || in->words[1] != NULL) return refuse(in, "known takes one file");
  if (access(in->words[0], R_OK) != 0 && !in->plan->ignores_known) {
    return refuse(in, "cannot read the file %s", in->words[0]);
  }
  in->plan->known = rf_format("%s", in->words[0]);
  return true;
}

static bool read_line(rf_plan_file *plan, const rf_line *line) {
  reading in = {plan, line->words.items, .entry = {.line = line->number, .weight = 1}};
  in.entry.is_canary = strcmp(*in.words, "canary") == 0;
  in.words += in.entry.is_canary;
  const char *first = *in.words != NULL ? *in.words++ : "";
  if (strcmp(first, "run") == 0) return read_command(&in, first, line->input);
  if (line->input != NULL) return refuse(&in, "only a `run` line takes '<'");
  if (strcmp(first, "test") == 0 || strcmp(first, "client") == 0) {
    return read_command(&in, first, NULL);
  }
  if (strcmp(first, "target") == 0) return read_targets(&in, false);
  if (in.entry.is_canary) return refuse(&in, "canary comes before target, run, test or client");
  if (strcmp(first, "targets") == 0) return read_targets(&in, true);
  if (strcmp(first, "time") == 0) return read_time(&in);
  if (strcmp(first, "known") == 0) return read_known(&in);
  return refuse(&in,
                "a line begins with run, test, client, target, targets, canary, time or "
                "known, not \"%.80s\"",
                first);
}

bool rf_read_plan(rf_plan_file *plan) {
  const char *path = plan->path;
  RF_SCOPED char *text = rf_read_typed_file(path, "the plan");
  if (text == NULL) return false;
  static const char *const openers[] = {"run",    "test", "client", "target", "targets",
                                        "canary", "time", "known",  NULL};
  rf_lines lines = {.rest = text, .number = 1, .openers = openers};
  for (rf_line line; rf_next_line(&lines, &line);) {
    bool is_right = read_line(plan, &line);
    rf_line_free(&line);
    if (!is_right) return false;
  }
  if (lines.fault != NULL) rf_complain("%s:%u: %s", path, lines.number, lines.fault);
  return lines.fault == NULL;
}

bool rf_plan_add(rf_plan_file *plan, const char *word) {
  return add_word(&(reading){plan, .entry = {.weight = 1}}, word);
}

static bool is_among(const char *name, const rf_words *words) {
  for (size_t i = 0; i < words->count; i++) {
    if (name[0] != '\0' && strcmp(words->items[i], name) == 0) return true;
  }
  return false;
}

bool rf_plan_narrow(rf_plan_file *plan, const rf_words *words) {
  size_t kept = 0;
  for (size_t i = 0; i < plan->count; i++) {
    rf_entry *each = &plan->entries[i];
    if (each->is_canary || is_among(each->name, words)) {
      plan->entries[kept++] = *each;
    } else {
      free_entry(each);
    }
  }
  plan->count = kept;
  plan->has_defaults = false;
  for (size_t i = 0; i < words->count; i++) {
    const char *word = words->items[i];
    if (rf_plan_find(plan, word) == NULL && !rf_plan_add(plan, word)) return false;
  }
  return true;
}

void rf_plan_add_known(rf_plan_file *plan, const json_t *known) {
  for (size_t i = 0; i < json_array_size(known) && plan->has_defaults; i++) {
    const char *name = rf_field_text(json_array_get(known, i), "target");
    const rf_target *target = strchr(name, '/') == NULL ? rf_target_find(name) : NULL;
    if (target == NULL || target->planted_in[0] != '\0') continue;
    if (rf_plan_find(plan, target->name) == NULL) rf_plan_add(plan, name);
  }
}

void rf_plan_file_free(rf_plan_file *plan) {
  for (size_t i = 0; i < plan->count; i++) free_entry(&plan->entries[i]);
  free(plan->entries);
  free(plan->known);
}
