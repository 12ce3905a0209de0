// One translation unit, because Arrow's templates are slow to compile.
#include "suite/arrow/subjects.h"

#include <arrow/c/bridge.h>
#include <arrow/config.h>
#include <arrow/record_batch.h>
#include <arrow/util/async_generator.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "arrow_header.h"

namespace {

struct Value {
  int id = 0;
  bool operator==(const Value &other) const {
    return id == other.id;
  }
};

}  // namespace

template <>
struct arrow::IterationTraits<Value> {
  static Value End() {
    return {};
  }
  static bool IsEnd(const Value &value) {
    return value.id == 0;
  }
};

namespace {

using arrow::Future;
using arrow::Result;
using Stream = arrow::AsyncGenerator<Value>;
using Streams = arrow::AsyncGenerator<Stream>;

// ---- riffle's sources as Arrow generators

template <typename T>
arrow::AsyncGenerator<T> Read(rf_source *source);

template <typename T>
Result<T> ResultOf(rf_item item) {
  if (item.kind == RF_ITEM_ERROR) return arrow::Status::IOError(std::to_string(item.id));
  if (item.kind == RF_ITEM_END) return arrow::IterationEnd<T>();
  if constexpr (std::is_same_v<T, Stream>) {
    return Read<Value>(item.source);
  } else {
    return Value{item.id};
  }
}

template <typename T>
void Complete(void *argument, rf_item item) {
  std::unique_ptr<Future<T>> future(static_cast<Future<T> *>(argument));
  future->MarkFinished(ResultOf<T>(item));
}

template <typename T>
arrow::AsyncGenerator<T> Read(rf_source *source) {
  return [source] {
    auto future = Future<T>::Make();
    rf_source_pull(source, Complete<T>, new Future<T>(future));
    return future;
  };
}

Future<Value> MapValue(const Value &value) {
  auto future = Future<Value>::Make();
  rf_item_map(value.id, Complete<Value>, new Future<Value>(future));
  return future;
}

// ---- An Arrow generator as a subject

// An error of Arrow's own has no number for a message, and so becomes the uninjected error 0.
rf_item ErrorItem(const arrow::Status &status) {
  return {RF_ITEM_ERROR, static_cast<int>(std::strtol(status.message().c_str(), nullptr, 10)),
          nullptr};
}

rf_item ItemOf(const Result<Value> &result) {
  if (!result.ok()) return ErrorItem(result.status());
  return {result->id == 0 ? RF_ITEM_END : RF_ITEM_VALUE, result->id, nullptr};
}

Future<Value> &AsFuture(void *future) {
  return *static_cast<Future<Value> *>(future);
}

bool Peek(void *future, rf_item *item) {
  if (!AsFuture(future).is_finished()) return false;
  *item = ItemOf(AsFuture(future).result());
  return true;
}

void Listen(void *future, rf_answer *answer, void *argument) {
  AsFuture(future).AddCallback(
      [answer, argument](const Result<Value> &result) { answer(argument, ItemOf(result)); });
}

rf_subject Describe(const char *name, uint32_t max_limit, uint32_t traits,
                    void *(*open)(rf_setup *)) {
  rf_subject subject{};
  subject.size = sizeof subject;
  subject.name = name;
  subject.traits = traits;
  subject.max_limit = max_limit;
  subject.open = open;
  return subject;
}

// No generator may be entered twice at once, and none can be closed.
template <Stream (*make)(rf_setup *)>
rf_subject DescribeGenerator(const char *name, uint32_t max_limit, uint32_t traits) {
  rf_subject subject = Describe(name, max_limit, traits | RF_TRAIT_PULLS_FROM_CALLBACKS,
                                [](rf_setup *setup) -> void * { return new Stream(make(setup)); });
  subject.pull = [](void *stream) -> void * {
    return new Future<Value>((*static_cast<Stream *>(stream))());
  };
  subject.listen = Listen;
  subject.peek = Peek;
  subject.release = [](void *future) { delete &AsFuture(future); };
  subject.destroy = [](void *stream) { delete static_cast<Stream *>(stream); };
  return subject;
}

int Limit(const rf_setup *setup) {
  return static_cast<int>(setup->limit);
}

Stream Merge(rf_setup *setup) {
  return arrow::MakeMergedGenerator(Read<Stream>(setup->source), Limit(setup));
}

Stream Concat(rf_setup *setup) {
  return arrow::MakeConcatenatedGenerator(Read<Stream>(setup->source));
}

// Its smallest limit is 2.
Stream SequencedMerge(rf_setup *setup) {
  setup->max_open = setup->max_buffered = setup->limit + 1;
  return arrow::MakeSequencedMergedGenerator(Read<Stream>(setup->source), Limit(setup) + 1)
      .ValueOrDie();
}

Stream Map(rf_setup *setup) {
  setup->max_buffered = 0;
  return arrow::MakeMappedGenerator(Read<Value>(setup->source), MapValue);
}

Stream Readahead(rf_setup *setup) {
  return arrow::MakeReadaheadGenerator(Read<Value>(setup->source), Limit(setup));
}

Stream SerialReadahead(rf_setup *setup) {
  return arrow::MakeSerialReadaheadGenerator(Read<Value>(setup->source), Limit(setup));
}

// ---- A dataset scan, as in ToTable. The first request waits for the table; then it is read out.

constexpr int kScanWidth = 4;
constexpr int kScanReadahead = 4;

struct Scan {
  Stream batches;
  std::optional<Result<std::vector<Value>>> table;
  size_t next_row = 0;
};

void *OpenScan(rf_setup *setup) {
  setup->max_open = kScanWidth;
  setup->max_buffered = RF_UNBOUNDED;
  auto read_ahead = [depth = Limit(setup)](const Stream &fragment) {
    return arrow::MakeReadaheadGenerator(fragment, depth);
  };
  Streams fragments = arrow::MakeMappedGenerator(Read<Stream>(setup->source), read_ahead);
  Stream merged = arrow::MakeMergedGenerator(std::move(fragments), kScanWidth);
  Stream ahead = arrow::MakeReadaheadGenerator(std::move(merged), kScanReadahead);
  return new Scan{arrow::MakeMappedGenerator(std::move(ahead), MapValue), std::nullopt};
}

rf_item NextRow(Scan &scan) {
  if (!scan.table) scan.table = arrow::CollectAsyncGenerator(scan.batches).result();
  const auto &table = *scan.table;
  size_t row = scan.next_row++;
  if (!table.ok() && row == 0) return ErrorItem(table.status());
  return ItemOf(table.ok() && row < table->size() ? (*table)[row] : Value{});
}

// ---- The producer for the C async stream interface

using Batch = std::shared_ptr<arrow::RecordBatch>;

void CompleteBatch(void *argument, rf_item item) {
  std::unique_ptr<Future<Batch>> future(static_cast<Future<Batch> *>(argument));
  Result<Batch> result = Batch();
  if (item.kind == RF_ITEM_ERROR) result = arrow::Status::IOError("#", item.id);
  if (item.kind == RF_ITEM_VALUE) {
    result = arrow::RecordBatch::Make(arrow::schema(arrow::FieldVector{}), item.id,
                                      arrow::ArrayVector{});
  }
  future->MarkFinished(std::move(result));
}

void *StartProducer(rf_source *source, ArrowAsyncDeviceStreamHandler *handler) {
  auto batches = [source] {
    auto future = Future<Batch>::Make();
    rf_source_pull(source, CompleteBatch, new Future<Batch>(future));
    return future;
  };
  arrow::ExportAsyncRecordBatchReader(arrow::schema(arrow::FieldVector{}), batches,
                                      arrow::DeviceAllocationType::kCPU, handler)
      .Wait();
  return nullptr;
}

constexpr uint32_t kMerges = RF_TRAIT_FLATTENS | RF_TRAIT_PULLS_IN_FLIGHT;

}  // namespace

const char *rf_arrow_description(void) {
  static char text[1024];
  if (text[0] == '\0') {
    (void)std::snprintf(text, sizeof text, "Arrow %s, %s, sha256 %s",
                        arrow::GetBuildInfo().version_string.c_str(), RF_ARROW_HEADER_PATH,
                        RF_ARROW_HEADER_HASH);
  }
  return text;
}

rf_subject rf_arrow_merge_subject(void) {
  return DescribeGenerator<Merge>("arrow-merge", 4,
                                  kMerges | RF_TRAIT_FILLS_SLOTS | RF_TRAIT_READS_AHEAD);
}

rf_subject rf_arrow_concat_subject(void) {
  return DescribeGenerator<Concat>("arrow-concat", 1,
                                   kMerges | RF_TRAIT_FILLS_SLOTS | RF_TRAIT_KEEPS_SOURCE_ORDER);
}

rf_subject rf_arrow_sequenced_merge_subject(void) {
  return DescribeGenerator<SequencedMerge>(
      "arrow-sequenced-merge", 3,
      kMerges | RF_TRAIT_KEEPS_SOURCE_ORDER | RF_TRAIT_FAILS_WITH_REQUESTS);
}

// Each mapped future goes to its own pull, and the header does not promise a single error.
rf_subject rf_arrow_map_subject(void) {
  return DescribeGenerator<Map>("arrow-map", 1,
                                RF_TRAIT_MAPS | RF_TRAIT_PULLS_IN_FLIGHT |
                                    RF_TRAIT_FAILS_WITH_REQUESTS | RF_TRAIT_CONTINUES_AFTER_ERROR);
}

rf_subject rf_arrow_readahead_subject(void) {
  return DescribeGenerator<Readahead>(
      "arrow-readahead", 4,
      RF_TRAIT_READS_AHEAD | RF_TRAIT_PULLS_IN_FLIGHT | RF_TRAIT_CONTINUES_AFTER_ERROR);
}

rf_subject rf_arrow_serial_readahead_subject(void) {
  return DescribeGenerator<SerialReadahead>("arrow-serial-readahead", 4, 0);
}

// The requests that are left at its end are those of the generators inside, not the collector's.
rf_subject rf_arrow_scan_subject(void) {
  rf_subject subject = Describe("arrow-scan", 3,
                                RF_TRAIT_FLATTENS | RF_TRAIT_READS_INNER_AHEAD | RF_TRAIT_MAPS |
                                    RF_TRAIT_FAILS_WITH_REQUESTS | RF_TRAIT_ENDS_WITH_REQUESTS,
                                OpenScan);
  subject.request = [](void *scan, rf_answer *answer, void *argument) {
    answer(argument, NextRow(*static_cast<Scan *>(scan)));
  };
  subject.destroy = [](void *scan) { delete static_cast<Scan *>(scan); };
  return subject;
}

// It takes a batch before it looks whether one is wanted.
rf_arrow_producer rf_arrow_async_producer(void) {
  rf_arrow_producer producer{};
  producer.size = sizeof producer;
  producer.name = "arrow-async-producer";
  producer.traits = RF_TRAIT_FAILS_IN_ORDER;
  producer.max_buffered = 1;
  producer.start = StartProducer;
  return producer;
}
