#include "supervisor/process/sanitizer_options.h"

#include <stdlib.h>

#include "base/elf_symbols.h"
#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/process/spawn.h"

// Any of the variables can set these, for whichever sanitizer reads it.
static const char common_options[] =
    "exitcode=1:abort_on_error=0:log_path=stderr:color=never:print_summary=1:detect_leaks=1";

static const struct {
  const char *variable;
  const char *options;
} sanitizers[] = {
    {"ASAN_OPTIONS",
     "halt_on_error=1:leak_check_at_exit=0:start_deactivated=0:poison_heap=1:"
     "poison_partial=1:replace_str=1:replace_intrin=1:sleep_before_dying=0"},
    {"LSAN_OPTIONS", "use_poisoned=0:use_unaligned=0"},
    {"TSAN_OPTIONS",
     "halt_on_error=1:report_bugs=1:report_atomic_races=1:report_mutex_bugs=1:"
     "report_destroy_locked=1:force_seq_cst_atomics=0:ignore_interceptors_accesses=0"},
    {"UBSAN_OPTIONS", "halt_on_error=1"},
    {"MSAN_OPTIONS", "halt_on_error=1:keep_going=0:exit_code=1:report_umrs=1:poison_in_malloc=1"},
};

// A sanitizer's own stand-in for such a hook is weak.
static bool is_hook(const Elf64_Sym *symbol, const char *name, const char *ending) {
  return ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL && symbol->st_shndx != SHN_UNDEF &&
         rf_ends_with(name, ending);
}

static bool gives_suppressions(const Elf64_Sym *symbol, const char *name) {
  return is_hook(symbol, name, "san_default_suppressions");
}

static bool gives_or_names_suppressions(const Elf64_Sym *symbol, const char *name) {
  return gives_suppressions(symbol, name) || is_hook(symbol, name, "san_default_options");
}

static bool may_have_suppressions(const rf_launch *launch) {
  for (size_t i = 0; i < RF_COUNT(sanitizers); i++) {
    const char *users = getenv(sanitizers[i].variable);
    if (users != NULL && (strstr(users, "suppressions") || strstr(users, "include"))) return true;
  }
  const rf_whole_program *program = launch->target->program;
  if (program != NULL) return rf_file_has_symbol(program->tested, gives_or_names_suppressions);
  RF_SCOPED char *binary = rf_target_binary(launch->target, launch->sanitizer);
  return rf_file_has_symbol(binary, gives_suppressions);
}

// Whole stacks with names are slow, but a suppression is matched against them.
static char *stack_options(const rf_launch *launch) {
  if (!launch->symbolize && !may_have_suppressions(launch)) {
    return rf_format("symbolize=0:malloc_context_size=2");
  }
  const char *names = "symbolize=1:malloc_context_size=30";
  if (rf_symbolizer() == NULL) return rf_format("%s", names);
  return rf_format("%s:external_symbolizer_path='%s'", names, rf_symbolizer());
}

// The last setting of an option holds, and a variable overrides what is compiled in.
void rf_set_sanitizer_options(const rf_launch *launch) {
  RF_SCOPED char *stacks = stack_options(launch);
  for (size_t i = 0; i < RF_COUNT(sanitizers); i++) {
    const char *users = getenv(sanitizers[i].variable);
    RF_SCOPED char *options = rf_format("%s:%s:%s:%s", users != NULL ? users : "",
                                        sanitizers[i].options, common_options, stacks);
    setenv(sanitizers[i].variable, options, 1);
  }
}
