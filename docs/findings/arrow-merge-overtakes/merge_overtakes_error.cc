// MergedGenerator completes an end while an earlier future, which carries the error, is pending.
#include <arrow/util/async_generator.h>

#include <chrono>
#include <cstdio>
#include <optional>
#include <thread>

using Value = std::optional<int>;
using Stream = arrow::AsyncGenerator<Value>;

int main() {
  auto pending = arrow::Future<Value>::Make();
  Stream inner = [pending] { return pending; };
  Stream merged = arrow::MakeMergedGenerator(arrow::MakeVectorGenerator<Stream>({inner}), 1);
  auto first = merged();

  // The factory runs with the future's mutex held, which stalls the thread that completes it.
  std::thread source;
  bool overtaken = false;
  first.TryAddCallback([&] {
    source = std::thread([&] { pending.MarkFinished(arrow::Status::IOError("cannot read")); });
    for (int tries = 0; tries < 5000 && !overtaken; tries++) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      overtaken = merged().is_finished() && !first.is_finished();
    }
    return [](const arrow::Result<Value> &) {};
  });
  source.join();

  if (!overtaken) {
    std::puts("nothing overtook the first pull");
    return 0;
  }
  std::printf("FAULT: a later pull ended while the first was pending, which then got \"%s\"\n",
              first.status().ToString().c_str());
  return 1;
}
