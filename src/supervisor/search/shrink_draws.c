// Simpler scenarios. The shrinker knows nothing of them but that zero is simplest, and that a
// number between dots in a name, as in "source.2.fails-at", is an index into a list.
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "protocol/loops.h"
#include "supervisor/search/shrinker.h"

// Where the next index in a name starts, at or after `from`; or NULL.
static const char *next_index(const char *from) {
  for (const char *dot = strchr(from, '.'); dot != NULL; dot = strchr(dot + 1, '.')) {
    size_t digits = strspn(dot + 1, "0123456789");
    if (digits > 0 && digits < 9 && strchr(".", dot[digits + 1]) != NULL) return dot + 1;
  }
  return NULL;
}

uint64_t rf_sum_of_indices(const char *name) {
  uint64_t sum = 0;
  for (const char *at = next_index(name); at != NULL; at = next_index(at)) {
    sum += strtoul(at, NULL, 10);
  }
  return sum;
}

static uint32_t count_draws(const rf_case *counted) {
  return counted->draw_count;
}

// Without a busy loop's draw, a run would only get stuck in that loop.
static bool try_without(rf_shrinker *shrinker, uint32_t from, uint32_t length) {
  const rf_case *best = &shrinker->best->found;
  for (uint32_t i = from; i < from + length && i < best->draw_count; i++) {
    if (rf_is_loop_draw(best->draws[i].name)) return false;
  }
  rf_case candidate = rf_shrinker_candidate(shrinker);
  rf_remove_items(candidate.draws, &candidate.draw_count, sizeof *candidate.draws, from, length);
  return rf_shrinker_try_scenario(shrinker, candidate);
}

static bool try_value(rf_shrinker *shrinker, uint32_t at, uint32_t value) {
  rf_case candidate = rf_shrinker_candidate(shrinker);
  candidate.draws[at].value = value;
  return rf_shrinker_try_scenario(shrinker, candidate);
}

// A small value often picks a kind, so each lower one is tried. A large one is a size.
static bool lower(rf_shrinker *shrinker, uint32_t at) {
  enum { SMALL = 4 };
  uint32_t value = shrinker->best->found.draws[at].value;
  for (uint32_t small = 1; small < value && small < SMALL; small++) {
    if (try_value(shrinker, at, small)) return true;
  }
  for (uint32_t less = value / 2; less > 0; less /= 2) {
    if (value - less >= SMALL && try_value(shrinker, at, value - less)) return true;
  }
  return false;
}

// A list gets shorter by `length` items at `from`, and the later ones move down.
typedef struct {
  const char *list;  // the start of a name, such as "source."
  uint32_t from, length;
  bool merges;  // their draws stay, and add to those of the items that take their place
} list_edit;

static void drop_items(rf_case *edited, list_edit edit) {
  const char *list = edit.list;
  size_t prefix = strlen(list);
  for (uint32_t i = edited->draw_count; i-- > 0;) {
    char *name = edited->draws[i].name;
    if (strncmp(name, list, prefix) != 0 || next_index(name + prefix - 1) != name + prefix)
      continue;
    char *rest = NULL;
    unsigned long index = strtoul(name + prefix, &rest, 10);
    if (index >= edit.from + edit.length) {
      char renamed[RF_DRAW_NAME_SIZE];
      snprintf(renamed, sizeof renamed, "%s%lu%s", list, index - edit.length, rest);
      RF_SET_TEXT(edited->draws[i].name, renamed);
    } else if (index >= edit.from && !edit.merges) {
      rf_remove_items(edited->draws, &edited->draw_count, sizeof *edited->draws, i, 1);
    }
  }
}

// A list's length is usually drawn under its plural or as its "count", and a later draw such as
// "more-sources" may add to it.
static bool counts_list(const char *name, const char *list) {
  size_t stem = strlen(list) - 1;
  for (const char *at = name; at != NULL; at = strchr(at, '-')) {
    at += *at == '-';
    if (strncmp(at, list, stem) != 0) continue;
    if (strcmp(at + stem, "s") == 0 || strcmp(at + stem, ".count") == 0) return true;
  }
  return false;
}

static void shorten_list(rf_case *edited, const char *list, uint32_t length) {
  for (uint32_t i = edited->draw_count; i-- > 0;) {
    rf_named_draw *draw = &edited->draws[i];
    if (!counts_list(draw->name, list)) continue;
    uint32_t taken = draw->value < length ? draw->value : length;
    draw->value -= taken;
    length -= taken;
  }
}

static bool try_dropping(rf_shrinker *shrinker, list_edit edit) {
  rf_case candidate = rf_shrinker_candidate(shrinker);
  drop_items(&candidate, edit);
  shorten_list(&candidate, edit.list, edit.length);
  return rf_shrinker_try_scenario(shrinker, candidate);
}

// Lowering a list's length takes items off its end only. This takes those before the draw's own.
static bool move_forward(rf_shrinker *shrinker, uint32_t at) {
  const rf_named_draw *draws = shrinker->best->found.draws;
  const char *name = draws[at].name;
  for (const char *digits = next_index(name); digits != NULL; digits = next_index(digits)) {
    size_t through_index = (size_t)(digits - name) + strcspn(digits, ".") + 1;
    if (at > 0 && strncmp(draws[at - 1].name, name, through_index) == 0) continue;
    char list[RF_DRAW_NAME_SIZE];
    rf_copy_text(list, (size_t)(digits - name) + 1, name);
    uint32_t index = (uint32_t)strtoul(digits, NULL, 10);
    if (index > 1 && try_dropping(shrinker, (list_edit){list, 0, index, false})) return true;
    if (index > 0 && try_dropping(shrinker, (list_edit){list, index - 1, 1, false})) return true;
    if (index > 0 && try_dropping(shrinker, (list_edit){list, index - 1, 1, true})) return true;
  }
  return false;
}

// All that happens to a list's items happens to its first, and nothing else happens at all.
static bool collapse_list(rf_shrinker *shrinker, uint32_t at) {
  const rf_case *best = &shrinker->best->found;
  const char *name = best->draws[at].name;
  const char *digits = next_index(name);
  uint32_t index = digits != NULL ? (uint32_t)strtoul(digits, NULL, 10) : 0;
  if (index == 0) return false;
  char list[RF_DRAW_NAME_SIZE];
  rf_copy_text(list, (size_t)(digits - name) + 1, name);
  rf_case candidate = rf_shrinker_candidate(shrinker);
  for (uint32_t i = 0; i < index; i++) drop_items(&candidate, (list_edit){list, 0, 1, true});
  shorten_list(&candidate, list, index);
  for (rf_named_draw *draw = candidate.draws; draw < candidate.draws + candidate.draw_count;
       draw++) {
    if (strncmp(draw->name, list, strlen(list) - 1) != 0) draw->value = 0;
  }
  return rf_shrinker_try_scenario(shrinker, candidate);
}

// A rare draw often adds to the plain one before it, which may then do as well alone.
static bool swap_for_plainer(rf_shrinker *shrinker, uint32_t at) {
  const rf_case *best = &shrinker->best->found;
  const char *plainer = shrinker->oracle->draw_before(shrinker->oracle, best->draws[at].name);
  if (plainer == NULL || strstr(best->draws[at].name, plainer) == NULL) return false;
  rf_case candidate = rf_shrinker_candidate(shrinker);
  if (at > 0 && strcmp(candidate.draws[at - 1].name, plainer) == 0) {
    candidate.draws[at - 1].value += candidate.draws[at].value;
    candidate.draws[at].value = 0;
  } else {
    RF_SET_TEXT(candidate.draws[at].name, plainer);
  }
  return rf_shrinker_try_scenario(shrinker, candidate);
}

// Two draws may prop each other up, so that neither can go down alone.
static bool lower_with_another(rf_shrinker *shrinker, uint32_t at) {
  enum { FEW_DRAWS = 8 };
  uint32_t count = shrinker->best->found.draw_count;
  for (uint32_t other = at + 1; other < count && count <= FEW_DRAWS; other++) {
    rf_case candidate = rf_shrinker_candidate(shrinker);
    candidate.draws[at].value--;
    candidate.draws[other].value--;
    if (rf_shrinker_try_scenario(shrinker, candidate)) return true;
  }
  return false;
}

static void edit_each(rf_shrinker *shrinker, bool (*edit)(rf_shrinker *, uint32_t at)) {
  for (uint32_t at = 0; at < shrinker->best->found.draw_count && rf_shrinker_may_go_on(shrinker);) {
    if (!edit(shrinker, at)) at++;
  }
}

void rf_shrink_draws(rf_shrinker *shrinker) {
  rf_shrinker_cut(shrinker, count_draws, try_without);
  edit_each(shrinker, move_forward);
  edit_each(shrinker, lower);
  edit_each(shrinker, swap_for_plainer);
  edit_each(shrinker, collapse_list);
  edit_each(shrinker, lower_with_another);
}
