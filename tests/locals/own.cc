// A thread-local object with a destructor, in the target itself. With FAULT set, the worker forgets
// to add its count on one schedule, which a shared variable would hide.
#include <cstdlib>
#include <mutex>
#include <thread>

#include "riffle/test.h"

namespace {

std::mutex mutex;
int total, phase, destroyed;

struct tally {
  int pending = 0;
  ~tally() {
    const std::lock_guard<std::mutex> held(mutex);
    destroyed++;
  }
};
thread_local tally own;

int advance(int by) {
  const std::lock_guard<std::mutex> held(mutex);
  return phase += by;
}

void flush() {
  const std::lock_guard<std::mutex> held(mutex);
  total += own.pending;
  own.pending = 0;
}

void work() {
  own.pending++;
  if (std::getenv("FAULT") != nullptr && advance(0) == 3 && advance(0) == 4) return;
  flush();
}

}  // namespace

void rf_test() {
  total = phase = destroyed = 0;
  std::thread worker(work);
  for (int i = 0; i < 6; i++) advance(1);
  worker.join();
  flush();
  if (total != 1) rf_fail("count-lost", "The total is %d.", total);
  rf_assert(destroyed == 1);
}
