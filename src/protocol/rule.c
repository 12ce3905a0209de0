#include "protocol/rule.h"

#include <fnmatch.h>
#include <string.h>

#include "base/util.h"

size_t rf_rule_name_length(const char *rule) {
  return strcspn(rule, "/");
}

const char *rf_rule_form(const char *rule) {
  const char *slash = strchr(rule, '/');
  return slash != NULL ? slash + 1 : "";
}

bool rf_rules_share_name(const char *one, const char *other) {
  size_t length = rf_rule_name_length(one);
  return length == rf_rule_name_length(other) && strncmp(one, other, length) == 0;
}

bool rf_rule_covers(const char *pattern, const char *rule) {
  return strchr(pattern, '/') != NULL ? strcmp(pattern, rule) == 0
                                      : rf_rules_share_name(pattern, rule);
}

bool rf_rule_is_well_formed(const char *rule) {
  static const char word[] = "abcdefghijklmnopqrstuvwxyz0123456789-";
  size_t length = strspn(rule, word);
  if (length == 0 || strlen(rule) >= RF_RULE_SIZE) return false;
  if (rule[length] != '/') return rule[length] == '\0';
  const char *form = rule + length + 1;
  return form[0] != '\0' && form[strspn(form, word)] == '\0';
}

#define UNPLACED RF_UNPLACED, 0
#define AT_CALL RF_PLACED_AT_CALL, 0
#define AT_WAIT RF_PLACED_AT_WAIT, 0
#define GIVING_UP RF_PLACED_AT_CALL, RF_EXCUSED_BY_DELAY | RF_EXCUSED_BY_FAILURE

const rf_rule rf_rules[] = {
    {"terminal-overtakes", "a terminal completed while an earlier future was pending", 0, UNPLACED},
    {"error-lost", "a failure never reached the consumer", RF_SEEN_OUTSIDE, UNPLACED},
    {"error-repeated", "more than one error arrived", RF_SEEN_INSIDE, UNPLACED},
    {"error-invented", "the error is none that was injected", RF_SEEN_INSIDE, UNPLACED},
    {"value-lost", "a value did not arrive, though nothing failed", 0, UNPLACED},
    {"value-repeated", "a value arrived twice", 0, UNPLACED},
    {"value-misordered", "values arrived out of order", 0, UNPLACED},
    {"value-after-terminal", "a pull later than a terminal got a value", 0, UNPLACED},
    {"future-abandoned", "a future never completed", RF_LOOKS_LIKE_HANG, UNPLACED},
    {"future-completed-twice", "a future completed twice", 0, UNPLACED},
    {"terminal-too-early", "a terminal arrived while a request was outstanding", 0, UNPLACED},
    {"work-after-close", "something still ran or was held after close", RF_SEEN_OUTSIDE, UNPLACED},
    {"pull-overlaps", "a source was pulled while it could not be", 0, UNPLACED},
    {"bound-exceeded", "more was open or buffered than is stated", RF_SEEN_INSIDE, UNPLACED},
    {"slot-lost", "all is quiet, and there is room for work that is wanted", 0, UNPLACED},
    {"stack-grows", "the stack deepens with the number of ready values", 0, UNPLACED},
    {"callback-misordered", "an Arrow producer called its handler out of turn", 0, UNPLACED},
    {"illegal-transition", "a chunk's history is no path through its states", RF_SEEN_INSIDE,
     UNPLACED},
    {"data-truncated", "the stream ended before every declared byte arrived", RF_SEEN_OUTSIDE,
     UNPLACED},
    {"data-wrong", "what arrived is no prefix of the truth", RF_SEEN_OUTSIDE, UNPLACED},
    {"needless-failure", "the stream failed with attempts to spare", RF_SEEN_OUTSIDE, UNPLACED},
    {"retry-unbounded", "more attempts were made than the budget allows", RF_SEEN_OUTSIDE,
     UNPLACED},
    {"backoff-wrong", "a retry came too soon, or waited out a Retry-After far past the cap", 0,
     UNPLACED},
    {"link-stale", "a link was used though it was known to be about to expire", 0, UNPLACED},
    {"close-stalls", "close waited for a timer", RF_SEEN_INSIDE, UNPLACED},
    {"evicted-in-use", "the evictor closed a connection that was in use", RF_SEEN_INSIDE, UNPLACED},
    {"credential-leaked", "the API token went to storage", RF_SEEN_OUTSIDE, UNPLACED},
    {"output-differs", "a program's output changed, though no call failed", 0, UNPLACED},
    {"deadlock", "no thread can run, and no timer is set", RF_STUCK | RF_LOOKS_LIKE_HANG, AT_WAIT},
    {"livelock", "threads keep running and nothing happens", RF_STUCK | RF_LOOKS_LIKE_HANG,
     UNPLACED},
    {"hang", "free-running threads make no progress", RF_SEEN_OUTSIDE | RF_WAITED_OUT, UNPLACED},
    {"lock-misuse", "a lock or condition was used against its rules", 0, AT_CALL},
    {"data-race", "TSan reported a race", RF_SEEN_BY_TSAN | RF_MISSABLE, AT_CALL},
    {"memory-error", "memory was used that is not the subject's", RF_SEEN_BY_ASAN | RF_SEEN_BY_TSAN,
     AT_CALL},
    {"leak", "memory was never freed", RF_SEEN_BY_ASAN, AT_CALL},
    {"undefined-behavior", "UBSan made a report", RF_SEEN_BY_ASAN | RF_NAMES_ITS_LINE, AT_CALL},
    {"assertion", "an assertion failed", RF_SEEN_OUTSIDE | RF_NAMES_ITS_LINE | RF_KNOWN_BY_TEXT,
     GIVING_UP},
    {"crash", "the process died", RF_SEEN_OUTSIDE, GIVING_UP},
    {"exit-status", "a program exited with a status other than 0", 0, GIVING_UP},
    {0}};

static const rf_rule users_rule = {"", "a test called rf_fail", 0, GIVING_UP};

const rf_rule *rf_rule_named(const char *rule) {
  for (const rf_rule *each = rf_rules; each->name != NULL; each++) {
    if (rf_rules_share_name(each->name, rule)) return each;
  }
  return &users_rule;
}

bool rf_rule_is(const char *rule, rf_rule_trait trait) {
  return (rf_rule_named(rule)->traits & trait) != 0;
}

bool rf_rule_is_built_in(const char *rule) {
  return rf_rule_form(rule)[0] == '\0' ? rf_rule_named(rule) != &users_rule
                                       : strcmp(rule, "terminal-overtakes/error") == 0;
}

const char *rf_rule_renamed(const char *rule, const char *message) {
  if (strcmp(rule, "assertion") != 0) return rule;
  if (fnmatch("The download asked for * again *", message, 0) == 0) return "backoff-wrong";
  return fnmatch("The download did not renew chunk *", message, 0) == 0 ? "link-stale" : rule;
}

bool rf_rule_list_add(rf_rule_list *list, const char *rule) {
  if (list->count == RF_MAX_FILTER_RULES) return false;
  rf_copy_text(list->rules[list->count++], RF_RULE_SIZE, rule);
  return true;
}

static bool list_covers(const rf_rule_list *list, const char *rule) {
  for (uint32_t i = 0; i < list->count; i++) {
    if (rf_rule_covers(list->rules[i], rule)) return true;
  }
  return false;
}

bool rf_filter_wants(const rf_filter *filter, const char *rule) {
  return (filter->only.count == 0 || list_covers(&filter->only, rule)) &&
         !list_covers(&filter->ignore, rule);
}

rf_filter rf_filter_of_trait(rf_rule_trait trait) {
  rf_filter filter = {0};
  for (const rf_rule *each = rf_rules; each->name != NULL; each++) {
    if ((each->traits & trait) != 0) rf_rule_list_add(&filter.only, each->name);
  }
  return filter;
}
