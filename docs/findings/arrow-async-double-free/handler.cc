// A legal handler for ExportAsyncRecordBatchReader, which is given one batch. It requests another
// in each on_next_task, as a consumer with a fixed window does. Build it with -fsanitize=address.
//
//   handler refuse    extracts the task, and then returns an error
//   handler cancel    cancels in on_schema
//   handler read      reads to the end
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/util/future.h>

#include <cerrno>
#include <cstdio>
#include <string_view>
#include <utility>

using Handler = ArrowAsyncDeviceStreamHandler;
using Batch = std::shared_ptr<arrow::RecordBatch>;

static std::string_view mode;

static int OnSchema(Handler *self, ArrowSchema *schema) {
  schema->release(schema);
  self->producer->request(self->producer, 1);
  if (mode == "cancel") self->producer->cancel(self->producer);
  return 0;
}

static int OnNextTask(Handler *self, ArrowAsyncTask *task, const char *) {
  ArrowDeviceArray rows;
  if (task != nullptr && task->extract_data(task, &rows) == 0) rows.array.release(&rows.array);
  if (mode == "refuse") return EIO;
  self->producer->request(self->producer, 1);
  return 0;
}

static void OnError(Handler *, int, const char *message, const char *) {
  std::printf("FAULT: nothing failed, yet on_error was called with \"%s\"\n", message);
}

int main(int count, char **words) {
  mode = count > 1 ? words[1] : "read";
  auto schema = arrow::schema(arrow::FieldVector{});
  auto batches = [next = arrow::RecordBatch::Make(schema, 1, arrow::ArrayVector{})]() mutable {
    return arrow::Future<Batch>::MakeFinished(std::exchange(next, nullptr));
  };
  Handler handler{OnSchema, OnNextTask, OnError, [](Handler *) {}, nullptr, nullptr};
  arrow::ExportAsyncRecordBatchReader(schema, batches, arrow::DeviceAllocationType::kCPU, &handler)
      .Wait();
}
