#include "supervisor/program/test_command.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/program/env_prefix.h"

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// Of Catch2 2 and 3.
static bool is_catch2_option_with_value(const char *word) {
  static const char names[] =
      " -o --out -r --reporter -n --name -x --abortx -w --warn -d --durations -D --min-duration -c "
      "--section -g --generator-index -p --path-filter -v --verbosity --order --rng-seed "
      "--use-colour --colour-mode --wait-for-keypress --shard-count --shard-index "
      "--benchmark-samples --benchmark-resamples --benchmark-confidence-interval "
      "--benchmark-warmup-time ";
  RF_SCOPED char *spaced = rf_format(" %s ", word);
  return strstr(names, spaced) != NULL;
}

// How many words from here on choose tests. A file's name may be a wrapper's argument.
static size_t choosing_words(rf_framework framework, char *const *word) {
  size_t with_value = word[1] != NULL ? 2 : 1;
  if (framework == RF_GOOGLETEST) return starts_with(*word, "--gtest_filter=");
  if (framework == RF_CRITERION) {
    return strcmp(*word, "--filter") == 0 ? with_value : starts_with(*word, "--filter=");
  }
  if (framework != RF_CATCH2) return 0;
  if (strcmp(*word, "-f") == 0 || strcmp(*word, "--input-file") == 0) return with_value;
  return **word != '-' && !is_catch2_option_with_value(word[-1]) && access(*word, F_OK) != 0;
}

// How many words from here on send the report elsewhere, or change its form.
static size_t reporting_words(rf_framework framework, char *const *word) {
  if (framework == RF_GOOGLETEST)
    return fnmatch("--gtest_@(output|color)=*", *word, FNM_EXTMATCH) == 0;
  if (framework != RF_CATCH2) return 0;
#define NAMES "@(-o|--out|-r|--reporter|--use-colour|--colour-mode)"
  if (fnmatch(NAMES, *word, FNM_EXTMATCH) == 0) return word[1] != NULL ? 2 : 1;
  return fnmatch(NAMES "[=:]*", *word, FNM_EXTMATCH) == 0;
#undef NAMES
}

// A filter has no way to quote these.
static char *googletest_filter(const char *name) {
  char *filter = rf_format("--gtest_filter=%s", name);
  for (char *at = strchr(filter, '='); (at = strpbrk(at, "-:*")) != NULL;) *at = '?';
  return filter;
}

static char *catch2_spec(const char *name) {
  char *spec = rf_format("%s", name[0] == '-' || starts_with(name, "exclude:") ? "\\" : "");
  for (const char *at = name; *at != '\0'; at++) {
    rf_append(&spec, "%s%c", strchr("\\,[]*~\"", *at) != NULL ? "\\" : "", *at);
  }
  return spec;
}

static void add_choice(rf_words *words, const rf_test_terms *test) {
  const char *name = test->selector;
  if (test->framework == RF_GOOGLETEST) rf_words_add(words, googletest_filter(name));
  if (test->framework == RF_CATCH2) rf_words_add(words, catch2_spec(name));
  if (test->framework == RF_CRITERION) {
    rf_words_add(words, rf_format("--filter=%.*s", (int)strcspn(name, "["), name));
  }
}

static rf_words kept_words(char *const *suite, rf_framework framework, bool keeps_choice) {
  rf_words words = {0};
  size_t program = rf_env_prefix_length(suite);
  for (size_t at = 0; suite[at] != NULL;) {
    size_t dropped = at > program ? reporting_words(framework, &suite[at]) : 0;
    if (at > program && dropped == 0 && !keeps_choice)
      dropped = choosing_words(framework, &suite[at]);
    if (dropped == 0) rf_add_word(&words, suite[at++]);
    at += dropped;
  }
  return words;
}

rf_words rf_test_words(char *const *suite, const rf_test_terms *test) {
  rf_words words = kept_words(suite, test->framework, false);
  add_choice(&words, test);
  return words;
}

rf_words rf_listing_words(char *const *suite, rf_framework framework) {
  return kept_words(suite, framework, true);
}

const char *rf_criterion_filter(char *const *words) {
  const char *filter = NULL;
  for (; *words != NULL; words++) {
    if (starts_with(*words, "--filter=")) filter = *words + strlen("--filter=");
    if (strcmp(*words, "--filter") == 0) filter = words[1];
  }
  return filter;
}

static void put_first(const char *variable, const char *item, const char *separator) {
  const char *rest = getenv(variable);
  bool has_rest = rest != NULL && rest[0] != '\0';
  RF_SCOPED char *all = rf_format("%s%s%s", item, has_rest ? separator : "", has_rest ? rest : "");
  setenv(variable, all, 1);
}

void rf_set_framework_variables(rf_framework framework) {
  if (framework == RF_GOOGLETEST) {
    // A test that is run alone would be in one shard only.
    unsetenv("GTEST_TOTAL_SHARDS");
    unsetenv("GTEST_SHARD_INDEX");
  }
  if (framework != RF_PYTEST) return;
  RF_SCOPED char *folder = rf_beside_riffle("lib/riffle/pytest");
  put_first("PYTHONPATH", folder, ":");
  put_first("PYTEST_PLUGINS", "riffle_pytest", ",");
}

char *rf_framework_library(rf_framework framework) {
  return framework == RF_CRITERION ? rf_beside_riffle("lib/riffle/libriffle-criterion.so") : NULL;
}
