#include "worker/preload/traps/code.h"

#include <ctype.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>

#include "worker/faults/stacks.h"
#include "worker/harness/run.h"
#include "worker/preload/traps/trap.h"

static rf_code listed[RF_MAX_MODULES];
static size_t listed_count;

static bool is_left_alone(const rf_code *module, const char *name) {
  static const char names[] =
      "libc.so:libgcc_s.:libunwind:libriffle-:libZy:" RF_SANITIZER_LIBRARIES;
  bool has_sanitizer = (uintptr_t)__asan_load1 - module->begin < module->end - module->begin;
  return has_sanitizer || module->base == getauxval(AT_SYSINFO_EHDR) ||
         (module->base != 0 && module->base == getauxval(AT_BASE)) ||
         rf_starts_with_any(name, names);
}

// Up to its first dot, so that an upgrade keeps it.
static void name_after(rf_code *module, const char *name) {
  if (name[0] == '\0') name = "main";
  for (size_t i = 0; i < sizeof module->name - 1 && name[i] != '\0' && name[i] != '.'; i++) {
    module->name[i] = isalnum((unsigned char)name[i]) ? (char)tolower(name[i]) : '_';
  }
}

// The one form that linkers write: a count, and then pairs of offsets from the index itself.
static bool is_usual_index(const uint8_t *index) {
  static const uint8_t usual[] = {1, 0x1b, 0x03, 0x3b};
  return index != NULL && memcmp(index, usual, sizeof usual) == 0;
}

static int add_module(struct dl_phdr_info *loaded, size_t size, void *count) {
  (void)size;
  rf_code module = {.base = loaded->dlpi_addr};
  for (const ElfW(Phdr) *each = loaded->dlpi_phdr; each < loaded->dlpi_phdr + loaded->dlpi_phnum;
       each++) {
    uintptr_t begin = module.base + each->p_vaddr;
    if (each->p_type == PT_GNU_EH_FRAME) module.unwind_index = (const uint8_t *)begin;
    bool is_code = each->p_type == PT_LOAD && each->p_flags == (PF_R | PF_X);
    if (!is_code || each->p_filesz <= module.end - module.begin) continue;
    module.begin = begin;
    module.end = begin + each->p_filesz;
  }
  const char *name = basename(loaded->dlpi_name);
  if (module.begin == 0 || !is_usual_index(module.unwind_index) || is_left_alone(&module, name))
    return 0;
  name_after(&module, name);
  size_t *index = count;
  listed[(*index)++] = module;
  return *index == RF_MAX_MODULES;
}

static int count_changes(struct dl_phdr_info *loaded, size_t size, void *count) {
  (void)size;
  *(unsigned long long *)count = loaded->dlpi_adds + loaded->dlpi_subs;
  return 1;
}

size_t rf_list_code(rf_code **modules) {
  static unsigned long long changes_seen;
  unsigned long long changes = 0;
  dl_iterate_phdr(count_changes, &changes);
  // TSan holds signals back, and has its own hooks.
  if (changes != changes_seen && !rf_has_tsan()) {
    listed_count = 0;
    dl_iterate_phdr(add_module, &listed_count);
  }
  changes_seen = changes;
  *modules = listed;
  return listed_count;
}

static int32_t word_at(const uint8_t *bytes, size_t index) {
  int32_t word = 0;
  memcpy(&word, bytes + index * sizeof word, sizeof word);
  return word;
}

enum { COUNT_WORD = 2, FIRST_PAIR_WORD = 3 };
// Those of an entry in the unwind table, whose start is an offset from its own place.
enum { START_WORD = 2, SIZE_WORD = 3 };

uint32_t rf_count_functions(const rf_code *module) {
  return (uint32_t)word_at(module->unwind_index, COUNT_WORD);
}

static const uint8_t *pair_member(const rf_code *module, uint32_t index, size_t which) {
  return module->unwind_index +
         word_at(module->unwind_index, FIRST_PAIR_WORD + 2 * (size_t)index + which);
}

rf_function rf_nth_function(const rf_code *module, uint32_t index) {
  const uint8_t *start = pair_member(module, index, 0);
  const uint8_t *entry = pair_member(module, index, 1);
  const rf_function function = {(uintptr_t)start,
                                (uintptr_t)start + (uint32_t)word_at(entry, SIZE_WORD)};
  bool is_usual = entry + START_WORD * sizeof(int32_t) + word_at(entry, START_WORD) == start;
  bool is_inside = function.begin >= module->begin && function.end <= module->end;
  return is_usual && is_inside ? function : (rf_function){0};
}

rf_function rf_function_at(const rf_code *module, uintptr_t address) {
  uint32_t before = 0;  // how many start at or before the address
  for (uint32_t after = rf_count_functions(module); before < after;) {
    uint32_t middle = before + (after - before) / 2;
    if ((uintptr_t)pair_member(module, middle, 0) <= address) {
      before = middle + 1;
    } else {
      after = middle;
    }
  }
  const rf_function function = before > 0 ? rf_nth_function(module, before - 1) : (rf_function){0};
  return address < function.end ? function : (rf_function){0};
}

static ZydisDecoder new_decoder(bool is_minimal) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, is_minimal);
  return decoder;
}

static void copy_untrapped(uintptr_t address, size_t length, uint8_t *bytes) {
  memcpy(bytes, (const void *)address, length);
  bytes[0] = rf_byte_under_trap(address);
}

static bool decode_briefly(const ZydisDecoder *decoder, uintptr_t address, uintptr_t end,
                           ZydisDecodedInstruction *instruction) {
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
  size_t length = MIN(end - address, sizeof bytes);
  const void *from = (const void *)address;
  if (rf_byte_under_trap(address) != *(const uint8_t *)address) {
    copy_untrapped(address, length, bytes);
    from = bytes;
  }
  return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, NULL, from, length, instruction));
}

// An exchange with memory needs no prefix. A locked operation on the top of the stack is a fence.
static rf_instruction_kind kind_of(const ZydisDecodedInstruction *instruction) {
  enum { REGISTER_MODE = 3, WITH_SIB = 4, STACK_POINTER = 4 };
  if (instruction->mnemonic == ZYDIS_MNEMONIC_PAUSE) return RF_SPIN_HINT;
  if (instruction->mnemonic == ZYDIS_MNEMONIC_SYSCALL) return RF_SYSTEM_CALL;
  if (instruction->mnemonic == ZYDIS_MNEMONIC_RDTSC ||
      instruction->mnemonic == ZYDIS_MNEMONIC_RDTSCP) {
    return RF_COUNTER_READ;
  }
  const ZydisDecodedInstructionRaw *raw = &instruction->raw;
  bool is_locked = instruction->mnemonic == ZYDIS_MNEMONIC_XCHG && raw->modrm.offset != 0 &&
                   raw->modrm.mod != REGISTER_MODE;
  for (size_t i = 0; i < raw->prefix_count; i++) is_locked |= raw->prefixes[i].value == 0xf0;
  bool is_fence = instruction->mnemonic == ZYDIS_MNEMONIC_OR && raw->modrm.rm == WITH_SIB &&
                  raw->sib.base == STACK_POINTER && raw->rex.B == 0 && raw->imm[0].size != 0 &&
                  raw->imm[0].value.u == 0;
  return is_locked && !is_fence ? RF_ATOMIC : RF_PLAIN;
}

// False at the first that does not decode.
static bool walk(rf_code *module, rf_function function, rf_instruction_visitor *visit,
                 void *context) {
  const ZydisDecoder decoder = new_decoder(true);
  ZydisDecodedInstruction instruction;
  for (uintptr_t at = function.begin; at < function.end; at += instruction.length) {
    if (!decode_briefly(&decoder, at, function.end, &instruction)) return false;
    rf_instruction_kind kind = kind_of(&instruction);
    if (kind != RF_PLAIN) visit(module, at, kind, context);
  }
  return true;
}

static void note_any(rf_code *module, uintptr_t address, rf_instruction_kind kind, void *has_any) {
  (void)module, (void)address, (void)kind;
  *(bool *)has_any = true;
}

void rf_each_instruction(rf_code *module, rf_function function, rf_instruction_visitor *visit,
                         void *context) {
  bool has_any = false;
  if (walk(module, function, note_any, &has_any) && has_any) walk(module, function, visit, context);
}

bool rf_is_movable(const rf_code *module, uintptr_t address) {
  const rf_function function = rf_function_at(module, address);
  const ZydisDecoder decoder = new_decoder(false);
  ZydisDecodedInstruction instruction;
  for (uintptr_t at = function.begin; at < function.end && at <= address;
       at += instruction.length) {
    if (!decode_briefly(&decoder, at, function.end, &instruction)) return false;
    if (at < address) continue;
    bool is_trapped = rf_byte_under_trap(at) != *(const uint8_t *)at;
    return !is_trapped && kind_of(&instruction) == RF_PLAIN &&
           !instruction.raw.imm[0].is_relative &&
           instruction.meta.branch_type == ZYDIS_BRANCH_TYPE_NONE;
  }
  return false;
}

void rf_decode(uintptr_t address, size_t length, rf_decoded *decoded) {
  const ZydisDecoder decoder = new_decoder(false);
  copy_untrapped(address, length, decoded->bytes);
  ZydisDecoderDecodeFull(&decoder, decoded->bytes, length, &decoded->instruction,
                         decoded->operands);
}

size_t rf_instruction_length(const rf_code *module, uintptr_t address) {
  const ZydisDecoder decoder = new_decoder(true);
  ZydisDecodedInstruction instruction;
  return decode_briefly(&decoder, address, module->end, &instruction) ? instruction.length : 0;
}
