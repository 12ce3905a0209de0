// One probe for each of libstdc++'s threading facilities.
#include <atomic>
#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <thread>

#include "answers.h"

namespace {

using namespace std::chrono_literals;

template <typename Work>
void run_three(Work work) {
  std::jthread one(work), two(work), three(work);
}

void add_slowly(int &total) {
  int seen = total;
  std::this_thread::yield();
  total = seen + 1;
}

void threads_and_conditions() {
  std::mutex one, other;
  std::condition_variable changed;
  int total = 0;
  run_three([&] {
    {
      std::scoped_lock both(one, other);
      add_slowly(total);
    }
    changed.notify_all();
    std::unique_lock held(one);
    changed.wait(held, [&] { return total == 3; });
    ANSWER(changed.wait_for(held, 1ms, [] { return false; }), false);
  });
}

void futures() {
  std::promise<int> promise;
  std::shared_future<int> future = promise.get_future();
  ANSWER(future.wait_for(1ms), std::future_status::timeout);
  ANSWER(future.wait_until(std::chrono::system_clock::now() + 1ms), std::future_status::timeout);
  auto doubled = std::async(std::launch::async, [future] { return 2 * future.get(); });
  auto failed = std::async(std::launch::async, [] { throw std::range_error("no"); });
  promise.set_value(21);
  ANSWER(doubled.get(), 42);
  try {
    failed.get();
    abort();
  } catch (const std::range_error &error) {
    ANSWER(strcmp(error.what(), "no"), 0);
  }
}

void call_once_after_a_throw() {
  std::once_flag flag;
  int tries = 0;
  std::atomic<int> thrown = 0;
  run_three([&] {
    try {
      std::call_once(flag, [&] {
        add_slowly(tries);
        if (tries == 1) throw std::range_error("first");
      });
    } catch (const std::range_error &) {
      thrown++;
    }
  });
  ANSWER(tries * 10 + thrown, 21);
}

void shared_mutexes() {
  std::shared_timed_mutex mutex;
  int total = 0;
  run_three([&] {
    {
      std::unique_lock writing(mutex);
      add_slowly(total);
    }
    std::shared_lock reading(mutex);
    std::jthread([&] { ANSWER(mutex.try_lock_for(1ms), false); }).join();
  });
  ANSWER(total, 3);
}

int constructions;

void guarded_statics() {
  run_three([] {
    static const int value = (add_slowly(constructions), 7);
    ANSWER(value * constructions, 7);
  });
  run_three([] {
    try {
      static const int never = std::stoi("no number");
      ANSWER(never, -1);
    } catch (const std::invalid_argument &) {
      return;  // and the next thread tries again
    }
  });
  std::random_device device;
  ANSWER(device() != device() || device() != device(), true);
}

void latches_and_atomic_waits() {
  std::latch started(3);
  std::barrier round(3);
  std::atomic<int> turn = 0, tickets = 0;
  run_three([&] {
    started.arrive_and_wait();
    int ticket = tickets++;
    for (int seen; (seen = turn) != ticket;) turn.wait(seen);
    turn++;
    turn.notify_all();
    round.arrive_and_wait();
    ANSWER(turn, 3);
  });
}

std::mutex farewell_lock;
int farewells;

struct farewell {
  ~farewell() {
    std::lock_guard held(farewell_lock);
    add_slowly(farewells);
  }
};

void thread_local_destructors() {
  farewells = 0;
#ifdef AS_TARGET  // a thread-local variable would take every probe off fibers
  run_three([] { farewell last; });
#else
  run_three([] { thread_local farewell last; });
#endif
  ANSWER(farewells, 3);
}

const probe probes[] = {{"threads-and-conditions", threads_and_conditions},
                        {"futures", futures},
                        {"call-once-after-a-throw", call_once_after_a_throw},
                        {"shared-mutexes", shared_mutexes},
                        {"guarded-statics", guarded_statics},
                        {"latches-and-atomic-waits", latches_and_atomic_waits},
                        {"thread-local-destructors", thread_local_destructors},
                        {nullptr, nullptr}};

}  // namespace

RUN_PROBES(probes)
