// ReadaheadGenerator passes an end straight on. So the end comes while its own requests are
// outstanding, and ahead of an earlier error that it is still holding back.
#include <arrow/util/async_generator.h>

#include <cstdio>
#include <deque>
#include <optional>

using Value = std::optional<int>;
using Requests = std::deque<arrow::Future<Value>>;

static arrow::AsyncGenerator<Value> ReadAhead(Requests &requests) {
  auto source = [&requests] { return requests.emplace_back(arrow::Future<Value>::Make()); };
  return arrow::MakeReadaheadGenerator<Value>(source, 1);
}

static bool EndsWithARequestOutstanding() {
  Requests requests;
  auto first = ReadAhead(requests)();
  requests[0].MarkFinished(Value());
  bool is_early = first.is_finished() && !requests[1].is_finished();
  requests[1].MarkFinished(Value());
  return is_early;
}

static bool EndOvertakesTheError() {
  Requests requests;
  auto ahead = ReadAhead(requests);
  auto first = ahead();
  auto second = ahead();
  requests[0].MarkFinished(arrow::Status::IOError("cannot read"));
  requests[1].MarkFinished(Value());
  bool overtaken = second.is_finished() && !first.is_finished();
  requests[2].MarkFinished(Value());
  return overtaken && !first.status().ok();
}

int main() {
  bool is_early = EndsWithARequestOutstanding();
  bool overtaken = EndOvertakesTheError();
  if (is_early) std::puts("FAULT: the end came while a request to the source was outstanding");
  if (overtaken) std::puts("FAULT: the second pull ended while the first, the error, was pending");
  if (!is_early && !overtaken) std::puts("the end waited");
  return is_early || overtaken ? 1 : 0;
}
