// Programs with deadlines. With no argument it lists the correct ones.
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cassert>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <thread>

using namespace std::chrono_literals;

namespace {

std::mutex lock;
std::condition_variable changed;
int stage;

void advance() {
  const std::lock_guard held(lock);
  stage++;
  changed.notify_all();
}

bool reaches(int wanted, std::chrono::milliseconds limit) {
  std::unique_lock held(lock);
  return changed.wait_for(held, limit, [&] { return stage >= wanted; });
}

timespec in_seconds(int seconds) {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  time.tv_sec += seconds;
  return time;
}

void lose_an_update() {
  static int total;
  auto add = [] {
    const int before = (std::lock_guard(lock), total);
    const std::lock_guard held(lock);
    total = before + 1;
  };
  std::thread other(add);
  add();
  other.join();
  assert(total == 2);
}

void hour() {
  const std::jthread worker(advance);
  assert(reaches(1, 1h));
}

void future() {
  auto answer = std::async(std::launch::async, advance);
  if (answer.wait_for(64s) != std::future_status::ready) throw std::runtime_error("too slow");
}

void watchdog() {
  std::thread([] {
    std::this_thread::sleep_for(600s);
    abort();
  }).detach();
  std::thread worker(advance);
  advance();
  worker.join();
}

void semaphore() {
  static sem_t done;
  sem_init(&done, 0, 0);
  const std::jthread worker([] { sem_post(&done); });
  const timespec limit = in_seconds(5);
  if (sem_timedwait(&done, &limit) != 0) _exit(1);
}

// No one sleep is long, but their sum is.
void polling() {
  const std::jthread worker(advance);
  for (int tries = 0; tries < 8 && !reaches(1, 0ms); tries++) std::this_thread::sleep_for(250ms);
  assert(reaches(1, 0ms));
}

// No one thread need be held up for long.
void relay() {
  auto pass_on = [](int turn) {
    while (!reaches(turn, 700ms)) continue;
    advance();
  };
  const std::jthread first(pass_on, 0), second(pass_on, 1), third(pass_on, 2);
  assert(reaches(3, 2s));
}

void timed_lock() {
  static std::timed_mutex shared;
  auto visit = [] {
    const std::unique_lock held(shared, 3s);
    assert(held.owns_lock());
    advance();
  };
  const std::jthread other(visit);
  visit();
}

void descriptor() {
  int ends[2];
  assert(pipe(ends) == 0);
  const std::jthread writer([&] { assert(write(ends[1], "x", 1) == 1); });
  pollfd readable{.fd = ends[0], .events = POLLIN, .revents = 0};
  if (poll(&readable, 1, 30000) != 1) exit(2);
}

void stopwatch() {
  const auto start = std::chrono::steady_clock::now();
  const std::jthread idler([] { reaches(2, 10min); });
  std::thread(advance).join();
  assert(std::chrono::steady_clock::now() - start < 10s);
  advance();
}

void busy() {
  const std::jthread worker([] {
    for (int i = 0; i < 200; i++) std::this_thread::yield();
    advance();
  });
  assert(reaches(1, 2s));
}

void short_deadline() {
  const std::jthread worker([] {
    pthread_setname_np(pthread_self(), "loader");
    advance();
  });
  assert(reaches(1, 200ms));
}

void stuck_after_timeout() {
  const std::jthread worker(advance);
  if (reaches(1, 1h)) return;
  std::unique_lock held(lock);
  changed.wait(held, [] { return stage == 2; });
}

void fault_after_timeout() {
  const std::jthread worker(advance);
  int *volatile result = reaches(1, 1h) ? &stage : nullptr;
  *result = 0;
}

void double_free_after_timeout() {
  const std::jthread worker(advance);
  void *volatile block = malloc(8);
  if (!reaches(1, 1h)) free(block);
  free(block);  // NOLINT(clang-analyzer-unix.Malloc): the bug
}

// Waiting is no delay, whether asleep or spinning.
void bug_after_sleep() {
  std::this_thread::sleep_for(1h);
  lose_an_update();
}

void bug_after_spin() {
  static std::atomic_bool is_awake;
  std::thread sleeper([] {
    std::this_thread::sleep_for(5s);
    is_awake = true;
  });
  while (!is_awake) std::this_thread::yield();
  sleeper.join();
  lose_an_update();
}

void always_late() {
  const std::jthread worker([] {
    for (int i = 0; i < 100000; i++) {
      if (i % 1000 == 0) std::thread([] {}).join();
      std::this_thread::yield();
    }
    advance();
  });
  assert(reaches(1, 2s));
}

}  // namespace

#define NAMED(function) {#function, function}

int main(int count, char **words) {
  using programs = std::map<std::string, void (*)()>;
  const programs correct = {NAMED(hour),      NAMED(future), NAMED(watchdog),   NAMED(semaphore),
                            NAMED(polling),   NAMED(relay),  NAMED(timed_lock), NAMED(descriptor),
                            NAMED(stopwatch), NAMED(busy)};
  programs all = {NAMED(short_deadline),           NAMED(stuck_after_timeout),
                  NAMED(fault_after_timeout),      NAMED(bug_after_sleep),
                  NAMED(bug_after_spin),           NAMED(always_late),
                  NAMED(double_free_after_timeout)};
  all.insert(correct.begin(), correct.end());
  if (count > 1) {
    all.at(words[1])();
  } else {
    for (const auto &each : correct) puts(each.first.c_str());
  }
}
