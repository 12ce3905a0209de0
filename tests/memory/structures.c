// Lock-free structures, each correct unless -DWEAKEN=N makes its Nth ordering one step too weak.
// -DTEST=NAME picks one.
#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#ifndef WEAKEN
#define WEAKEN 0
#endif
#ifndef TEST
#define TEST seqlock
#endif

#define ORDER(n, right, weak) (WEAKEN == (n) ? memory_order_##weak : memory_order_##right)
#define ACQUIRE(n) ORDER(n, acquire, relaxed)
#define RELEASE(n) ORDER(n, release, relaxed)
#define RELAXED memory_order_relaxed
#define LOAD atomic_load_explicit
#define STORE atomic_store_explicit

typedef void *task(void *);

static void run_both(task *one, task *other) {
  static int ids[] = {0, 1};
  pthread_t threads[2];
  pthread_create(&threads[0], NULL, one, &ids[0]);
  pthread_create(&threads[1], NULL, other, &ids[1]);
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}

// ---- A reader sees both halves of one write, or tries again.

static atomic_uint sequence, halves[2];

static void *write_halves(void *unused) {
  for (unsigned i = 1; i <= 2; i++) {
    STORE(&sequence, 2 * i - 1, RELAXED);
    atomic_thread_fence(RELEASE(1));
    STORE(&halves[0], i, RELAXED);
    STORE(&halves[1], i, RELAXED);
    STORE(&sequence, 2 * i, RELEASE(2));
  }
  return unused;
}

static void *read_halves(void *unused) {
  for (int i = 0; i < 3; i++) {
    unsigned before = LOAD(&sequence, ACQUIRE(3));
    unsigned first = LOAD(&halves[0], RELAXED);
    unsigned second = LOAD(&halves[1], RELAXED);
    atomic_thread_fence(ACQUIRE(4));
    assert(before % 2 == 1 || LOAD(&sequence, RELAXED) != before || first == second);
  }
  return unused;
}

void seqlock(void) {
  run_both(write_halves, read_halves);
}

// ---- Locks, round a count that must lose nothing.

atomic_int turn;  // clang 19 drops a static atomic that one place stores to and then loads
static atomic_int wants[2], held;
static int count;

static void *count_under_peterson(void *id) {
  int self = *(int *)id;
  STORE(&wants[self], 1, ORDER(1, seq_cst, release));
  STORE(&turn, 1 - self, ORDER(2, seq_cst, release));
  while (LOAD(&wants[1 - self], ORDER(3, seq_cst, acquire)) && atomic_load(&turn) != self) {
  }
  count++;
  STORE(&wants[self], 0, RELEASE(4));
  return NULL;
}

void peterson(void) {
  run_both(count_under_peterson, count_under_peterson);
  assert(count == 2);
}

static void *count_under_spinlock(void *unused) {
  while (atomic_exchange_explicit(&held, 1, ACQUIRE(1))) sched_yield();
  count++;
  STORE(&held, 0, RELEASE(2));
  return unused;
}

void spinlock(void) {
  run_both(count_under_spinlock, count_under_spinlock);
  assert(count == 2);
}

// ---- A work-stealing deque: each item goes to its owner or to a thief, once.

enum { ITEMS = 3 };
static atomic_int top, bottom, slots[ITEMS + 1], takings[ITEMS + 1];

static void push(int item) {
  int end = LOAD(&bottom, RELAXED);
  STORE(&slots[end], item, RELAXED);
  atomic_thread_fence(RELEASE(1));
  STORE(&bottom, end + 1, RELAXED);
}

static bool claim(int index) {
  return atomic_compare_exchange_strong_explicit(&top, &index, index + 1, memory_order_seq_cst,
                                                 RELAXED);
}

static void take(int item) {
  assert(item != 0 && atomic_fetch_add_explicit(&takings[item], 1, RELAXED) == 0);
}

static void pop(void) {
  int last = LOAD(&bottom, RELAXED) - 1;
  STORE(&bottom, last, RELAXED);
  atomic_thread_fence(ORDER(2, seq_cst, acq_rel));
  int first = LOAD(&top, RELAXED);
  if (first < last || (first == last && claim(first))) take(LOAD(&slots[last], RELAXED));
  if (first >= last) STORE(&bottom, last + 1, RELAXED);
}

static void *own(void *unused) {
  for (int item = 1; item <= ITEMS; item++) push(item);
  for (int i = 0; i < ITEMS; i++) pop();
  return unused;
}

static void *steal(void *unused) {
  for (int i = 0; i < 2 * ITEMS; i++) {
    int first = LOAD(&top, memory_order_acquire);
    atomic_thread_fence(ORDER(3, seq_cst, acq_rel));
    if (first >= LOAD(&bottom, ACQUIRE(4))) continue;
    int item = LOAD(&slots[first], RELAXED);
    if (claim(first)) take(item);
  }
  return unused;
}

void deque(void) {
  run_both(own, steal);
  for (int item = 1; item <= ITEMS; item++) assert(takings[item] == 1);
}

// ---- A stack of nodes from the heap.

typedef struct node {
  struct node *next;
  int value;
} node;
static node *_Atomic head;

static void *push_nodes(void *unused) {
  for (int i = 0; i < 2; i++) {
    node *added = calloc(1, sizeof *added);
    added->value = 7;
    added->next = LOAD(&head, RELAXED);
    while (
        !atomic_compare_exchange_weak_explicit(&head, &added->next, added, RELEASE(1), RELAXED)) {
    }
  }
  return unused;
}

static void *pop_nodes(void *unused) {
  for (int left = 2; left > 0;) {
    for (node *each = atomic_exchange_explicit(&head, NULL, ACQUIRE(2)); each != NULL; left--) {
      node *next = each->next;
      assert(each->value == 7);
      free(each);
      each = next;
    }
  }
  return unused;
}

void stack(void) {
  run_both(push_nodes, pop_nodes);
}

// ---- The last owner sees what the others did, and frees it.

static struct shared {
  atomic_int owners;
  int marks[2];
} *shared;

static void *let_go(void *id) {
  struct shared *owned = shared;
  owned->marks[*(int *)id] = 1;
  atomic_thread_fence(RELEASE(1));
  if (atomic_fetch_sub_explicit(&owned->owners, 1, RELAXED) != 1) return NULL;
  atomic_thread_fence(ACQUIRE(2));
  assert(owned->marks[0] && owned->marks[1]);
  free(owned);
  return NULL;
}

void references(void) {
  shared = calloc(1, sizeof *shared);
  atomic_init(&shared->owners, 2);
  run_both(let_go, let_go);
}

// ---- A sleeper says so, and looks once more. Too weak, this hangs on x86 too.

static atomic_int sleeping, has_work;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t wake = PTHREAD_COND_INITIALIZER;

static void *await_work(void *unused) {
  pthread_mutex_lock(&lock);
  atomic_store(&sleeping, 1);
  while (!atomic_load(&has_work)) pthread_cond_wait(&wake, &lock);
  pthread_mutex_unlock(&lock);
  return unused;
}

static void *give_work(void *unused) {
  STORE(&has_work, 1, ORDER(1, seq_cst, release));
  if (!LOAD(&sleeping, ORDER(2, seq_cst, acquire))) return unused;
  pthread_mutex_lock(&lock);
  pthread_cond_signal(&wake);
  pthread_mutex_unlock(&lock);
  return unused;
}

void sleeper(void) {
  run_both(await_work, give_work);
}

// ---- Each writer posts its own message, and may cover the other's.

static atomic_int poster;
static int messages[3];

static void *post(void *id) {
  int self = 1 + *(int *)id;
  messages[self] = self;
  STORE(&poster, self, RELEASE(1));
  int seen = LOAD(&poster, ACQUIRE(2));
  assert(messages[seen] == seen);
  return NULL;
}

static void *post_both(void *unused) {
  run_both(post, post);
  return unused;
}

static void *read_post(void *unused) {
  for (int i = 0; i < 3; i++) {
    int seen = LOAD(&poster, memory_order_acquire);
    assert(messages[seen] == seen);
  }
  return unused;
}

void mailbox(void) {
  run_both(post_both, read_post);
}

// ---- A ticket lock, among more threads than a clock has lanes and more stores than are kept.

enum { CROWD = 17, VISITS = 4, WORDS = 20 };
static atomic_int tickets, served;
static int words[WORDS];

static void *visit(void *unused) {
  for (int i = 0; i < VISITS; i++) {
    int ticket = atomic_fetch_add_explicit(&tickets, 1, RELAXED);
    while (LOAD(&served, ACQUIRE(1)) != ticket) sched_yield();
    for (int at = 0; at < WORDS; at++) {
      assert(words[at] == ticket);
      words[at] = ticket + 1;
    }
    STORE(&served, ticket + 1, RELEASE(2));
  }
  return unused;
}

void crowd(void) {
  pthread_t threads[CROWD];
  for (int i = 0; i < CROWD; i++) pthread_create(&threads[i], NULL, visit, NULL);
  for (int i = 0; i < CROWD; i++) pthread_join(threads[i], NULL);
}

int main(void) {
  TEST();
}
