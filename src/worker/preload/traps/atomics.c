#include "worker/preload/traps/atomics.h"

#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "worker/harness/run.h"
#include "worker/preload/traps/survey.h"
#include "worker/preload/traps/traps.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

// A draw's name goes on with the module's, ".x" and the offset in hexadecimal.
#define DRAW_PREFIX "scheduler.atomic."

// A trap costs microseconds, so a run has only so many.
enum { MOST_SITES = 32, USUAL_VISITS = 1024, MOST_VISITS = 2048 };

static uint64_t value_of(ZydisRegister name, const greg_t *registers) {
  static const int places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                               REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                               REG_R12, REG_R13, REG_R14, REG_R15};
  ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
  size_t index = (size_t)whole - ZYDIS_REGISTER_RAX;
  return index < RF_COUNT(places) ? (uint64_t)registers[places[index]] : 0;
}

static const void *address_in(const ZydisDecodedOperand *operand, uintptr_t next,
                              const greg_t *registers) {
  const ZydisDecodedOperandMem *memory = &operand->mem;
  uint64_t base = memory->base == ZYDIS_REGISTER_RIP ? next : value_of(memory->base, registers);
  if (memory->segment == ZYDIS_REGISTER_FS) base += (uintptr_t)__builtin_thread_pointer();
  return (const void *)(base + value_of(memory->index, registers) * memory->scale +
                        (uint64_t)memory->disp.value);
}

// A comparison that will fail, or an exchange for the same value, is how a thread spins.
static bool is_futile(const rf_decoded *decoded, const void *address, const greg_t *registers) {
  ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
  if (mnemonic != ZYDIS_MNEMONIC_CMPXCHG && mnemonic != ZYDIS_MNEMONIC_XCHG) return false;
  bool compares = mnemonic == ZYDIS_MNEMONIC_CMPXCHG;
  uint64_t own =
      value_of(compares ? ZYDIS_REGISTER_RAX : decoded->operands[1].reg.value, registers);
  return (memcmp(address, &own, decoded->operands[0].size / 8U) != 0) == compares;
}

const void *rf_step_before_atomic(rf_trap *trap, const greg_t *registers, uint32_t most_visits) {
  rf_thread *self = rf_self;
  rf_decoded decoded;
  rf_decode(trap->address, trap->length, &decoded);
  const void *address = address_in(&decoded.operands[0], trap->address + trap->length, registers);
  if (++trap->visits == most_visits) rf_lift_trap(trap);
  if (rf_set_count(&rf_sched.live) == 1) return address;
  if (is_futile(&decoded, address, registers)) {
    rf_step_to_look(self, RF_OP_STORE, address, rf_site_of(trap));
  } else {
    rf_end_spin(self);
    rf_note_work();
    rf_step(self, RF_OP_STORE, address, rf_site_of(trap));
  }
  (void)*(const volatile char *)address;  // a crash is to have this stack, and not the copy's
  return address;
}

static bool on_atomic(rf_trap *trap, greg_t *registers) {
  rf_step_before_atomic(trap, registers, MOST_VISITS);
  return false;
}

static void trap_if_at(rf_code *module, uintptr_t address, rf_instruction_kind kind, void *wanted) {
  if (kind == RF_ATOMIC && address == *(uintptr_t *)wanted) rf_set_trap(module, address, on_atomic);
}

// In another build there may be no such instruction, and the case then diverges.
static void trap_site(const char *name, size_t length, uint32_t offset) {
  char drawn[RF_DRAW_NAME_SIZE];
  snprintf(drawn, sizeof drawn, DRAW_PREFIX "%.*s.x%x", (int)length, name, offset);
  rf_draw_as(1, "%s", drawn);
  rf_code *modules = NULL;
  for (size_t i = rf_list_code(&modules); i-- > 0;) {
    if (strlen(modules[i].name) != length || memcmp(modules[i].name, name, length) != 0) continue;
    uintptr_t address = modules[i].base + offset;
    rf_each_instruction(&modules[i], rf_function_at(&modules[i], address), trap_if_at, &address);
  }
}

static void trap_given(const rf_draw_source *source) {
  for (const rf_named_draw *draw = source->draws; draw < source->draws + source->draw_count;
       draw++) {
    if (draw->value == 0 || strncmp(draw->name, DRAW_PREFIX, strlen(DRAW_PREFIX)) != 0) continue;
    const char *name = draw->name + strlen(DRAW_PREFIX);
    const char *end = strstr(name, ".x");
    if (end != NULL) trap_site(name, (size_t)(end - name), (uint32_t)strtoul(end + 2, NULL, 16));
  }
}

// Whole groups from a random one on, since a lock's acquire is of little use without its release.
static void trap_some(const rf_atomics *known, rf_random *dice) {
  static bool is_taken[RF_MAX_ATOMICS];
  uint32_t sites = 0;
  uint32_t visits = 0;
  uint32_t first = rf_random_below(dice, known->count);
  for (uint32_t i = 0; i < known->count && sites < MOST_SITES && visits < USUAL_VISITS; i++) {
    uint32_t group = known->items[(first + i) % known->count].group;
    for (uint32_t j = 0; j < known->count && sites < MOST_SITES; j++) {
      uint32_t index = (first + j) % known->count;
      const rf_atomic_site *site = &known->items[index];
      if (site->group != group || is_taken[index]) continue;
      is_taken[index] = true;
      trap_site(site->module, strlen(site->module), site->offset);
      visits += site->visits;
      sites++;
    }
  }
}

// Half of a search's runs have none, so that a bug between locks is not drowned in more points.
void rf_trap_atomics(void) {
  const rf_draw_source *source = rf_source_of_draws();
  const rf_tally *tally = &rf_share->tally;
  rf_random dice = {rf_hash_number(~rf_share->job.seed, tally->runs)};
  RF_KEEP_ERRNO;
  void *token = rf_sched_leave();
  if (rf_is_surveying()) {
    rf_trap_all_atomics();
  } else if (source->named) {
    trap_given(source);
  } else if (source->supply == NULL && tally->atomics.count > 0 && rf_random_below(&dice, 2) == 0) {
    trap_some(&tally->atomics, &dice);
  }
  rf_sched_return(token);
}

void rf_traps_set_up(void) {
  if (rf_has_tsan()) return;
  rf_trap_set_up();
  rf_trap_inline_calls();
  rf_before_seeded_run = rf_survey_if_due;
}
