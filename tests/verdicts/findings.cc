// Two bugs that break one rule in two places. The first is the easier to hit.
#include <cassert>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>

namespace {

std::mutex lock, first, second;
int phase;

int peek() {
  const std::lock_guard held(lock);
  return phase;
}

// Which two phases another thread saw in a row.
int glimpse() {
  int seen = 0;
  std::thread watcher([&] {
    const int before = peek();
    seen = 10 * before + peek();
  });
  for (int i = 0; i < 3; i++) {
    const std::lock_guard held(lock);
    phase++;
  }
  watcher.join();
  return seen;
}

void assertions() {
  const int seen = glimpse();
  assert(seen != 11);
  assert(seen != 12);
}

void aborts() {
  const int seen = glimpse();
  if (seen == 11) abort();
  if (seen == 12) abort();
}

void exits() {
  const int seen = glimpse();
  if (seen == 11) exit(1);
  if (seen == 12) exit(1);
}

void faults() {
  int *volatile nothing = nullptr;
  const int seen = glimpse();
  if (seen == 11) *nothing = 1;
  if (seen == 12) *nothing = 2;
}

void deadlocks() {
  const int seen = glimpse();
  const std::scoped_lock held(first, second);
  if (seen == 11) first.lock();
  if (seen == 12) second.lock();
}

}  // namespace

int main(int, char **words) {
  const std::string kind = words[1];
  if (kind == "assertions") assertions();
  if (kind == "aborts") aborts();
  if (kind == "exits") exits();
  if (kind == "faults") faults();
  if (kind == "deadlocks") deadlocks();
}
