// A library that is built with no debug information.
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace checks {
struct LogMessage {
  LogMessage() = default;
  LogMessage(const LogMessage &) = delete;
  LogMessage &operator=(const LogMessage &) = delete;
  [[gnu::noinline]] ~LogMessage() {
    std::abort();
  }
};
}  // namespace checks

namespace {
std::mutex mutex;
std::condition_variable never;

[[gnu::always_inline]] inline void WaitForEver() {
  std::unique_lock<std::mutex> lock(mutex);
  for (;;) never.wait(lock);
}
}  // namespace

extern "C" void hangs() {
  std::thread([] { WaitForEver(); }).detach();
  WaitForEver();
}

extern "C" void fails_a_check() {
  std::thread([] {}).join();
  const checks::LogMessage message;
}
