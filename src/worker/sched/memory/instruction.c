#include "worker/sched/memory/instruction.h"

#include <Zydis/Zydis.h>
#include <link.h>

#include "worker/sched/sanitizer.h"

// Only a target that is built with preemption links the decoder.
#ifndef RF_PRELOADED
#pragma weak ZydisDecoderInit
#pragma weak ZydisDecoderDecodeInstruction
#endif

bool rf_can_read_code(void) {
  void *volatile function = (void *)ZydisDecoderInit;
  return function != NULL;
}

static bool may_order_memory(const ZydisDecodedInstruction *decoded) {
  bool swaps_memory = decoded->mnemonic == ZYDIS_MNEMONIC_XCHG &&
                      (decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) && decoded->raw.modrm.mod != 3;
  switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_INT:
      return true;
    default:
      return swaps_memory || (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0;
  }
}

// Not to the stack frame, a byte that counts an edge, or ASan's shadow. Unoptimised code marks that
// with constants, through any register.
static bool stores_for_others(const ZydisDecodedInstruction *decoded) {
  enum { BY_INDEX = 4, RSP = 4, RBP = 5, ASAN_SHADOW = 0x7fff8000 };
  uint8_t code = decoded->opcode;
  bool moves_to_operand = decoded->mnemonic == ZYDIS_MNEMONIC_MOV &&
                          (code == 0x88 || code == 0x89 || code == 0xc6 || code == 0xc7);
  if (!moves_to_operand || decoded->raw.modrm.mod == 3) return false;
  if ((decoded->attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) return decoded->operand_width > 8;
  if (rf_has_asan() && code >= 0xc6) return false;
  unsigned base = decoded->raw.modrm.rm == BY_INDEX ? decoded->raw.sib.base : decoded->raw.modrm.rm;
  bool is_in_frame =
      !decoded->raw.rex.B && (base == RSP || (base == RBP && decoded->raw.modrm.mod));
  return !is_in_frame && decoded->raw.disp.value < ASAN_SHADOW;
}

static rf_instruction_effect effect_of(const ZydisDecodedInstruction *decoded) {
  if (decoded->mnemonic == ZYDIS_MNEMONIC_INT3) return RF_INSTRUCTION_LOST;
  if (decoded->mnemonic == ZYDIS_MNEMONIC_UD2 || decoded->mnemonic == ZYDIS_MNEMONIC_UD1)
    return RF_INSTRUCTION_END;
  switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_CALL:
      return RF_INSTRUCTION_CALL;
    case ZYDIS_CATEGORY_UNCOND_BR:
      return RF_INSTRUCTION_JUMP;
    case ZYDIS_CATEGORY_COND_BR:
      return RF_INSTRUCTION_BRANCH;
    case ZYDIS_CATEGORY_RET:
      return RF_INSTRUCTION_END;
    default:
      if (may_order_memory(decoded)) return RF_INSTRUCTION_ORDERS;
      return stores_for_others(decoded) ? RF_INSTRUCTION_STORES : RF_INSTRUCTION_PLAIN;
  }
}

// The loader's table of functions is read-only once they are all bound, as `riffle cc` has them be.
static int holds_constant(struct dl_phdr_info *module, size_t size, void *slot) {
  (void)size;
  for (const ElfW(Phdr) *each = module->dlpi_phdr; each < module->dlpi_phdr + module->dlpi_phnum;
       each++) {
    uintptr_t offset = *(const uintptr_t *)slot - module->dlpi_addr - each->p_vaddr;
    if (each->p_type == PT_GNU_RELRO && offset < each->p_memsz) return 1;
  }
  return 0;
}

static rf_instruction decode(uintptr_t address) {
  ZydisDecoder decoder;
  ZydisDecodedInstruction decoded;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, (const void *)address,
                                                  ZYDIS_MAX_INSTRUCTION_LENGTH, &decoded))) {
    return (rf_instruction){.effect = RF_INSTRUCTION_LOST};
  }
  rf_instruction found = {.effect = effect_of(&decoded), .next = address + decoded.length};
  bool leaps = found.effect == RF_INSTRUCTION_CALL || found.effect == RF_INSTRUCTION_JUMP;
  if (decoded.raw.imm[0].is_relative) {
    found.target = found.next + (uintptr_t)decoded.raw.imm[0].value.s;
  } else if (leaps && (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
    uintptr_t slot = found.next + (uintptr_t)decoded.raw.disp.value;
    if (dl_iterate_phdr(holds_constant, &slot) != 0) found.target = *(const uintptr_t *)slot;
  }
  return found;
}

rf_instruction rf_read_instruction(uintptr_t address) {
  static const uint32_t branch_target_mark = 0xfa1e0ff3;  // endbr64
  rf_instruction found = decode(address);
  if (found.effect != RF_INSTRUCTION_CALL || found.target == 0) return found;
  uint32_t start = 0;
  __builtin_memcpy(&start, (const void *)found.target, sizeof start);
  rf_instruction stub = decode(found.target + (start == branch_target_mark ? sizeof start : 0));
  if (stub.effect == RF_INSTRUCTION_JUMP) found.target = stub.target;
  return found;
}
