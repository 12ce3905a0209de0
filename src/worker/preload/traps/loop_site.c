#include "worker/preload/traps/loop_site.h"

#include <unwind.h>

enum { MOST_FRAMES = 256, SAMPLES = 12 };

typedef struct {
  uintptr_t frames[MOST_FRAMES];  // innermost first
  size_t count;
} stack;

static struct {
  unsigned thread, count;
  stack first;
  uintptr_t site;
  size_t site_depth;
} seen;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
  stack *taken = argument;
  taken->frames[taken->count++] = _Unwind_GetIP(context);
  return taken->count == MOST_FRAMES ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static uintptr_t frame_at(const stack *taken, size_t depth) {
  return depth < taken->count ? taken->frames[taken->count - 1 - depth] : 0;
}

static const rf_code *module_to_trap(uintptr_t address) {
  rf_code *modules = NULL;
  for (size_t i = rf_list_code(&modules); i-- > 0;) {
    if (rf_is_movable(&modules[i], address)) return &modules[i];
  }
  return NULL;
}

static void compare_with_first(const stack *taken) {
  size_t depth = 0;
  while (depth < taken->count && frame_at(taken, depth) == frame_at(&seen.first, depth)) depth++;
  if (depth >= seen.site_depth || module_to_trap(frame_at(taken, depth)) == NULL) return;
  seen.site = frame_at(taken, depth);
  seen.site_depth = depth;
}

uintptr_t rf_sample_loop(unsigned thread, uintptr_t code, const rf_code **module) {
  // Outside the program's own code, the thread may hold a lock that unwinding takes.
  if (module_to_trap(code) == NULL) return 0;
  static stack taken;
  taken.count = 0;
  _Unwind_Backtrace(add_frame, &taken);
  if (seen.count == 0 || seen.thread != thread) {
    seen.thread = thread;
    seen.count = 0;
    seen.first = taken;
    seen.site = code;
    seen.site_depth = MOST_FRAMES;
  }
  compare_with_first(&taken);
  if (++seen.count < SAMPLES) return 0;
  *module = module_to_trap(seen.site);
  return *module != NULL ? seen.site : 0;
}
