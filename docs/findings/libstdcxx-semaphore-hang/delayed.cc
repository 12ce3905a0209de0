// The two macros add a delay inside libstdc++'s acquire, and change nothing else.
#include <sched.h>
#include <unistd.h>

static int stage;
static thread_local bool is_waiter;

static void await_stage(int wanted) {
  while (__atomic_load_n(&stage, __ATOMIC_SEQ_CST) < wanted) sched_yield();
}

static void next_stage() {
  __atomic_fetch_add(&stage, 1, __ATOMIC_SEQ_CST);
}

static void delay_at(int at) {
  if (!is_waiter || __atomic_load_n(&stage, __ATOMIC_SEQ_CST) != at) return;
  next_stage();
  await_stage(at + 2);
}

#define __atomic_load(...) (__atomic_load(__VA_ARGS__), delay_at(0))
#define syscall(...) (delay_at(2), syscall(__VA_ARGS__))

#include <cstdio>
#include <semaphore>
#include <thread>

int main() {
  static std::counting_semaphore<> turn(1);
  std::thread([] {
    is_waiter = true;
    turn.acquire();
    _exit(0);
  }).detach();

  await_stage(1);  // the waiter has loaded a count of 1
  turn.acquire();
  next_stage();
  await_stage(3);  // it is about to wait on the futex
  turn.release();
  next_stage();

  sleep(5);
  if (turn.try_acquire()) std::puts("FAULT: the semaphore was free for 5 s, and its waiter slept");
  return 1;
}
