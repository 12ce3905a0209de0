#include "worker/preload/traps/trap.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/random.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/preload/signals/actions.h"
#include "worker/sched/core.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(mmap);

enum {
  BREAKPOINT = 0xcc,
  NO_INSTRUCTION = 0x06,  // for a run under a debugger, which has breakpoints of its own
  SLOTS = 1 << 19,
  COPY_BYTES = 32,
  PAGE_BYTES = 4096,
  YARD_BYTES = 64 << 10,
  NEAR_BYTES = 1 << 29,
};

static rf_trap *traps;
static size_t trap_count;
static uint8_t trap_byte;

// Where copies are made. An operand may be given by its distance, so a copy must lie near.
typedef struct {
  uint8_t *next, *end;
} yard;

static yard yards[256];
static size_t yard_count;
static bool is_copying;

// Neighbours share a page of the table, since each page that a run touches has its price.
static rf_trap *slot_of(uintptr_t address) {
  size_t slot = (rf_scramble(address >> 16) + (address & 0xffff) / 64) % SLOTS;
  while (traps[slot].address != address && traps[slot].address != 0) slot = (slot + 1) % SLOTS;
  return &traps[slot];
}

uint8_t rf_byte_under_trap(uintptr_t address) {
  uint8_t byte = *(const uint8_t *)address;
  const rf_trap *trap = traps != NULL && byte == trap_byte ? slot_of(address) : NULL;
  return trap != NULL && trap->address != 0 ? trap->first_byte : byte;
}

static uint8_t *map_yard(void *wanted) {
  return RF_REAL(mmap)(wanted, YARD_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS | (wanted != NULL ? MAP_FIXED_NOREPLACE : 0), -1,
                       0);
}

static bool is_near(const uint8_t *place, uintptr_t address) {
  return (uintptr_t)place - address + NEAR_BYTES <= 2 * (uintptr_t)NEAR_BYTES;
}

static uint8_t *map_for(uintptr_t address, bool must_be_near) {
  uint8_t *anywhere = map_yard(NULL);
  if (anywhere != MAP_FAILED && (!must_be_near || is_near(anywhere, address))) return anywhere;
  munmap(anywhere, YARD_BYTES);
  for (intptr_t step = 1; step < 2 * NEAR_BYTES / (16 * YARD_BYTES); step++) {
    intptr_t distance = step / 2 * 16 * YARD_BYTES * (step % 2 == 0 ? 1 : -1);
    void *wanted = (void *)(address / YARD_BYTES * YARD_BYTES + (uintptr_t)distance);
    if (map_yard(wanted) == wanted) return wanted;
  }
  rf_give_up("there is no room near the program's code for a copy of an instruction");
}

static uint8_t *take_room(uintptr_t address, bool must_be_near) {
  yard *found = yards;
  for (; found < yards + yard_count; found++) {
    if (found->next < found->end && (!must_be_near || is_near(found->next, address))) break;
  }
  if (found == yards + yard_count) {
    RF_INVARIANT(yard_count++ < RF_COUNT(yards));
    found->next = map_for(address, must_be_near);
    found->end = found->next + YARD_BYTES;
  }
  found->next += COPY_BYTES;
  return found->next - COPY_BYTES;
}

static const uint8_t *make_copy(const rf_trap *trap) {
  static const uint8_t jump_by_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
  rf_decoded decoded;
  rf_decode(trap->address, trap->length, &decoded);
  bool is_relative = (decoded.instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0;
  uint8_t *copy = take_room(trap->address, is_relative);
  memcpy(copy, decoded.bytes, trap->length);
  if (is_relative) {
    int32_t distance =
        (int32_t)(decoded.instruction.raw.disp.value + (intptr_t)(trap->address - (uintptr_t)copy));
    memcpy(copy + decoded.instruction.raw.disp.offset, &distance, sizeof distance);
  }
  const uintptr_t next = trap->address + trap->length;
  memcpy(mempcpy(copy + trap->length, jump_by_next_word, sizeof jump_by_next_word), &next,
         sizeof next);
  return copy;
}

static const uint8_t *copy_of(rf_trap *trap) {
  while (__atomic_load_n(&trap->copy, __ATOMIC_ACQUIRE) == NULL) {
    if (__atomic_exchange_n(&is_copying, true, __ATOMIC_ACQUIRE)) continue;
    __atomic_store_n(&trap->copy, make_copy(trap), __ATOMIC_RELEASE);
    __atomic_store_n(&is_copying, false, __ATOMIC_RELEASE);
  }
  return trap->copy;
}

static bool spring(ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs;
  rf_trap *trap = slot_of((uintptr_t)registers[REG_RIP] - (trap_byte == BREAKPOINT));
  if (trap->address == 0) return false;
  RF_KEEP_ERRNO;
  registers[REG_RIP] = (greg_t)rf_site_of(trap);
  bool is_done = rf_self != NULL && rf_self->observing == 0 && trap->handle(trap, registers);
  registers[REG_RIP] = is_done ? (greg_t)(trap->address + trap->length) : (greg_t)copy_of(trap);
  return true;
}

void rf_trap_set_up(void) {
  traps = RF_REAL(mmap)(NULL, SLOTS * sizeof *traps, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (traps == MAP_FAILED) rf_give_up("no memory for traps");
  trap_byte = rf_share->job.debugged ? NO_INSTRUCTION : BREAKPOINT;
  rf_reserve_signal(trap_byte == BREAKPOINT ? SIGTRAP : SIGILL, spring);
}

void rf_set_trap(rf_code *module, uintptr_t address, rf_trap_handler *handle) {
  RF_INVARIANT(address >= PAGE_BYTES);
  uintptr_t start = module->begin / PAGE_BYTES * PAGE_BYTES;
  module->is_writable = module->is_writable || mprotect((void *)start, module->end - start,
                                                        PROT_READ | PROT_WRITE | PROT_EXEC) == 0;
  if (!module->is_writable || trap_count == SLOTS / 2 || *(uint8_t *)address == trap_byte) return;
  rf_trap *trap = slot_of(address);
  trap_count += trap->address == 0;
  *trap = (rf_trap){.address = address,
                    .handle = handle,
                    .length = (uint8_t)rf_instruction_length(module, address),
                    .first_byte = *(uint8_t *)address};
  *(volatile uint8_t *)address = trap_byte;
}

void rf_lift_trap(const rf_trap *trap) {
  *(volatile uint8_t *)trap->address = trap->first_byte;
}
