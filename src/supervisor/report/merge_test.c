// Result folders, written here by hand, and the one report that they make.
#include <criterion/criterion.h>
#include <ftw.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "protocol/sketch.h"
#include "supervisor/files.h"
#include "supervisor/report/changes.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/report.h"

// Records, with ' for ".
#define BEGIN(keys) "{'record':'begin','id':'1','version':1" keys "}\n"
#define SHARD(number, commit) BEGIN(",'shard':" #number ",'shards':2,'commit':'" commit "'")
#define SEARCH(target, runs, findings)                                            \
  "{'record':'result','id':'1','command':'fuzz','subject':'v2','target':'" target \
  "','runs':" #runs ",'findings':[" findings "]}\n"
#define FINDING(keys) "{'rule':'error-lost','hits':2,'case':'a.case'" keys "}"
#define KNOWN(rule, subject) ",'known':[{'target':'m','rule':'" rule "','subject':'" subject "'}]"
#define END "{'record':'end','id':'1'}\n"

static char scratch[] = P_tmpdir "/riffle-report-XXXXXX";
static json_t *report;

static void enter_scratch(void) {
  cr_assert(mkdtemp(scratch) != NULL && chdir(scratch) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_scratch(void) {
  nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

TestSuite(merge, .init = enter_scratch, .fini = remove_scratch, .timeout = 120);

static void write_file(const char *folder, const char *name, const char *text, size_t size) {
  char *path = rf_format("%s/%s", folder, name);
  cr_assert(rf_make_folders(folder));
  FILE *file = fopen(path, "we");
  if (file == NULL) abort();
  for (size_t i = 0; i < size; i++) fputc(text[i] == '\'' ? '"' : text[i], file);
  fclose(file);
  free(path);
}

static void write_folder(const char *folder, const char *records) {
  write_file(folder, "results.jsonl", records, strlen(records));
  write_file(folder, "a.case", folder, strlen(folder));
}

// Makes `report` from the folders, and gives its verdict.
static const char *merge_folders(bool partial, char *const *folders) {
  json_decref(report);
  report = rf_merge_results(folders, partial);
  return rf_field_text(report, "verdict");
}

#define MERGE(...) merge_folders(false, (char *[]){__VA_ARGS__, NULL})

static const char *verdict_of(const char *records) {
  write_folder("a", records);
  return MERGE("a");
}

static const json_t *first_of(const char *key) {
  return json_array_get(json_object_get(report, key), 0);
}

static void expect_problem(const char *verdict, const char *words) {
  cr_assert_str_eq(verdict, "incomplete", "%s", words);
  const char *problem = json_string_value(first_of("problems"));
  cr_expect_not_null(strstr(problem, words), "%s", problem);
}

Test(merge, runs_add_up_and_a_later_record_replaces_an_earlier_one) {
  write_folder("a", SHARD(1, "c") SEARCH("m", 5, ) SEARCH("n", 1, ) SEARCH("m", 20, ) END);
  write_folder("b", SHARD(2, "c") "{'record':'of a later release'}\n" SEARCH("m", 300, ) END);
  cr_expect_str_eq(MERGE("a", "b"), "green");
  cr_expect_eq(rf_field_count(report, "runs"), 321);
  cr_expect_eq(rf_field_count(first_of("targets"), "fuzz_runs"), 320);
}

Test(merge, a_job_needs_each_shard_once_and_from_one_commit) {
  write_folder("a", SHARD(1, "c") SEARCH("m", 5, ) END);
  write_folder("b", SHARD(2, "d") SEARCH("m", 5, ) END);
  expect_problem(MERGE("a"), "shard 2 of 2 is missing");
  expect_problem(MERGE("a", "a"), "shard 1 of 2 is given more than once");
  expect_problem(MERGE("a", "b"), "different commits");
  cr_expect_str_eq(merge_folders(true, (char *[]){"a", NULL}), "green");
}

Test(merge, what_tested_nothing_is_never_green) {
  expect_problem(MERGE("a"), "no such folder");
  expect_problem(verdict_of(BEGIN() SEARCH("m", 0, ) END), "nothing ran");
  expect_problem(verdict_of("{'record':'begin','version':2}\n"), "version 2");
  expect_problem(verdict_of(BEGIN() "{'record':'canary','target':'b'}\n" SEARCH("m", 5, ) END),
                 "b went unfound");
  expect_problem(verdict_of(BEGIN() "{'record':'result','target':'m','runs':5,'findings':[],"
                                    "'unjudged':'why'}\n" END),
                 "could not judge m: why");
}

Test(merge, a_folder_cut_off_anywhere_is_never_green_and_keeps_its_findings) {
  static const char whole[] = BEGIN() SEARCH("n", 5, ) SEARCH("m", 5, FINDING()) END;
  write_folder("a", whole);
  for (size_t size = 0; size < strlen(whole) - 1; size++) {
    write_file("a", "results.jsonl", whole, size);
    bool has_finding = size >= strlen(whole) - strlen(END) - 1;
    cr_assert_str_eq(MERGE("a"), has_finding ? "red" : "incomplete", "%zu", size);
    cr_assert_not(rf_field_flag(report, "complete"));
  }
}

Test(merge, a_group_has_one_place_and_shows_its_shortest_exact_case_in_any_order) {
  char *folders[] = {"i", "short", "longest", "elsewhere", NULL};
  write_folder("i", BEGIN() SEARCH("m", 5, FINDING()) END);
  write_folder("short", BEGIN() SEARCH("m", 5, FINDING(",'exact':true")) END);
  write_folder("longest", BEGIN() SEARCH("m", 5, FINDING(",'exact':true")) END);
  write_folder("elsewhere", BEGIN() SEARCH("m", 5, FINDING(",'place':'m.c:1'")) END);
  rf_random dice = {1};
  for (int shuffle = 0; shuffle < 40; shuffle++) {
    char **other = &folders[rf_random_below(&dice, 3)], *first = folders[0];
    folders[0] = *other;
    *other = first;
    cr_assert_str_eq(merge_folders(false, folders), "red");
    const json_t *group = first_of("findings");
    cr_assert_eq(rf_field_length(report, "findings"), 2);
    cr_assert(rf_field_count(group, "hits") == 6 && rf_field_length(group, "folders") == 3);
    cr_assert_str_eq(rf_field_text(group, "case"), "short/a.case");
  }
}

#define JOB(known, findings) BEGIN(",'shard':1,'shards':1" known) SEARCH("m", 5, findings) END

Test(merge, a_finding_is_known_only_by_its_rule_form_and_subject) {
  cr_expect_str_eq(verdict_of(JOB(KNOWN("error-lost", "v*"), FINDING(",'form':'x'"))), "green");
  cr_expect_eq(rf_field_length(report, "disappeared"), 0);
  cr_expect_str_eq(verdict_of(JOB(KNOWN("error-lost/x", "*"), FINDING())), "red");
  cr_expect_str_eq(verdict_of(JOB(KNOWN("error-lost", "v1"), FINDING())), "red");
  cr_expect_str_eq(verdict_of(JOB(KNOWN("error-lost", "*"), )), "green");
  cr_expect_eq(rf_field_length(report, "disappeared"), 1);
}

Test(merge, a_plans_finding_has_its_whole_command_even_with_no_words_after_the_case) {
  verdict_of(BEGIN() "{'record':'result','id':'1','command':'client','target':'d','runs':1,'findings':["
             FINDING(",'replay_before':'--driver d ','replay_after':''") "]}\n" END);
  cr_expect_str_eq(rf_field_text(first_of("findings"), "replay"),
                   "riffle replay --driver d a/a.case");
}

Test(merge, a_case_outside_its_folder_stays_out_of_the_report) {
  write_folder("ab", "");
  cr_expect_str_eq(verdict_of(JOB(, "{'rule':'leak','case':'../ab/a.case'}")), "red");
  cr_expect_null(json_object_get(first_of("findings"), "case_text"));
  cr_expect_not(rf_field_flag(report, "complete"));
}

Test(merge, any_damage_still_gives_a_report_in_every_format) {
  static const char whole[] = JOB(KNOWN("leak", "*"), FINDING(",'message':'\\u001b<'"));
  FILE *sink = fopen("/dev/null", "we");
  for (uint64_t seed = 0; seed < 300; seed++) {
    rf_random dice = {rf_scramble(seed)};
    char records[sizeof whole];
    RF_SET_TEXT(records, whole);
    if (seed > 0) records[rf_random_below(&dice, sizeof whole - 1)] = "0-x'\n[ "[seed % 7];
    cr_assert_str_neq(verdict_of(records), "");
    cr_assert_null(strchr(rf_field_text(first_of("findings"), "message"), '\033'));
    rf_write_junit(report, sink);
    rf_write_markdown(report, sink);
    rf_write_report_page(report, sink);
  }
  fclose(sink);
}

#define TEST(target, keys) \
  "{'record':'result','id':'1','target':'" target "','runs':1,'findings':[]" keys "}\n"

Test(merge, a_test_is_skipped_only_if_every_search_skipped_it_and_skips_alone_are_never_green) {
  write_folder("a", BEGIN() TEST("t", ",'skipped':'no thread'") SEARCH("m", 5, ) END);
  write_folder("b", BEGIN() TEST("t", ) END);
  cr_expect_str_eq(MERGE("a"), "green");
  cr_expect_str_eq(rf_field_text(first_of("targets"), "verdict"), "skipped");
  rf_capture capture;
  rf_write_junit(report, rf_capture_begin(&capture));
  RF_SCOPED char *junit = rf_capture_end(&capture);
  cr_expect(strstr(junit, "<skipped message=\"no thread\"/>") && strstr(junit, "skipped=\"1\""));
  for (int order = 0; order < 2; order++) {
    MERGE(order ? "a" : "b", order ? "b" : "a");
    cr_expect_str_eq(rf_field_text(first_of("targets"), "verdict"), "green");
    cr_expect_str_eq(rf_field_text(first_of("targets"), "skipped"), "");
  }
  expect_problem(verdict_of(BEGIN() TEST("t", ",'skipped':'no thread'") END), "nothing ran");
}

static const char *known_keys = "";

// Makes `report` the night of this day, compared with what it was.
static void pass_night(int day, const char *results) {
  RF_SCOPED char *records = rf_format(
      "{'record':'begin','id':'%d','version':1,'shard':1,'shards':1,'started':'day %d'%s}\n"
      "%s{'record':'end','id':'%d'}\n",
      day, day, known_keys, results, day);
  json_auto_t *previous = json_incref(report);
  verdict_of(records);
  rf_compare_nights(report, previous, false);
}

static size_t count_changes(const char *key) {
  return rf_field_length(json_object_get(report, "changes"), key);
}

#define AT(place) FINDING(",'place':'" place "'")

Test(merge, a_finding_that_moves_is_not_new_and_a_second_one_in_its_file_is) {
  pass_night(1, SEARCH("m", 5, AT("m.c:10")));
  cr_expect_null(json_object_get(report, "changes"));
  pass_night(2, SEARCH("m", 5, AT("m.c:12")));
  cr_expect_not(rf_field_flag(first_of("findings"), "appeared"));
  for (int again = 0; again < 2; again++) {
    pass_night(3, SEARCH("m", 5, AT("m.c:7") "," AT("m.c:12")));
    cr_expect(rf_field_flag(first_of("findings"), "appeared"));
    const json_t *old = json_array_get(json_object_get(report, "findings"), 1);
    cr_expect_str_eq(rf_field_text(old, "first_seen"), "day 1");
  }
  pass_night(4, SEARCH("m", 5, AT("n.c:12")));
  cr_expect(rf_field_flag(first_of("findings"), "appeared") && count_changes("gone") == 2);
}

Test(merge, a_finding_that_a_night_did_not_look_for_has_neither_gone_nor_comes_back_as_new) {
  pass_night(1, SEARCH("m", 5, AT("m.c:10")));
  pass_night(2, SEARCH("n", 5, ));
  cr_expect(count_changes("gone") == 0 && count_changes("added") == 1 &&
            count_changes("removed") == 1);
  pass_night(3, SEARCH("m", 5, AT("m.c:10")));
  cr_expect_str_eq(rf_field_text(first_of("findings"), "first_seen"), "day 1");
}

Test(merge, a_known_finding_that_shows_at_another_place_is_no_news) {
  known_keys = KNOWN("error-lost", "*");
  pass_night(1, SEARCH("m", 5, AT("m.c:10")));
  pass_night(2, SEARCH("m", 5, AT("n.c:3")));
  cr_expect(!rf_field_flag(first_of("findings"), "appeared") && count_changes("gone") == 0);
  pass_night(3, SEARCH("m", 5, ));
  cr_expect_eq(count_changes("gone"), 1);
}

// Ten seconds of search that draw from `range` interleavings, with a sample each second.
static void write_search(const char *folder, uint32_t range, rf_random *dice) {
  rf_sketch seen = {0};
  RF_SCOPED char *records = rf_format(BEGIN() "{'record':'result','id':'1','target':'m','findings':[],"
                                      "'runs':2000,'seconds':10,'growth':[[0,0]");
  for (int run = 1; run <= 2000; run++) {
    rf_sketch_add(&seen, rf_scramble(1 + rf_random_below(dice, range)));
    if (run % 200 == 0) rf_append(&records, ",[%d,%d]", run / 200, (int)rf_sketch_count(&seen));
  }
  char cells[RF_SKETCH_CELLS + 1] = "";
  for (size_t i = 0; i < RF_SKETCH_CELLS; i++) {
    cells[i] = "0123456789abcdefghijklmnopqrstuvwxyz"[seen.cells[i] % 36];
  }
  rf_append(&records, "],'sketch':'%s'}\n" END, cells);
  write_folder(folder, records);
}

Test(merge, a_curve_rises_to_the_count_of_all_shards_and_is_dry_only_once_it_is_level) {
  for (uint64_t seed = 1; seed <= 12; seed++) {
    rf_random dice = {rf_scramble(seed)};
    bool is_small = seed % 2 == 0;
    uint32_t range = (is_small ? 20 : 1500) + rf_random_below(&dice, 100);
    write_search("a", range, &dice);
    write_search("b", range, &dice);
    MERGE("a", "b");
    const json_t *target = first_of("targets");
    cr_assert_eq(rf_field_flag(target, "dry"), is_small);
    double last[2] = {0, 0};
    RF_EACH(pair, target, "growth") {
      for (size_t axis = 0; axis < 2; axis++) {
        cr_assert_geq(json_number_value(json_array_get(pair, axis)), last[axis]);
        last[axis] = json_number_value(json_array_get(pair, axis));
      }
    }
    cr_assert_gt(rf_field_length(target, "growth"), 15);
    cr_assert(last[0] == 20 && last[1] == (double)rf_field_count(target, "interleavings"));
    cr_assert_leq(last[1], range * 1.05);
  }
}
