// What the source has at an address. One llvm-symbolizer serves the whole command, and each answer
// is kept, since searching and shrinking ask about the same few addresses again and again.
#ifndef RIFFLE_SUPERVISOR_TIMELINE_SYMBOLIZER_H
#define RIFFLE_SUPERVISOR_TIMELINE_SYMBOLIZER_H

#include "protocol/place.h"
#include "supervisor/timeline/sections.h"

typedef struct {
  rf_place place;
  bool has_line;
  bool is_library;   // inlined from a header of the C or C++ library, or part of a sanitizer
  bool is_template;  // of the C++ library, so the module's own code may be inlined into it
} rf_frame;

typedef struct {
  uint64_t module_id;
  uintptr_t offset;
  rf_code_owner owner;
  bool is_in_plugin;
  size_t frame_count;  // more than one where calls were inlined, and none in RF_RUNTIME_CODE
  rf_frame *frames;    // innermost first
} rf_symbol;

// `program` is llvm-symbolizer's path, or NULL for addr2line. With no answer, places are offsets.
const rf_symbol *rf_symbolize(const char *program, const rf_module *module, uintptr_t offset);

// "Merge::Pull" for "ns::Merge<int>::Pull(bool) const".
void rf_shorten_function(const char *name, char *shortened, size_t size);

#endif
