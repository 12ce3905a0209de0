// pthread_once and the guards of C++ statics. A thread stopped inside an initialiser would hang the
// process as soon as another reached the real function, so a modelled lock stands in front.
#include <dlfcn.h>
#include <link.h>
#include <sched.h>

#include "worker/sched/model/lock.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(pthread_once);
RF_DECLARE_REAL(sched_yield);

static struct {
  uintptr_t begin, end;
} static_ranges[512];
static size_t static_range_count;

static int add_static_ranges(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size;
  (void)unused;
  for (size_t i = 0; i < module->dlpi_phnum && static_range_count < RF_COUNT(static_ranges); i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || (segment->p_flags & PF_W) == 0) continue;
    uintptr_t begin = module->dlpi_addr + segment->p_vaddr;
    static_ranges[static_range_count].begin = begin;
    static_ranges[static_range_count++].end = begin + segment->p_memsz;
  }
  return 0;
}

// Such a flag outlives the run, so only the first run to reach it meets its initialiser.
static bool outlives_run(const void *flag) {
  if (rf_sched.config.fresh_process) return false;
  if (static_range_count == 0) dl_iterate_phdr(add_static_ranges, NULL);
  uintptr_t address = (uintptr_t)flag;
  for (size_t i = 0; i < static_range_count; i++) {
    if (address >= static_ranges[i].begin && address < static_ranges[i].end) return true;
  }
  return false;
}

static void enter(rf_thread *self, const void *flag, const void *site) {
  if (outlives_run(flag)) self->shielded++;
  rf_lock_acquire(self, RF_OP_ONCE, flag, RF_NEVER, site);
}

static void leave(rf_thread *self, const void *flag, const void *site) {
  rf_lock_release(rf_object_find(flag));
  rf_step(self, RF_OP_UNLOCK, flag, site);
  if (outlives_run(flag)) self->shielded--;
}

// std::call_once passes its function in two thread-local words, which fibers share.
static void **call_once_words[2];

static void find_call_once_words(void) {
  static const char *const names[] = {"_ZSt15__once_callable", "_ZSt11__once_call"};
  static void *absent;
  for (size_t i = 0; i < RF_COUNT(names); i++) {
    void **word = dlsym(RTLD_DEFAULT, names[i]);
    call_once_words[i] = word != NULL ? word : &absent;
    if (rf_has_tsan()) {
      AnnotateBenignRaceSized(NULL, 0, call_once_words[i], sizeof(void *), "kept for each fiber");
    }
  }
}

static void enter_on_fiber(rf_thread *self, const void *flag, const void *site) {
  if (call_once_words[0] == NULL) find_call_once_words();
  void *callable = *call_once_words[0];
  void *call = *call_once_words[1];
  enter(self, flag, site);
  *call_once_words[0] = callable;
  *call_once_words[1] = call;
}

typedef struct {
  const void *flag;
  const void *site;
} once_call;

static void leave_once(const once_call *call) {
  leave(rf_self, call->flag, call->site);
}

RF_INTERPOSE int pthread_once(pthread_once_t *flag, void (*initialise)(void)) {
  rf_thread *self = rf_self;
  if (self == NULL || self->observing != 0) return RF_REAL(pthread_once)(flag, initialise);
  if (rf_sched.backend == &rf_turns_backend) {
    enter(self, flag, RF_SITE);
  } else {
    enter_on_fiber(self, flag, RF_SITE);
  }
  // The clean-up also runs when the initialiser throws.
  __attribute__((cleanup(leave_once), unused)) const once_call call = {flag, RF_SITE};
  return RF_REAL(pthread_once)(flag, initialise);
}

RF_ALIAS(pthread_once, __pthread_once);

// The ABI fixes only the first byte, which compiled code reads to skip the call.
typedef struct {
  uint8_t done;
  uint8_t busy;
  uint8_t modelled;
} guard_state;

int rf_guard_acquire(guard_state *guard);
void rf_guard_release(guard_state *guard);
void rf_guard_abort(guard_state *guard);

static void let_go(guard_state *guard, const void *site) {
  bool modelled = guard->modelled != 0;
  __atomic_store_n(&guard->busy, 0, __ATOMIC_RELEASE);
  if (modelled) leave(rf_self, guard, site);
}

RF_INTERPOSE int rf_guard_acquire(guard_state *guard) {
  bool modelled = rf_self != NULL && rf_self->observing == 0;
  if (modelled) enter(rf_self, guard, RF_SITE);
  while (__atomic_exchange_n(&guard->busy, 1, __ATOMIC_ACQUIRE) != 0) RF_REAL(sched_yield)();
  guard->modelled = modelled;
  rf_tsan_acquire(guard);
  if (guard->done == 0) return 1;
  let_go(guard, RF_SITE);
  return 0;
}

RF_INTERPOSE void rf_guard_release(guard_state *guard) {
  rf_tsan_release(guard);
  __atomic_store_n(&guard->done, 1, __ATOMIC_RELEASE);
  let_go(guard, RF_SITE);
}

RF_INTERPOSE void rf_guard_abort(guard_state *guard) {
  rf_tsan_release(guard);
  let_go(guard, RF_SITE);
}

// Weak, because TSan defines these too. A TSan target is linked with --defsym to pick ours.
#define RF_WEAK_ALIAS(name) RF_INTERPOSE __attribute__((weak, alias(name)))
RF_WEAK_ALIAS("rf_guard_acquire") int __cxa_guard_acquire(guard_state *guard);
RF_WEAK_ALIAS("rf_guard_release") void __cxa_guard_release(guard_state *guard);
RF_WEAK_ALIAS("rf_guard_abort") void __cxa_guard_abort(guard_state *guard);
