// The faithful back end: real threads, of which one runs at a time. The hand-off is a raw futex in
// uninstrumented code, so TSan still sees the subject's races.
#include <limits.h>
#include <sched.h>
#include <sys/resource.h>

#include "worker/sched/backend/revival.h"
#include "worker/sched/core.h"
#include "worker/sched/model/attributes.h"
#include "worker/sched/real.h"
#include "worker/sched/sanitizer.h"

RF_DECLARE_REAL(pthread_create);
RF_DECLARE_REAL(pthread_join);
RF_DECLARE_REAL(pthread_self);
RF_DECLARE_REAL(pthread_setname_np);
RF_DECLARE_REAL(pthread_setspecific);

typedef struct {
  uint32_t turn;
  unsigned destructor_rounds;
  size_t stack_bytes;
  pthread_t native;
  bool needs_join;
} seat;

static seat seats[RF_THREAD_ROOM];
static seat host;
static pthread_key_t exit_key;

static void give_turn(seat *to) {
  __atomic_store_n(&to->turn, 1, __ATOMIC_RELEASE);
  rf_futex_wake(&to->turn);
}

static void await_turn(seat *self) {
  while (__atomic_exchange_n(&self->turn, 0, __ATOMIC_ACQUIRE) == 0) rf_futex_wait(&self->turn, 0);
}

// A waiting thread is outside the run, in case a signal handler runs on it.
static void hand_over(rf_thread *from, seat *to) {
  bool for_good = from->finished;
  seat *own = &seats[from->id];
  rf_self = NULL;
  give_turn(to);
  if (for_good) return;
  await_turn(own);
  rf_self = from;
}

// A thread ends in a key's destructor, so that pthread_exit and the subject's own thread-local
// destructors run under the scheduler. The last round is left to the sanitizers.
static void finish_after_destructors(void *argument) {
  rf_thread *self = argument;
  if (++seats[self->id].destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
    RF_REAL(pthread_setspecific)(exit_key, self);
  } else {
    rf_thread_finish(self);
  }
}

static void *thread_main(void *argument) {
  rf_thread *self = argument;
  RF_REAL(pthread_setspecific)(exit_key, self);
  await_turn(&seats[self->id]);
  rf_self = self;
  rf_note_stack(self, __builtin_frame_address(0), seats[self->id].stack_bytes);
  rf_take_signals(self, NULL);
  self->returned = self->main(self->argument);
  self->defers_cancel = true;
  return NULL;
}

static void join(rf_thread *thread) {
  seat *joined = &seats[thread->id];
  if (joined->needs_join) RF_REAL(pthread_join)(joined->native, NULL);
  joined->needs_join = false;
}

static bool is_adopted(const rf_thread *thread) {
  return thread->id == 0 && rf_sched.config.fresh_process;
}

static int adopt_caller(rf_thread *thread) {
  enum { USUAL_STACK_BYTES = 8 << 20 };
  struct rlimit limit = {.rlim_cur = USUAL_STACK_BYTES};
  getrlimit(RLIMIT_STACK, &limit);
  for (size_t i = 1; i < RF_THREAD_ROOM && seats[i].native != 0; i++)
    seats[i].needs_join = false;  // a parent's
  seats[0].stack_bytes = limit.rlim_cur < USUAL_STACK_BYTES ? limit.rlim_cur : USUAL_STACK_BYTES;
  thread->handle = RF_REAL(pthread_self)();
  return 0;
}

// Every thread is really joinable, so that none is still ending when the next run starts.
static int create(rf_thread *thread, const pthread_attr_t *attributes) {
  static bool have_key;
  if (!have_key) have_key = pthread_key_create(&exit_key, finish_after_destructors) == 0;
  if (is_adopted(thread)) return adopt_caller(thread);
  seat *taken = &seats[thread->id];
  if (taken->needs_join) {
    rf_tsan_blind_begin();
    join(thread);
    rf_tsan_blind_end();
  }
  pthread_attr_t joinable;
  pthread_attr_init(&joinable);
  // These calls allocate, and the subject's allocator may take locks.
  if (rf_self != NULL) rf_self->shielded++;
  if (attributes != NULL) rf_copy_attributes(&joinable, attributes);
  pthread_attr_getstacksize(&joinable, &taken->stack_bytes);
  taken->turn = 0;
  taken->destructor_rounds = 0;
  pthread_t native;
  int error = RF_REAL(pthread_create)(&native, &joinable, thread_main, thread);
  pthread_attr_destroy(&joinable);
  if (rf_self != NULL) rf_self->shielded--;
  taken->needs_join = error == 0;
  if (error == 0) thread->handle = taken->native = native;
  return error;
}

// A thread that waits in the start-up may have to go on in a fork of the process.
__attribute__((noinline)) static void hand_over_revivably(rf_thread *from, seat *to) {
  rf_parking parking;
  rf_park(from, &parking);
  getcontext(&parking.context);
  if (!parking.is_revived) {
    hand_over(from, to);
    return;
  }
  await_turn(&seats[from->id]);
  rf_self = from;
}

static void transfer(rf_thread *from, rf_thread *to) {
  (RF_IS_STARTING ? hand_over_revivably : hand_over)(from, &seats[to->id]);
}

static void leave(rf_thread *from) {
  if (rf_sched.end == RF_RUN_FINISHED) {
    hand_over(from, &host);
    return;
  }
  give_turn(&host);
  for (uint32_t never = 0;;) rf_futex_wait(&never, 0);
}

// Hand-offs are faster on one core. The threads that `thread` starts inherit this.
static void pin_to_this_core(pthread_t thread) {
  int core = sched_getcpu();
  if (core < 0) return;
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET((size_t)core, &cores);
  pthread_setaffinity_np(thread, sizeof cores, &cores);
}

static void run(rf_thread *first) {
  if (is_adopted(first)) {
    seats[0].turn = 1;
    thread_main(first);  // it ends the process, or at least the thread
  }
  pin_to_this_core(first->handle);
  give_turn(&seats[first->id]);
  await_turn(&host);
  if (rf_sched.end != RF_RUN_FINISHED) return;
  for (uint32_t id = 0; id < rf_sched.config.log->thread_count; id++) join(&rf_sched.threads[id]);
}

static void name(rf_thread *thread, const char *text) {
  char short_name[16];  // the kernel's limit
  RF_SET_TEXT(short_name, text);
  if (rf_sched.config.trace || rf_sched.config.fresh_process) {
    RF_REAL(pthread_setname_np)(thread->handle, short_name);
  }
}

const rf_backend rf_turns_backend = {
    .run = run, .create = create, .transfer = transfer, .join = join, .leave = leave, .name = name};
