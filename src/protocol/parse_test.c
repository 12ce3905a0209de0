#include <criterion/criterion.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"
#include "protocol/case.h"

TestSuite(parse, .timeout = 300);

static char *text_of(const rf_case *written) {
  char *text = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&text, &size);
  rf_case_write(written, memory);
  fclose(memory);
  return text;
}

static void fill_text(rf_random *dice, char *text, size_t size, const char *alphabet) {
  size_t length = 1 + rf_random_below(dice, (uint32_t)size - 1);
  for (size_t i = 0; i < length; i++) {
    text[i] = alphabet[rf_random_below(dice, (uint32_t)strlen(alphabet))];
  }
  text[0] = text[length - 1] = 'x';
  text[length] = '\0';
}

static void fill_anchor(rf_random *dice, rf_anchor *anchor) {
  fill_text(dice, anchor->function, sizeof anchor->function, "aB_:~()+");
  anchor->visit = (uint32_t)rf_random_next(dice);
}

static void add_random_schedule(rf_random *dice, rf_case *made) {
  made->decision_count = rf_random_below(dice, 20);
  made->decisions = rf_allocate(made->decision_count, sizeof *made->decisions);
  for (rf_decision *each = made->decisions; each < made->decisions + made->decision_count; each++) {
    each->point = (uint32_t)rf_random_next(dice);
    each->thread = (uint16_t)rf_random_below(dice, RF_MAX_THREADS);
    each->target = rf_random_below(dice, RF_MAX_THREADS);
    each->kind = (uint8_t)rf_random_below(dice, RF_DECIDE_COUNT);
    each->op = (uint8_t)rf_random_below(dice, RF_OP_COUNT);
    if (each->kind != RF_DECIDE_CHOICE) continue;
    each->op %= RF_CHOICE_KINDS;
    each->target = (uint32_t)rf_random_next(dice);
  }
  made->anchors = rf_allocate(made->decision_count, sizeof *made->anchors);
  for (uint32_t i = 0; i < made->decision_count; i += 2) fill_anchor(dice, &made->anchors[i]);
  made->thread_anchors = rf_allocate(RF_MAX_THREADS, sizeof *made->thread_anchors);
  fill_anchor(dice, &made->thread_anchors[rf_random_below(dice, RF_MAX_THREADS)]);
  made->fair_from = (uint32_t)rf_random_next(dice);
  made->has_hash = true;
  made->event_count = (uint32_t)rf_random_next(dice);
  made->hash = rf_random_next(dice);
}

static rf_case random_case(uint64_t seed) {
  static const char prose[] = "aB #>`\"\\:-~<&";
  rf_random dice = {rf_scramble(seed)};
  rf_case made = {.scheduled = seed % 4 != 0, .fair_from = RF_DEFAULT_FAIR_FROM};
  fill_text(&dice, made.target, sizeof made.target, "aB-9");
  fill_text(&dice, made.rule, sizeof made.rule, "ab-9");
  fill_text(&dice, made.message, sizeof made.message, prose);
  fill_text(&dice, made.subject, sizeof made.subject, prose);
  fill_text(&dice, made.place.line, sizeof made.place.line, "aB .:9");
  fill_text(&dice, made.place.function, sizeof made.place.function, "aB_:");
  made.machine = (rf_machine){rf_random_below(&dice, 3), (uint32_t)rf_random_next(&dice)};
  made.max_delay_ms = (uint32_t[]){0, 7, RF_ANY_DELAY}[seed % 3];
  made.draw_count = rf_random_below(&dice, 20);
  made.draws = rf_allocate(made.draw_count, sizeof *made.draws);
  for (uint32_t i = 0; i < made.draw_count; i++) {
    snprintf(made.draws[i].name, sizeof made.draws[i].name, "item.%u.some_size", i);
    made.draws[i].value = (uint32_t)rf_random_next(&dice);
  }
  made.input_size = rf_random_below(&dice, 130);
  made.input = rf_allocate(made.input_size, 1);
  for (uint32_t i = 0; i < made.input_size; i++) made.input[i] = (uint8_t)rf_random_next(&dice);
  if (made.scheduled) add_random_schedule(&dice, &made);
  rf_case_set_option(&made, "command", made.subject);
  rf_case_add_seen(&made, made.message);
  return made;
}

static void expect_same(const rf_case *one, const rf_case *other) {
  cr_assert_str_eq(one->target, other->target);
  cr_assert_str_eq(one->rule, other->rule);
  cr_assert_str_eq(one->message, other->message);
  cr_assert_str_eq(one->subject, other->subject);
  cr_assert_str_eq(one->place.line, other->place.line);
  cr_assert_str_eq(one->place.function, other->place.function);
  cr_assert(one->machine.cores == other->machine.cores);
  cr_assert(one->machine.clock_s == other->machine.clock_s);
  cr_assert(one->max_delay_ms == other->max_delay_ms);
  for (uint32_t i = 0; i < one->decision_count; i++) {
    cr_assert_arr_eq(&one->anchors[i], &other->anchors[i], sizeof(rf_anchor));
  }
  if (one->scheduled) {
    cr_assert_arr_eq(one->thread_anchors, other->thread_anchors,
                     RF_MAX_THREADS * sizeof(rf_anchor));
  }
  cr_assert_str_eq(one->seen[0].text, other->seen[0].text);
  cr_assert_str_eq(rf_case_get_option(one, "command"), rf_case_get_option(other, "command"));
  cr_assert(one->scheduled == other->scheduled && one->fair_from == other->fair_from);
  cr_assert(one->hash == other->hash && one->event_count == other->event_count);
  cr_assert(one->draw_count == other->draw_count && one->input_size == other->input_size);
  cr_assert_eq(one->decision_count, other->decision_count);
  if (one->draw_count > 0)
    cr_assert_arr_eq(one->draws, other->draws, one->draw_count * sizeof *one->draws);
  if (one->input_size > 0) cr_assert_arr_eq(one->input, other->input, one->input_size);
  for (uint32_t i = 0; i < one->decision_count; i++) {
    const rf_decision *a = &one->decisions[i];
    const rf_decision *b = &other->decisions[i];
    cr_assert(a->point == b->point && a->thread == b->thread && a->target == b->target &&
              a->kind == b->kind && a->op == b->op);
  }
}

static void expect_reads_as(const char *text, const rf_case *expected) {
  rf_case parsed;
  rf_case_error error = {0};
  cr_assert_eq(rf_case_parse(text, strlen(text), &parsed, &error), RF_CASE_READ, "%s", error.text);
  expect_same(&parsed, expected);
  rf_case_free(&parsed);
}

Test(parse, what_is_written_reads_back_the_same) {
  for (uint64_t seed = 0; seed < 200; seed++) {
    rf_case made = random_case(seed);
    char *text = text_of(&made);
    expect_reads_as(text, &made);
    free(text);
    rf_case_free(&made);
  }
}

static char *disguise(char *text, rf_random *dice) {
  static const char *const openings[] = {"", "\xef\xbb\xbf", "# a note\n\n", "See:\n```text\n"};
  static const char *const indents[] = {"", "    ", "\t", "> ", "\xc2\xa0 ", ">> "};
  static const char *const ends[] = {"\n", "\r\n", "\r", " \n", "\n\n", "\n# a note\n"};
  uint32_t opening = rf_random_below(dice, RF_COUNT(openings));
  char *pasted = rf_format("%s", openings[opening]);
  for (char *line; (line = strsep(&text, "\n")) != NULL && line[0] != '\0';) {
    if (rf_random_below(dice, 2) == 0) line[0] = (char)(line[0] - 'a' + 'A');
    bool is_last = text[0] == '\0';
    char *longer =
        rf_format("%s%s%s%s", pasted, indents[rf_random_below(dice, RF_COUNT(indents))], line,
                  !is_last       ? ends[rf_random_below(dice, RF_COUNT(ends))]
                  : opening == 3 ? "\n```\nAny ideas?"
                                 : "");
    free(pasted);
    pasted = longer;
  }
  return pasted;
}

Test(parse, a_pasted_case_reads_the_same) {
  for (uint64_t seed = 0; seed < 200; seed++) {
    rf_case made = random_case(seed);
    char *text = text_of(&made);
    char *pasted = disguise(text, &(rf_random){seed});
    expect_reads_as(pasted, &made);
    free(pasted);
    free(text);
    rf_case_free(&made);
  }
}

Test(parse, a_case_cut_off_anywhere_says_so) {
  rf_case made = random_case(1);
  char *text = text_of(&made);
  for (size_t size = strlen("riffle-case 1"); size < strlen(text) - 1; size++) {
    rf_case parsed;
    rf_case_error error;
    cr_assert_eq(rf_case_parse(text, size, &parsed, &error), RF_CASE_DAMAGED);
    cr_assert_not_null(strstr(error.text, "cut off"), "%zu: %s", size, error.text);
  }
  free(text);
  rf_case_free(&made);
}

static void expect_refusal(const char *text, const char *cause) {
  rf_case parsed;
  rf_case_error error;
  cr_assert_eq(rf_case_parse(text, strlen(text), &parsed, &error), RF_CASE_DAMAGED, "%s", cause);
  cr_expect_not_null(strstr(error.text, cause), "%s", error.text);
}

#define OPENING "riffle-case 1\ntarget merge\n"

Test(parse, anything_ambiguous_gets_its_line_and_cause) {
  expect_refusal(OPENING "draw a 1\n\ndraw A 2\nend\n", "line 5: a second draw of a");
  expect_refusal(OPENING "target pool\nend\n", "line 3: a second \"target\" line");
  expect_refusal(OPENING "fair 1\nfair 2\nend\n", "line 4: a second \"fair\" line");
  expect_refusal(OPENING "option a 1\noption a 2\nend\n", "line 4: a second option a");
  expect_refusal(OPENING "draw a 1,000\nend\n", "line 3: the draw's value should be a number");
  expect_refusal(OPENING "draw a 4294967296\nend\n", "from 0 to 4294967295");
  expect_refusal(OPENING "draw a 1 2\nend\n", "line 3: unexpected \"2\"");
  expect_refusal(OPENING "draw a\nend\n", "line 3: the draw's value is missing");
  expect_refusal(OPENING "switch 1024:1 lock -> 0\nend\n", "line 3: a thread should be");
  expect_refusal(OPENING "switch 0:1 lcok -> 1\nend\n", "line 3: \"lcok\" is no operation");
  expect_refusal(OPENING "choose 0:1 lock -> 1\nend\n", "line 3: \"lock\" is no kind of choice");
  expect_refusal(OPENING "schedule free\nfair 3\nend\n", "line 4: the case has both");
  expect_refusal(OPENING "rule ../x\nend\n", "line 3: \"../x\" is no rule's name");
  expect_refusal(OPENING "end\ndraw a 1\n", "line 4: more text after \"end\"");
  expect_refusal(OPENING "end\n" OPENING "end\n", "line 4: a second case");
  expect_refusal("```\n" OPENING "end\n```\nand\n```\n" OPENING, "line 8: a second case");
  expect_refusal("draw a 1\n" OPENING "end\n", "line 1: a case starts with");
  expect_refusal("riffle-case 1\nend\n", "line 2: the case names no target");
  expect_refusal("riffle-case 3 beta\nnovelty\n", "line 1: format version 3 is newer");
  expect_refusal(OPENING "switch 0:1 lock -> 1 at pull\nend\n", "line 3: the count of visits");
  expect_refusal(OPENING "thread 1\nend\n", "line 3: \"at FUNCTION N\" is missing");
  expect_refusal(OPENING "thread 1 at a 1\nthread 1 at b 1\nend\n", "line 4: a second line for");
  expect_refusal(OPENING "max-delay-ms 2s\nend\n", "line 3: the delay in milliseconds should");
  expect_refusal(OPENING "cores 5000\nend\n", "line 3: the count of cores should");
}

Test(parse, the_limit_on_draws_is_exact) {
  char *text = rf_allocate(RF_MAX_DRAWS + 4, 32);
  char *end = stpcpy(text, OPENING);
  for (int i = 0; i < RF_MAX_DRAWS; i++) end += sprintf(end, "draw item.%d 1\n", i);
  stpcpy(end, "end\n");
  rf_case parsed;
  cr_assert_eq(rf_case_parse(text, strlen(text), &parsed, &(rf_case_error){0}), RF_CASE_READ);
  rf_case_free(&parsed);
  stpcpy(end, "draw more 1\nend\n");
  expect_refusal(text, "over 16384 draws");
  free(text);
}

Test(parse, random_bytes_are_no_case) {
  rf_random dice = {1};
  uint8_t bytes[4096];
  for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)rf_random_next(&dice);
  for (size_t size = 0; size < sizeof bytes; size += 7)
    cr_assert_not(rf_looks_like_case(bytes, size));
}
