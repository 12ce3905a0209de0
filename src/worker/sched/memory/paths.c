// Follows every way that the machine code can take from one hook, until the next. Each answer is
// kept in the log, which outlasts a run's process.
#include <dlfcn.h>
#include <string.h>
#include <sys/param.h>

#include "base/random.h"
#include "worker/faults/stacks.h"
#include "worker/sched/memory/instruction.h"
#include "worker/sched/memory/memory.h"

enum { MOST_MODULES = 256, MOST_BRANCHES = 96, MOST_INSTRUCTIONS = 1024, PROLOGUE_LENGTH = 160 };
enum { MOST_STORES = 2 };

static struct {
  uintptr_t begin, end;
} hooks[MOST_MODULES];
static size_t hook_count;

void rf_add_hooks(const void *begin, const void *end) {
  size_t slot = hook_count++ % MOST_MODULES;
  hooks[slot].begin = (uintptr_t)begin;
  hooks[slot].end = (uintptr_t)end;
}

static bool is_hook(uintptr_t address) {
  for (size_t i = 0; i < hook_count && i < MOST_MODULES; i++) {
    if (address >= hooks[i].begin && address < hooks[i].end) return true;
  }
  return false;
}

// These check the program or lay out its frames, and order nothing.
static bool is_sanitizers_check(uintptr_t function) {
  Dl_info info;
  return dladdr((const void *)function, &info) != 0 && (uintptr_t)info.dli_saddr == function &&
         info.dli_sname != NULL &&
         (strncmp(info.dli_sname, "__asan_", 7) == 0 ||
          strncmp(info.dli_sname, "__ubsan_", 8) == 0);
}

// Where the function's first hook returns to, if it comes there with no jump; or else 0.
static uintptr_t first_hook_of(uintptr_t function) {
  for (unsigned i = 0; i < PROLOGUE_LENGTH && function != 0; i++) {
    rf_instruction at = rf_read_instruction(function);
    bool calls = at.effect == RF_INSTRUCTION_CALL;
    if (calls && is_hook(at.target)) return at.next;
    bool goes_on = calls
                       ? is_sanitizers_check(at.target)
                       : at.effect == RF_INSTRUCTION_PLAIN || at.effect == RF_INSTRUCTION_STORES ||
                             at.effect == RF_INSTRUCTION_BRANCH;
    function = goes_on ? at.next : 0;
  }
  return 0;
}

static rf_path path_through(uintptr_t function) {
  return function != 0 && rf_is_runtime_code(function) ? RF_PATH_RUNTIME : RF_PATH_FOREIGN;
}

typedef struct {
  uintptr_t address;
  rf_way way;  // to there
} branch;

typedef struct {
  uintptr_t goal;
  uintptr_t callee;  // of the call that returns to the goal
  rf_way worst;      // of those to that call
  bool is_reached, is_lost;
  unsigned budget;
  size_t count;
  branch branches[MOST_BRANCHES];
} walk;

static void add_branch(walk *state, uintptr_t address, rf_way way) {
  for (const branch *each = state->branches; each < state->branches + state->count; each++) {
    if (each->address == address && each->way.path >= way.path && each->way.stores >= way.stores) {
      return;
    }
  }
  state->is_lost |= address == 0 || state->count == MOST_BRANCHES;
  if (!state->is_lost) state->branches[state->count++] = (branch){address, way};
}

static void follow(walk *state, uintptr_t address, rf_way way) {
  for (rf_instruction at; !state->is_lost; address = at.next) {
    at = rf_read_instruction(address);
    state->is_lost = at.effect == RF_INSTRUCTION_LOST || --state->budget == 0;
    if (at.effect == RF_INSTRUCTION_CALL && at.next == state->goal) {
      state->is_reached = true;
      state->callee = at.target;
      state->worst =
          (rf_way){MAX(state->worst.path, way.path), MAX(state->worst.stores, way.stores)};
      return;
    }
    if (at.effect == RF_INSTRUCTION_CALL) {
      if (is_hook(at.target) || first_hook_of(at.target) != 0) return;
      if (!is_sanitizers_check(at.target)) way.path = MAX(way.path, path_through(at.target));
    }
    if (at.effect == RF_INSTRUCTION_ORDERS) way.path = RF_PATH_FOREIGN;
    if (at.effect == RF_INSTRUCTION_STORES) way.stores = MIN(way.stores + 1, MOST_STORES);
    if (at.effect == RF_INSTRUCTION_JUMP || at.effect == RF_INSTRUCTION_BRANCH) {
      add_branch(state, at.target, way);
    }
    if (at.effect == RF_INSTRUCTION_JUMP || at.effect == RF_INSTRUCTION_END) return;
  }
}

static rf_path judge(const walk *state, uintptr_t site) {
  // A debugger's breakpoints hide the code. Its run follows a case, which a search found sound.
  if (state->is_lost && rf_sched.config.is_debugged) return RF_PATH_DIRECT;
  if (!state->is_reached) return RF_PATH_UNKNOWN;
  if (state->is_lost) return RF_PATH_FOREIGN;
  rf_path path = state->worst.path;
  // A call through a pointer may be to foreign code, which then jumped to the function.
  if (site != 0) {
    bool is_its_call = first_hook_of(state->callee) == site || rf_sched.config.is_debugged;
    return is_its_call ? path : RF_PATH_FOREIGN;
  }
  return is_hook(state->callee) ? path : MAX(path, path_through(state->callee));
}

static rf_way find_way(uintptr_t from, uintptr_t to, uintptr_t site) {
  if (from == 0) return (rf_way){path_through(to), 0};
  walk state;
  state.goal = to;
  state.worst = (rf_way){RF_PATH_DIRECT, 0};
  state.is_reached = state.is_lost = false;
  state.budget = MOST_INSTRUCTIONS;
  state.count = 0;
  add_branch(&state, from, state.worst);
  for (size_t i = 0; i < state.count; i++) {
    follow(&state, state.branches[i].address, state.branches[i].way);
  }
  return (rf_way){judge(&state, site), state.worst.stores};
}

rf_way rf_way_into(const void *from, const void *to, const void *site) {
  uint64_t key = rf_hash_number(rf_hash_number((uintptr_t)from, (uintptr_t)to), (uintptr_t)site);
  uint64_t *pair = &rf_sched.config.log->known_paths[key >> 32 & (RF_KNOWN_PATHS - 2)];
  for (size_t i = 0; i < 2; i++) {
    if (pair[i] / 16 == key / 16) return (rf_way){(rf_path)(pair[i] % 4), pair[i] / 4 % 4};
  }
  if (!rf_can_read_code()) {
    rf_sched.config.log->lacks_decoder = true;
    return (rf_way){RF_PATH_UNKNOWN, 0};
  }
  RF_UNSEEN;
  rf_way way = find_way((uintptr_t)from, (uintptr_t)to, (uintptr_t)site);
  pair[1] = pair[0];
  pair[0] = key / 16 * 16 + 4ULL * way.stores + way.path;
  return way;
}
