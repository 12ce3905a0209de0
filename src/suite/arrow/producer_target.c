// The target for Arrow's own producer behind the C async stream interface.
#include "suite/arrow/subjects.h"
#include "worker/harness/harness.h"

void rf_test(void) {
  rf_arrow_producer producer = rf_arrow_async_producer();
  rf_describe_subject(rf_arrow_description());
  rf_check_arrow_producer(&producer);
}
