// MappingGenerator completes an end while an earlier future, which carries the error, is pending.
#include <arrow/util/async_generator.h>

#include <cstdio>
#include <optional>

using Value = std::optional<int>;

int main() {
  auto mapping = arrow::Future<Value>::Make();
  auto mapped = arrow::MakeMappedGenerator(arrow::MakeVectorGenerator<Value>({1}),
                                           [mapping](const Value &) { return mapping; });
  auto first = mapped();
  auto second = mapped();
  bool overtaken = second.is_finished() && !first.is_finished();
  mapping.MarkFinished(arrow::Status::IOError("cannot decode"));

  if (!overtaken) {
    std::puts("nothing overtook the first pull");
    return 0;
  }
  std::printf("FAULT: the second pull ended while the first was pending, which then got \"%s\"\n",
              first.status().ToString().c_str());
  return 1;
}
