// Apache Arrow's merge, on the load in merge_load.h.
#include <arrow/util/async_generator.h>
#include <arrow/util/thread_pool.h>

#include <optional>

#include "bench/programs/merge_load.h"

namespace {

using Value = std::optional<int>;
using Stream = arrow::AsyncGenerator<Value>;
using arrow::internal::ThreadPool;

// The merge copies a generator, so its state must be shared.
Stream NewSource(ThreadPool *pool) {
  return [pool, left = std::make_shared<int>(VALUES_PER_SOURCE)] {
    Value value = (*left)-- > 0 ? Value(1) : Value();
    if (!pool) return arrow::Future<Value>::MakeFinished(value);
    auto future = arrow::Future<Value>::Make();
    if (!pool->Spawn([future, value]() mutable { future.MarkFinished(value); }).ok()) abort();
    return future;
  };
}

size_t Merge(bool on_pool, size_t sources) {
  auto pool = ThreadPool::Make(POOL_THREADS).ValueOrDie();
  pool->Submit([] {})->Wait();  // It starts its threads only when there is work.
  arrow::AsyncGenerator<Stream> outer = [&] {
    if (sources == 0) return arrow::AsyncGeneratorEnd<Stream>();
    sources--;
    return arrow::Future<Stream>::MakeFinished(NewSource(on_pool ? pool.get() : nullptr));
  };
  Stream merged = arrow::MakeMergedGenerator(outer, MERGE_LIMIT);
  size_t values = 0;
  while (merged().result().ValueOrDie()) values++;
  return values;
}

}  // namespace

int main(int count, char **words) {
  return time_merge(count, words, Merge);
}
