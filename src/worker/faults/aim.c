#include "worker/faults/aim.h"

#include <sys/mman.h>

#include "base/random.h"
#include "worker/faults/faults.h"
#include "worker/faults/stacks.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/sched/model/process.h"
#include "worker/sched/trace.h"

enum { ENOUGH_AIMS = 16, FEW_VISITS = 16, MEMO_SLOTS = 1 << 18, MEMO_PROBES = 8 };

// Unwinding is slow, so its results are kept as a tree. The root's key is the call's return address
// and the depth of its stack. Each node says where the next return address lies, which gives the
// next key. A mix-up can only waste an aim, since a fault is allowed by its true stack.
typedef struct {
  uint64_t key;
  uint32_t next_word;  // from the frame that asks, or 0 for a leaf
  uint32_t site;       // of a leaf
} memo_slot;

static memo_slot *memo;  // shared with the runs' processes
static rf_aims aims;
static rf_aim last_struck;
static rf_struck struck_call;
static bool has_met_site;

static uint32_t least_aimed(const rf_sites *sites, rf_random *dice) {
  uint32_t first = rf_random_below(dice, sites->count);
  uint32_t least = first;
  for (uint32_t i = 1; i < sites->count; i++) {
    uint32_t each = (first + i) % sites->count;
    if (sites->items[each].aimed < sites->items[least].aimed) least = each;
  }
  return least;
}

// Callers that share a wrapper share its site, so each of a few visits may be a call of its own.
static uint32_t weight_of(const rf_site *site) {
  return site->most_visits > FEW_VISITS ? FEW_VISITS : site->most_visits + (site->most_visits == 0);
}

// Each kind is as likely, or a thousand allocations would drown two writes.
static uint32_t any_of_any_kind(const rf_sites *sites, rf_random *dice) {
  uint32_t weights[RF_CHOICE_KINDS] = {0};
  for (uint32_t i = 0; i < sites->count; i++) {
    weights[sites->items[i].kind] += weight_of(&sites->items[i]);
  }
  uint32_t kind = 0;
  while (weights[kind = rf_random_below(dice, RF_CHOICE_KINDS)] == 0) continue;
  uint32_t index = 0;
  for (uint32_t left = rf_random_below(dice, weights[kind]);; index++) {
    uint32_t weight = sites->items[index].kind == kind ? weight_of(&sites->items[index]) : 0;
    if (left < weight) return index;
    left -= weight;
  }
}

// The first and last visits differ most from the rest. Of a few, they are soon done with.
static uint32_t pick_visit(const rf_site *site, rf_random *dice) {
  uint32_t most = site->most_visits > 0 ? site->most_visits : 1;
  if (most <= FEW_VISITS && site->aimed >= ENOUGH_AIMS) return 1 + rf_random_below(dice, most);
  uint32_t roll = site->aimed == 0 ? 0 : rf_random_below(dice, 4);
  return roll == 0 ? 1 : roll == 1 ? most : 1 + rf_random_below(dice, most);
}

static void add_aim(rf_aims *taken, uint32_t index, rf_random *dice) {
  rf_site *sites = rf_share->tally.sites.items;
  rf_aim aim = {index, pick_visit(&sites[index], dice), (uint32_t)rf_random_next(dice)};
  sites[index].aimed++;
  for (; aim.visit != 0 && taken->count < RF_MAX_AIMS; aim = sites[aim.site].after) {
    taken->items[taken->count++] = aim;
  }
}

static bool was_given_a_fault(void) {
  const rf_given *given = &rf_share->given;
  for (uint32_t i = 0; i < given->decision_count && rf_share->job.keep_scenario; i++) {
    if (rf_decision_is_fault(&given->decisions[i])) return true;
  }
  return false;
}

rf_aims rf_take_aim(uint64_t seed) {
  const rf_sites *sites = &rf_share->tally.sites;
  if (sites->count == 0 && rf_share->job.terms.faults == 0) return (rf_aims){0};
  rf_random dice = {rf_scramble(seed)};
  rf_aims taken = {.as_given = was_given_a_fault() && rf_random_below(&dice, 2) == 0};
  if (taken.as_given || sites->count == 0) return taken;
  uint32_t neediest = least_aimed(sites, &dice);
  // Most faults end a run early, so once every site has had many, schedules get their share.
  bool is_sated = sites->items[neediest].aimed >= ENOUGH_AIMS;
  if (rf_random_below(&dice, is_sated ? 3 : 8) == 0) return taken;
  bool is_its_turn = rf_random_below(&dice, 4) < (sites->items[neediest].aimed == 0 ? 3 : 1);
  add_aim(&taken, is_its_turn ? neediest : any_of_any_kind(sites, &dice), &dice);
  // A second fault could keep the run from a site that has yet to be tried.
  while (sites->items[neediest].aimed > 1 && rf_random_below(&dice, 4) == 0) {
    add_aim(&taken, any_of_any_kind(sites, &dice), &dice);
  }
  return taken;
}

void rf_aims_begin(const rf_aims *chosen) {
  aims = *chosen;
  last_struck.visit = 0;
  rf_share->tally.sites.runs++;
  if (memo != NULL) return;
  memo = mmap(NULL, MEMO_SLOTS * sizeof *memo, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
              -1, 0);
  if (memo == MAP_FAILED) rf_give_up("no memory for call sites");
}

static uint32_t identify_site(const rf_choice *choice, rf_call_path *path) {
  if (!rf_identify_call(choice, path)) return RF_NO_SITE;
  rf_sites *sites = &rf_share->tally.sites;
  uint32_t count = sites->count;
  uint32_t index = rf_sites_add(sites, path->site, choice->kind);
  if (sites->count > count) sites->items[index].after = last_struck;
  return index;
}

// The key's slot, or a free one; or NULL.
static memo_slot *find_slot(uint64_t key) {
  for (uint64_t probe = 0; probe < MEMO_PROBES; probe++) {
    memo_slot *slot = &memo[(key + probe) % MEMO_SLOTS];
    if (slot->key == key || slot->key == 0) return slot;
  }
  return NULL;
}

static uint32_t site_of(const rf_choice *choice) {
  const uintptr_t *frame = __builtin_frame_address(0);
  uintptr_t depth = rf_self->stack_top - (uintptr_t)frame;
  uint64_t key = rf_hash_number((uintptr_t)choice->site, depth * RF_CHOICE_KINDS + choice->kind);
  uint32_t level = 0;
  memo_slot *slot = NULL;
  for (; (slot = find_slot(key)) != NULL && slot->key != 0; level++) {
    if (slot->next_word == 0) return slot->site;
    key = rf_hash_number(key, frame[slot->next_word]);
  }
  rf_call_path path;
  uint32_t site = identify_site(choice, &path);
  for (; slot != NULL; slot = find_slot(key), level++) {
    bool is_leaf = level >= path.return_count;
    *slot = (memo_slot){key, is_leaf ? 0 : (uint32_t)(path.returns[level] - frame), site};
    if (is_leaf) break;
    key = rf_hash_number(key, *path.returns[level]);
  }
  return site;
}

static uint32_t given_outcome(const rf_choice *choice) {
  const rf_given *given = &rf_share->given;
  for (uint32_t i = 0; i < given->decision_count; i++) {
    const rf_decision *each = &given->decisions[i];
    if (each->point == choice->number && each->thread == rf_self->id &&
        rf_decision_is_fault(each) && each->op == choice->kind && each->target < choice->outcomes) {
      return each->target;
    }
  }
  return 0;
}

uint32_t rf_aimed_outcome(const rf_choice *choice) {
  if (aims.as_given) return given_outcome(choice);
  uint32_t index = site_of(choice);
  if (index == RF_NO_SITE) return 0;
  has_met_site = true;
  rf_sites *sites = &rf_share->tally.sites;
  rf_site *site = &sites->items[index];
  site->visits = site->visited_in == sites->runs ? site->visits + 1 : 1;
  site->visited_in = sites->runs;
  if (site->visits > site->most_visits) site->most_visits = site->visits;
  if (last_struck.visit == 0) site->after.visit = 0;
  for (const rf_aim *aim = aims.items; aim < aims.items + aims.count; aim++) {
    if (aim->site != index || aim->visit != site->visits || !rf_allows_fault(choice)) continue;
    last_struck = *aim;
    site->struck++;
    return 1 + aim->roll % (choice->outcomes - 1);
  }
  return 0;
}

void rf_approach_fault(rf_choice_kind kind, const void *site) {
  if (has_met_site || rf_process.may_start_late == NULL || !rf_process.may_start_late()) return;
  if (site_of(&(rf_choice){.kind = kind, .site = site}) != RF_NO_SITE) rf_process.start_late();
}

bool rf_allows_fault(const rf_choice *choice) {
  rf_call_path path;
  if (!rf_identify_call(choice, &path)) return false;
  RF_UNSEEN;
  struck_call.site = path.site;
  rf_capture_frames(struck_call.frames, RF_FINDING_FRAMES, choice->site);
  return true;
}

const rf_struck *rf_struck_call(void) {
  return &struck_call;
}

bool rf_has_met_fault_site(void) {
  return has_met_site;
}
