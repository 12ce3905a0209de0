// Result folders, written here by hand, and the one report that they make.
#include <criterion/criterion.h>
#include <ftw.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "supervisor/files.h"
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
