// The fast back end: every thread is a stack on the caller's own thread.
#include "worker/sched/backend/fiber.h"

#include <errno.h>
#include <sys/mman.h>

#include "worker/sched/backend/fiber_locals.h"
#include "worker/sched/backend/fiber_storage.h"
#include "worker/sched/sanitizer.h"

#if RF_HAVE_FIBERS

enum {
  STACK_BYTES = 8 << 20,  // a real thread's default; untouched pages cost nothing
  GUARD_BYTES = 64 << 10,
};

RF_WEAK rf_exception_state *__cxa_get_globals(void);

// A fiber serves the thread with its id in one run after another: making one is slow under TSan.
typedef struct {
  rf_fiber_context *context;
  const void *stack;
  size_t stack_bytes;
  void *tsan;
  char started, ended;  // only their addresses matter: TSan orders creation and join by them
} fiber;

static fiber fibers[RF_THREAD_ROOM];
static rf_fiber_context host_context;
static fiber host = {.context = &host_context};
rf_fiber_host rf_fibers;

static void switch_to(fiber *from, fiber *to) {
  rf_fiber_state state = rf_fiber_save();
  void *fake_stack = NULL;
  rf_tsan_switch(to->tsan);
  if (rf_has_asan()) __sanitizer_start_switch_fiber(&fake_stack, to->stack, to->stack_bytes);
  rf_fiber_switch(from->context, to->context);
  if (rf_has_asan()) __sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
  rf_fiber_restore(state);
}

static void fiber_main(void *argument) {
  fiber *self = argument;
  if (rf_has_asan()) {
    bool from_host = self == &fibers[0];
    __sanitizer_finish_switch_fiber(NULL, from_host ? &host.stack : NULL,
                                    from_host ? &host.stack_bytes : NULL);
  }
  for (rf_thread *thread = &rf_sched.threads[self - fibers];;) {
    const char *local_state = rf_thread_local_state();
    if (local_state != NULL) rf_abandon(RF_RUN_NEEDS_THREADS, local_state);
    rf_fiber_restore((rf_fiber_state){0});
    rf_tsan_acquire(&self->started);
    rf_note_stack(thread, __builtin_frame_address(0), STACK_BYTES);
    thread->returned = thread->main(thread->argument);
    rf_fiber_storage_end(thread);
    rf_tsan_release(&self->ended);
    rf_thread_finish(thread);
  }
}

static int make_fiber(fiber *made) {
  char *memory = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory, GUARD_BYTES, PROT_NONE) != 0) return EAGAIN;
  made->stack = memory + GUARD_BYTES;
  made->stack_bytes = STACK_BYTES;
  // Staggered, so that the stacks' busy ends do not all fall in the same cache sets.
  size_t stagger = (size_t)(made - fibers) * 704 % 4096;
  char *top = memory + GUARD_BYTES + STACK_BYTES - stagger;
  made->context = &rf_sched.threads[made - fibers].context;
  *made->context = rf_fiber_prepare(top, fiber_main, made);
  if (rf_has_tsan()) rf_fibers.tsan[made - fibers] = made->tsan = __tsan_create_fiber(0);
  return 0;
}

static int create(rf_thread *thread, const pthread_attr_t *attributes) {
  size_t wanted_bytes = 0;
  if (attributes != NULL) pthread_attr_getstacksize(attributes, &wanted_bytes);
  if (wanted_bytes > STACK_BYTES) rf_abandon(RF_RUN_NEEDS_THREADS, "a stack of over 8 MB");
  fiber *used = &fibers[thread->id];
  if (used->stack == NULL && make_fiber(used) != 0) return EAGAIN;
  thread->handle = (pthread_t)thread;
  rf_tsan_release(&used->started);
  return 0;
}

static void transfer(rf_thread *from, rf_thread *to) {
  rf_self = to;
  switch_to(&fibers[from->id], &fibers[to->id]);
}

static void join(rf_thread *thread) {
  rf_tsan_acquire(&fibers[thread->id].ended);
}

static void leave(rf_thread *from) {
  rf_self = NULL;
  switch_to(&fibers[from->id], &host);
}

static void adopt_host(void) {
  static rf_exception_state no_cxx_runtime;
  rf_thread_local_state();  // its first call reads files, which must not be part of a run
  rf_fibers.error = &errno;
  rf_fibers.exceptions = __cxa_get_globals != NULL ? __cxa_get_globals() : &no_cxx_runtime;
  if (!rf_has_tsan()) return;
  host.tsan = __tsan_get_current_fiber();
  AnnotateBenignRaceSized(NULL, 0, rf_fibers.error, sizeof *rf_fibers.error,
                          "saved at each switch");
}

static void run(rf_thread *first) {
  if (rf_fibers.error != &errno) adopt_host();
  rf_sched.switches_inline = !rf_has_asan();
  rf_self = first;
  switch_to(&host, &fibers[first->id]);
  uint32_t thread_count = rf_sched.config.log->thread_count;
  if (rf_sched.end == RF_RUN_FINISHED) {
    for (uint32_t id = 0; id < thread_count; id++) join(&rf_sched.threads[id]);
  } else {
    for (uint32_t id = 0; id < thread_count; id++) fibers[id] = (fiber){0};  // stopped half way
  }
}

static void name(rf_thread *thread, const char *text) {
  if (rf_has_tsan() && rf_sched.config.trace) __tsan_set_fiber_name(fibers[thread->id].tsan, text);
}

const rf_backend rf_fiber_backend = {
    .run = run, .create = create, .transfer = transfer, .join = join, .leave = leave, .name = name};

#endif
