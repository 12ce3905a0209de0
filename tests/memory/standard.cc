// The standard library's atomics and threads. The argument names a mistake, or is "none".
#include <atomic>
#include <cassert>
#include <string>
#include <thread>
#include <utility>

namespace {

struct Pair {
  int first, second;
};

void publish(std::memory_order order) {
  Pair message{};
  std::atomic<Pair *> posted{nullptr};
  std::thread reader([&] {
    Pair *seen = nullptr;
    while ((seen = posted.load(std::memory_order_acquire)) == nullptr) std::this_thread::yield();
    const Pair copy = *seen;
    assert(copy.first == 1 && copy.second == 2);
  });
  message = Pair{1, 2};
  posted.store(&message, order);
  reader.join();
}

void buffer_stores(std::memory_order order) {
  std::atomic<bool> flags[2] = {{false}, {false}};
  bool saw[2] = {false, false};
  auto side = [&](int self) {
    flags[self].store(true, order);
    saw[self] = flags[1 - self].load();
  };
  std::thread one(side, 0);
  std::thread other(side, 1);
  one.join();
  other.join();
  assert(saw[0] || saw[1]);
}

template <class Value>
void exchange(bool retries, Value before, Value after) {
  std::atomic<Value> place{before};
  std::thread([&] {
    bool done = false;
    do {
      done = place.compare_exchange_weak(before, after);
    } while (retries && !done);
    assert(done);
  }).join();
}

}  // namespace

int main(int argc, char **argv) {
  const std::string mistake = argv[argc - 1];
  publish(mistake == "publish" ? std::memory_order_relaxed : std::memory_order_release);
  buffer_stores(mistake == "buffer" ? std::memory_order_release : std::memory_order_seq_cst);
  exchange(mistake != "integer", 0, 1);
  exchange<char **>(mistake != "pointer", nullptr, argv);
  exchange(mistake != "struct", Pair{0, 0}, Pair{1, 2});
  int word = 0;
  auto expected = std::pair<int, int>(0, 0);
  return __atomic_compare_exchange_n(&word, &expected.first, std::pair<int, int>(1, 2).first, false,
                                     __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
             ? 0
             : 1;
}
