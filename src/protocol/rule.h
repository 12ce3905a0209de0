// The rules. A finding's rule is "name" or, for a graver form of it, "name/form".
#ifndef RIFFLE_PROTOCOL_RULE_H
#define RIFFLE_PROTOCOL_RULE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RF_RULE_SIZE = 48, RF_MAX_FILTER_RULES = 32 };

// Where a finding is, which with its rule tells it from others.
typedef enum {
  RF_UNPLACED,        // it is judged at the subject's boundary, or of the whole run
  RF_PLACED_AT_CALL,  // the subject's line that broke the rule
  RF_PLACED_AT_WAIT,  // where a thread is stuck
} rf_placing;

// What riffle may do to a run so that the subject is right to give up.
enum { RF_EXCUSED_BY_DELAY = 1, RF_EXCUSED_BY_FAILURE = 2 };

typedef enum {
  RF_STUCK = 1 << 0,            // the run cannot end, so the same steps get stuck again
  RF_LOOKS_LIKE_HANG = 1 << 1,  // free-running threads show it only as a hang
  RF_WAITED_OUT = 1 << 2,       // only a watchdog sees it, so each sighting takes many seconds
  RF_MISSABLE = 1 << 3,         // the same run may not show it again
  RF_NAMES_ITS_LINE = 1 << 4,   // in its message
  RF_KNOWN_BY_TEXT = 1 << 5,    // after an edit, its message tells it from others
  RF_SEEN_BY_ASAN = 1 << 6,     // with either of these two, only such a build shows it
  RF_SEEN_BY_TSAN = 1 << 7,
  RF_SEEN_OUTSIDE = 1 << 8,  // a download client's requests, output and exit show it
  RF_SEEN_INSIDE = 1 << 9,   // it holds for such a client too, but only an adapter can see it
} rf_rule_trait;

typedef struct {
  const char *name;
  const char *meaning;
  unsigned traits;
  rf_placing placing;
  unsigned excuses;  // of a `crash`, only where the subject chose it: an abort or an exit
} rf_rule;

// The built-in rules, up to one with no name.
extern const rf_rule rf_rules[];
// Never NULL: all of a user's own rules share an entry.
const rf_rule *rf_rule_named(const char *rule);
bool rf_rule_is(const char *rule, rf_rule_trait trait);

// The length of the name, without its form.
size_t rf_rule_name_length(const char *rule);
// The form, or "".
const char *rf_rule_form(const char *rule);
bool rf_rules_share_name(const char *one, const char *other);
// "name" covers the rule in every form; "name/form" covers only that.
bool rf_rule_covers(const char *pattern, const char *rule);
// Lower-case words joined by '-', with at most one form: safe in a file name.
bool rf_rule_is_well_formed(const char *rule);
// Whether riffle's own checks can report it. A user's test may add others.
bool rf_rule_is_built_in(const char *rule);
// Today's name for a saved finding's rule. Two of the downloader's were once called `assertion`.
const char *rf_rule_renamed(const char *rule, const char *message);

typedef struct {
  uint32_t count;
  char rules[RF_MAX_FILTER_RULES][RF_RULE_SIZE];
} rf_rule_list;

// False if the list is full.
bool rf_rule_list_add(rf_rule_list *list, const char *rule);

// --only and --ignore.
typedef struct {
  rf_rule_list only;
  rf_rule_list ignore;
} rf_filter;

bool rf_filter_wants(const rf_filter *filter, const char *rule);
// A filter that wants just the built-in rules with this trait.
rf_filter rf_filter_of_trait(rf_rule_trait trait);

#endif
