// Timelines of made-up traces.
#include <criterion/criterion.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/timeline/page.h"

static rf_record *record;

static void begin(void) {
  record = rf_allocate(1, sizeof *record);
  record->scheduled = true;
}

static void end(void) {
  free(record);
}

TestSuite(timeline, .timeout = 300, .init = begin, .fini = end);

static rf_trace_entry *add(rf_trace_kind kind, uint16_t thread, const char *text) {
  rf_trace_entry *entry = &record->log.trace[record->log.trace_count++];
  *entry = (rf_trace_entry){.kind = kind, .thread = thread, .step = ++record->log.steps};
  RF_SET_TEXT(entry->text, text);
  if (thread >= record->log.thread_count) record->log.thread_count = thread + 1U;
  return entry;
}

static void add_section(uint16_t thread, uintptr_t lock) {
  add(RF_TRACE_ACQUIRE, thread, "")->address = lock;
  add(RF_TRACE_RELEASE, thread, "")->address = lock;
  add(RF_TRACE_POINT, thread, "")->op = RF_OP_UNLOCK;
}

static char *render(bool as_page) {
  add(RF_TRACE_FINDING, 0, "error-lost");
  rf_identity *identity = rf_allocate(1, sizeof *identity);
  RF_SET_TEXT(record->findings[0].rule, "error-lost");
  rf_timeline *timeline =
      rf_timeline_make(&(rf_symbols){identity}, record, &record->findings[0], &(rf_place){0});
  char *text = NULL;
  size_t size = 0;
  FILE *memory = open_memstream(&text, &size);
  if (as_page) {
    rf_page_add(memory, &(rf_page_failure){"<t", "r", "<o", "<m", "<n", "<r", timeline});
  } else {
    rf_timeline_print(timeline, false, memory);
  }
  fclose(memory);
  rf_timeline_free(timeline);
  free(identity);
  return text;
}

static size_t count(const char *text, const char *part) {
  size_t found = 0;
  for (; (text = strstr(text, part)) != NULL; text++) found++;
  return found;
}

static size_t widest_line(const char *text) {
  size_t widest = 0;
  for (; *text != '\0'; text += strcspn(text, "\n") + 1) {
    if (strcspn(text, "\n") > widest) widest = strcspn(text, "\n");
  }
  return widest;
}

Test(timeline, only_locks_round_the_preemption_are_shown) {
  for (int i = 0; i < 3; i++) add(RF_TRACE_EVENT, 0, "pull");
  add_section(1, 100);
  add_section(1, 200);
  add(RF_TRACE_DECISION, 1, "")->detail = RF_DECIDE_PREEMPT;
  add_section(0, 100);
  add_section(0, 200);
  char *text = render(false);
  cr_expect_eq(count(text, " lock A"), 2, "%s", text);
  cr_expect_eq(count(text, "unlock A"), 1);
  cr_expect_eq(count(text, "-- preempted --"), 1);
  cr_expect_eq(count(text, "lock B"), 0);
  free(text);
}

Test(timeline, a_flood_of_events_is_counted) {
  for (int i = 0; i < 1000; i++) add(RF_TRACE_EVENT, 0, "value");
  char *text = render(false);
  cr_expect_eq(count(text, "value"), 36);
  cr_expect_eq(count(text, "... 964 events"), 1, "%s", text);
  free(text);
}

Test(timeline, time_shows_only_where_it_moves) {
  add(RF_TRACE_EVENT, 0, "read")->time_ns = 1000;
  add(RF_TRACE_EVENT, 0, "retry")->time_ns = 1500002000;
  add(RF_TRACE_EVENT, 0, "close")->time_ns = 1500003000;
  char *text = render(false);
  cr_expect_not_null(strstr(text, "1         read\n     2  1.5 s  retry\n     3         close"),
                     "%s", text);
  free(text);
}

Test(timeline, any_number_of_threads_fits_the_page) {
  for (uint16_t threads = 1; threads <= 30; threads++) {
    rf_log_clear(&record->log);
    for (uint16_t id = 0; id < threads; id++) {
      add(RF_TRACE_EVENT, id, "chunk 12 requested on connection 3 again");
    }
    char *text = render(false);
    char last[32];
    snprintf(last, sizeof last, threads > 1 ? "thread-%d" : "main", threads - 1);
    cr_expect_leq(widest_line(text), 100, "%s", text);
    cr_expect_not_null(strstr(text, last));
    free(text);
  }
}

Test(timeline, a_subject_cannot_write_to_the_terminal) {
  add(RF_TRACE_EVENT, 0, "\033[2Jgone");
  RF_SET_TEXT(record->log.thread_names[0], "\033[1m");
  char *text = render(false);
  cr_expect_null(strchr(text, '\033'));
  free(text);
}

Test(timeline, names_and_messages_stay_text_on_the_page) {
  RF_SET_TEXT(add(RF_TRACE_EVENT, 0, "<script>")->about, "<script>");
  RF_SET_TEXT(record->log.thread_names[0], "<script>");
  char *page = render(true);
  cr_expect_eq(count(page, "&#60;script&#62;"), 3);
  cr_expect_eq(count(page, "&#60;"), 9, "%s", page);
  free(page);
}

Test(timeline, function_names_lose_their_templates_and_parameters) {
  const char *const names[][2] = {
      {"merge_pull", "merge_pull"},
      {"ns::Merge<std::pair<int, int>>::Pull(bool) const", "Merge::Pull"},
      {"void ns::Merge<int>::Callback::operator()(ns::Result<int> const&)", "Merge::Callback"},
      {"(anonymous namespace)::work(void*)", "work"},
      {"operator()", "operator()"},
      {"pull.part.0", "pull"},
      {"??", ""}};
  for (size_t i = 0; i < RF_COUNT(names); i++) {
    char shortened[72];
    rf_shorten_function(names[i][0], shortened, sizeof shortened);
    cr_expect_str_eq(shortened, names[i][1]);
  }
}
