// Correct C++ that leans on what fibers share or skip: static guards, call_once and exceptions.
#include <riffle/test.h>

#include <mutex>
#include <stdexcept>
#include <thread>

namespace {

std::mutex lock;

int SlowToMake() {
  const std::lock_guard<std::mutex> held(lock);
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return 42;
}

void CallOnceAfterAThrow() {
  std::once_flag flag;
  try {
    std::call_once(flag, [] { throw std::runtime_error("first"); });
  } catch (const std::runtime_error &) {
    {
      const std::lock_guard<std::mutex> held(lock);
    }
    rf_assert(std::current_exception() != nullptr);
  }
  rf_assert(std::current_exception() == nullptr);
}

void CallOnceFromTwoThreads() {
  std::once_flag flag;
  int calls = 0;
  auto call = [&] { std::call_once(flag, [&] { calls += SlowToMake() / 42; }); };
  std::thread other(call);
  call();
  rf_assert(calls == 1);
  other.join();
}

}  // namespace

extern "C" void use_guarded_statics() {
  static const int answer = SlowToMake();
  rf_assert(answer == 42);
  CallOnceAfterAThrow();
  CallOnceFromTwoThreads();
}
