// Joins the prefetcher to riffle, which plays both its source and its consumer.
#include <riffle/subject.h>

#include "prefetch.h"

static int read_source(void *source) {
  rf_item item = rf_source_read(source);
  if (item.kind == RF_ITEM_END) return 0;
  return item.kind == RF_ITEM_VALUE ? item.id : -item.id;
}

static void *open_stream(rf_setup *setup) {
  return prefetch_start(read_source, setup->source, setup->limit);
}

static void request(void *stream, rf_answer *answer, void *argument) {
  int result = prefetch_next(stream);
  rf_item item = {.kind = RF_ITEM_END};
  if (result > 0) item = (rf_item){.kind = RF_ITEM_VALUE, .id = result};
  if (result < 0) item = (rf_item){.kind = RF_ITEM_ERROR, .id = -result};
  answer(argument, item);
}

static void destroy(void *stream) {
  prefetch_free(stream);
}

void rf_test(void) {
  static const rf_subject subject = {
      .size = sizeof subject,
      .name = "prefetch",
      .max_limit = 4,
      .open = open_stream,
      .request = request,
      .destroy = destroy,
  };
  rf_check_stream(&subject);
}
