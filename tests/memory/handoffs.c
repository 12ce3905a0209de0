// A relaxed store is handed over by some means that riffle has no hook in, and the load that
// follows must see it. With "none" and "signal_fence" nothing orders the two. The argument names
// the means.
#include <assert.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RELAXED memory_order_relaxed

// In library.c.
void library_raise(atomic_int *flag);
bool library_is_raised(atomic_int *flag);
void library_call_if_raised(atomic_int *flag, void (*callback)(void));
void library_call_twice(atomic_int *flag, void (*first)(void), void (*if_raised)(void));
void library_lock(atomic_int *lock);
void library_unlock(atomic_int *lock);

static atomic_int value, flag, word;
static int plain_value, in_lock, ends[2];
static volatile int volatile_flag;
static sem_t semaphore;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static bool (*is_raised_by_pointer)(atomic_int *);
static void (*call_by_pointer)(atomic_int *, void (*)(void));

static void prepare(void) {
  plain_value = 1;
  atomic_store_explicit(&value, 1, RELAXED);
}

static void check(void) {
  assert(atomic_load_explicit(&value, RELAXED) == 1);
  assert(plain_value == 1);
}

static void idle(void) {
  atomic_fetch_add_explicit(&word, 0, RELAXED);
}

static bool load_flag(memory_order order) {
  return atomic_load_explicit(&flag, order) != 0;
}

static int add_in_assembly(int amount) {
  __asm__ volatile("lock xadd %0, %1" : "+r"(amount), "+m"(word) : : "memory");
  return amount;
}

// On x86 these are a release and an acquire.
static void move_in(int amount) {
  __asm__ volatile("movl %1, %0" : "=m"(in_lock) : "r"(amount) : "memory");
}

static int move_out(void) {
  int amount = 0;
  __asm__ volatile("movl %1, %0" : "=r"(amount) : "m"(in_lock) : "memory");
  return amount;
}

static void fence_all_threads(void) {
  syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
  atomic_store_explicit(&flag, 1, RELAXED);
}

static void check_after_signal_fence(void) {
  atomic_signal_fence(memory_order_seq_cst);
  check();
}

static void lock_in_line(void) {
  while (atomic_exchange_explicit(&word, 1, memory_order_acquire) != 0) {
  }
}

// Each gives, and then takes if it can.
#define MEANS(MEAN)                                                                      \
  MEAN(none, atomic_store_explicit(&flag, 1, RELAXED), if (load_flag(RELAXED)) check())  \
  MEAN(library, library_raise(&flag), if (library_is_raised(&flag)) check())             \
  MEAN(gives, library_raise(&flag), if (load_flag(memory_order_acquire)) check())        \
  MEAN(takes, flag = 1, if (library_is_raised(&flag)) check())                           \
  MEAN(pointer, flag = 1, if (is_raised_by_pointer(&flag)) check())                      \
  MEAN(callback, flag = 1, library_call_if_raised(&flag, check))                         \
  MEAN(jump, flag = 1, call_by_pointer(&flag, check))                                    \
  MEAN(callbacks, flag = 1, library_call_twice(&flag, idle, check))                      \
  MEAN(assembly, add_in_assembly(1), if (add_in_assembly(0)) check())                    \
  MEAN(moves, move_in(1), if (move_out()) check())                                       \
  MEAN(barrier, fence_all_threads(), if (load_flag(RELAXED)) check_after_signal_fence()) \
  MEAN(signal_fence, flag = 1, if (load_flag(RELAXED)) check_after_signal_fence())       \
  MEAN(volatile, volatile_flag = 1, if (volatile_flag) check())                          \
  MEAN(semaphore, sem_post(&semaphore), if (sem_trywait(&semaphore) == 0) check())       \
  MEAN(pipe, write(ends[1], "", 1), if (read(ends[0], &(char){0}, 1) == 1) check())      \
  MEAN(futex, atomic_store_explicit(&flag, 1, RELAXED);                                  \
       syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, 1),                                 \
       if (syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, NULL) != 0) check())         \
  MEAN(mutex, pthread_mutex_lock(&mutex); in_lock = 1;                                   \
       pthread_mutex_unlock(&mutex), pthread_mutex_lock(&mutex); if (in_lock) check();   \
       pthread_mutex_unlock(&mutex))                                                     \
  MEAN(split, library_lock(&word); in_lock = 1; library_unlock(&word), lock_in_line();   \
       if (in_lock) check(); atomic_store_explicit(&word, 0, memory_order_release))

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-unused-return-value,cert-err33-c): statements
#define DEFINE(name, give, take)           \
  static void *give_##name(void *unused) { \
    prepare();                             \
    give;                                  \
    idle();                                \
    return unused;                         \
  }                                        \
  static void *take_##name(void *unused) { \
    idle();                                \
    take;                                  \
    return unused;                         \
  }
MEANS(DEFINE)
// NOLINTEND(bugprone-macro-parentheses,bugprone-unused-return-value,cert-err33-c)

int main(int argc, char **argv) {
#define LIST(name, give, take) {#name, give_##name, take_##name},
  static const struct {
    const char *name;
    void *(*give)(void *), *(*take)(void *);
  } means[] = {MEANS(LIST)};
  size_t chosen = 0;
  while (strcmp(means[chosen].name, argv[argc - 1]) != 0) chosen++;
  is_raised_by_pointer = library_is_raised;
  call_by_pointer = library_call_if_raised;
  if (pipe(ends) != 0 || sem_init(&semaphore, 0, 0) != 0) return 2;
  syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, means[chosen].take, NULL);
  pthread_create(&threads[1], NULL, means[chosen].give, NULL);
  pthread_join(threads[0], NULL);
  return pthread_join(threads[1], NULL);
}
