// Plans and known findings, as people write them and as they may be damaged.
#include "supervisor/nightly/plan.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/random.h"
#include "base/util.h"
#include "supervisor/console.h"
#include "supervisor/nightly/known.h"
#include "supervisor/nightly/sha1.h"
#include "supervisor/report/fields.h"

static rf_plan_file plan;
static char complaint[2048];
static char path[64];

TestSuite(plan, .timeout = 120);

// Puts the text in the file at `path`, and gives its descriptor.
static int hold(const char *text, size_t size) {
  int file = memfd_create("text", 0);
  cr_assert_eq(write(file, text, size), (ssize_t)size);
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return file;
}

static bool read_bytes(const char *text, size_t size) {
  int file = hold(text, size);
  int errors = memfd_create("errors", 0);
  int saved = dup(STDERR_FILENO);
  if (saved < 0 || dup2(errors, STDERR_FILENO) < 0) abort();
  rf_plan_file_free(&plan);
  plan = (rf_plan_file){path, .ignores_known = true};
  bool is_right = rf_read_plan(&plan);
  dup2(saved, STDERR_FILENO);
  memset(complaint, 0, sizeof complaint);
  cr_assert_geq(pread(errors, complaint, sizeof complaint - 1, 0), 0);
  close(saved);
  close(errors);
  close(file);
  return is_right;
}

static bool read_text(const char *text) {
  return read_bytes(text, strlen(text));
}

static const char *pick(rf_random *dice, const char *const *choices, size_t count) {
  return choices[rf_random_below(dice, (uint32_t)count)];
}

static char *random_word(rf_random *dice) {
  static const char *const parts[] = {"a",      "--time", " ",      "\t", "'", "\"",
                                      "\\",     "#",      "$",      "<",  "|", "*",
                                      "\u00e9", "\u201c", "\u00a0", "--", "="};
  char *word = rf_format("%s", "");
  for (uint32_t i = rf_random_below(dice, 4); i > 0; i--) {
    rf_append(&word, "%s", pick(dice, parts, RF_COUNT(parts)));
  }
  return word;
}

Test(plan, words_that_are_quoted_for_a_shell_arrive_as_they_are_in_any_layout) {
  static const char *const gaps[] = {" ", "\t", "   ", "\u00a0", " \\\n  ", " \\ \r\n", "\\\r\t"};
  static const char *const starts[] = {"", "\xef\xbb\xbf", "# it's a note\r\n\r\n\t"};
  static const char *const ends[] = {"", "\n", "\r\n", "\r", " # \"why\n", " \\"};
  for (uint64_t seed = 0; seed < 500; seed++) {
    rf_random dice = {rf_scramble(seed)};
    RF_SCOPED_BY(rf_free_words) rf_words words = {0};
    RF_SCOPED char *text = rf_format("%srun -- p", pick(&dice, starts, RF_COUNT(starts)));
    for (uint32_t i = rf_random_below(&dice, 6); i > 0; i--) {
      rf_words_add(&words, random_word(&dice));
      RF_SCOPED char *quoted = rf_shell_quote(words.items[words.count - 1]);
      rf_append(&text, "%s%s", pick(&dice, gaps, RF_COUNT(gaps)), quoted);
    }
    rf_append(&text, "%s", pick(&dice, ends, RF_COUNT(ends)));
    cr_assert(read_text(text), "%s\n%s", text, complaint);
    cr_assert(plan.count == 1 && plan.entries[0].words.count == 3 + words.count, "%s", text);
    for (size_t i = 0; i < words.count; i++) {
      cr_assert_str_eq(plan.entries[0].words.items[3 + i], words.items[i]);
    }
  }
}

Test(plan, only_the_plans_own_options_are_taken_out_of_a_line) {
  cr_assert(
      read_text("time 1.5h\nclient --tls --weight 3 --driver \"a \\\"b\\\"\" --name=mine\n"
                "test --split build\nrun -- bin/p --name x\nrun -- p < /dev/null\ncanary run -- p\n"
                "client --driver d@1.2\nclient -- python3 a.py"));
  RF_SCOPED char *words = rf_shell_words((const char *const *)plan.entries[0].words.items);
  cr_expect_str_eq(words, "client --tls --driver 'a \"b\"'");
  cr_expect(plan.time_s == 5400 && plan.entries[0].weight == 3 && plan.entries[1].is_split);
  cr_expect(plan.entries[2].words.count == 5 && plan.entries[4].is_canary);
  cr_expect_str_eq(plan.entries[3].input, "/dev/null");
  const char *names[] = {"mine", "", "p", "p-2", "p", "d", "client"};
  for (size_t i = 0; i < RF_COUNT(names); i++) cr_expect_str_eq(plan.entries[i].name, names[i]);
}

Test(plan, a_mistake_is_refused_with_its_line_and_cause) {
  static const char *const mistakes[][2] = {{"rnu -- p", "not \"rnu\""},
                                            {"time soon", "one duration"},
                                            {"time 0", "one duration"},
                                            {"time 1 h", "one duration"},
                                            {"run -- 'p", "not closed"},
                                            {"run -- p | q", "not a shell"},
                                            {"run -- \"$HOME\"", "expands no"},
                                            {"run -- \u201cp\u201d", "curly"},
                                            {"run --time=1s -- p", "--time=1s"},
                                            {"run --help", "--help"},
                                            {"run --weight 0 -- p", "--weight"},
                                            {"run --weight 4294967297 -- p", "--weight"},
                                            {"run --name -- p", "--name"},
                                            {"run --name p -- q", "another \"p\""},
                                            {"run --cases /nowhere -- q", "--cases"},
                                            {"run -- q < /nowhere", "/nowhere"},
                                            {"run -- q <", "'<'"},
                                            {"client -- q < /dev/null", "'<'"},
                                            {"target", "needs a name"},
                                            {"target marge", "marge"},
                                            {"target no/such*", "is it built"},
                                            {"targets all", "\"all\""},
                                            {"canary time 1s", "canary comes"},
                                            {"known a b", "one file"}};
  for (size_t i = 0; i < RF_COUNT(mistakes); i++) {
    RF_SCOPED char *text =
        rf_format("# a\r\nrun -- \\\r\n p\r\n\r\n%s\r\nrun -- r\r\n", mistakes[i][0]);
    cr_expect_not(read_text(text), "%s", mistakes[i][0]);
    cr_expect(strstr(complaint, ":5: ") && strstr(complaint, mistakes[i][1]), "%s", complaint);
  }
  cr_expect(!read_bytes("\xff\xfer\0u\0n\0", 8) && strstr(complaint, "UTF-16"));
}

Test(plan, a_plan_past_its_limits_is_refused) {
  RF_SCOPED char *text = NULL;
  for (int i = 0; i < 1001; i++) rf_append(&text, "run -- p%d\n", i);
  cr_expect(!read_text(text) && strstr(complaint, ":1001: "), "%s", complaint);
  RF_SCOPED char *huge = memset(rf_allocate(2 << 20, 1), ' ', (2 << 20) - 1);
  cr_expect(!read_text(huge) && strstr(complaint, "1 MiB"));
}

Test(plan, any_damage_gives_a_plan_or_a_complaint) {
  static const char whole[] =
      "time 1h\nknown k\ntarget --if-built --weight=2 x/*\n"
      "canary run --name 'a b' -- \"p\\\"\" \\\n < /dev/null # c\ntest --split b\n";
  for (uint64_t seed = 0; seed < 1500; seed++) {
    rf_random dice = {rf_scramble(seed)};
    char text[sizeof whole];
    RF_SET_TEXT(text, whole);
    for (uint64_t i = 0; i < seed % 4; i++) {
      text[rf_random_below(&dice, sizeof whole - 1)] =
          "\\'\"\n <#=-\xc2\0"[rf_random_below(&dice, 11)];
    }
    bool is_right = read_text(text);
    cr_assert_eq(is_right, complaint[0] == '\0', "%s", text);
    cr_assert(is_right || seed % 4 > 0);
  }
}

Test(plan, a_known_findings_target_may_be_quoted_and_its_subject_is_the_rest_of_the_line) {
  static const char text[] =
      "\xef\xbb\xbf# a\r\n merge\terror-lost  Arrow 25, it's * \r\n"
      "\"says \"\"hi\"\" twice\" assertion *";
  hold(text, strlen(text));
  json_auto_t *known = rf_read_known(path);
  cr_assert_eq(json_array_size(known), 2);
  cr_expect_str_eq(rf_field_text(json_array_get(known, 0), "subject"), "Arrow 25, it's *");
  cr_expect_str_eq(rf_field_text(json_array_get(known, 1), "target"), "says \"hi\" twice");
  cr_expect_str_eq(rf_field_text(json_array_get(known, 1), "rule"), "assertion");
}

Test(plan, sha1_gives_the_digests_of_its_standard) {
  static const char *const vectors[][2] = {
      {"", "da39a3ee5e6b4b0d3255bfef95601890afd80709"},
      {"abc", "a9993e364706816aba3e25717850c26c9cd0d89d"},
      {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
       "84983e441c3bd26ebaae4aa1f95129e5e54670f1"}};
  for (size_t i = 0; i < RF_COUNT(vectors); i++) {
    char digits[RF_SHA1_DIGITS + 1];
    rf_sha1(vectors[i][0], strlen(vectors[i][0]), digits);
    cr_expect_str_eq(digits, vectors[i][1]);
  }
}
