// MergedGenerator loses an error to a concurrent pull: the stream ends as if nothing had failed.
// The window has no user code in it, so this races two threads until one round hits it.
#include <arrow/util/async_generator.h>

#include <atomic>
#include <cstdio>
#include <optional>
#include <thread>

using Value = std::optional<int>;
using Stream = arrow::AsyncGenerator<Value>;

int main() {
  arrow::Future<Value> second;
  std::atomic<int> started{0};
  std::atomic<int> failed{0};
  std::jthread source([&](const std::stop_token &stop) {
    while (!stop.stop_requested()) {
      if (started == failed) continue;
      second.MarkFinished(arrow::Status::IOError("cannot read"));
      failed++;
    }
  });

  for (int round = 1; round <= 2000000; round++) {
    second = arrow::Future<Value>::Make();
    Stream inner = [&, pulls = 0]() mutable {
      return pulls++ == 0 ? arrow::Future<Value>::MakeFinished(1) : second;
    };
    // Shared, because the merge copies a generator.
    Stream shared = [&inner] { return inner(); };
    Stream merged = arrow::MakeMergedGenerator(arrow::MakeVectorGenerator<Stream>({shared}), 1);
    merged().Wait();  // The one value. Now nobody is waiting.

    started++;
    for (std::atomic<int> spin{0}; spin < round % 256;) spin++;
    bool saw_error = !merged().result().ok();
    while (failed != started) continue;
    if (saw_error) continue;
    std::printf("FAULT: in round %d the source failed, but the next pull got the end\n", round);
    return 1;
  }
  std::puts("no error was lost");
}
