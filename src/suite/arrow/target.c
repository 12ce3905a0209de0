// The target for one of Arrow's generators, which the build names in RF_SUBJECT.
#include "suite/arrow/subjects.h"
#include "worker/harness/harness.h"

void rf_test(void) {
  rf_subject subject = RF_SUBJECT();
  rf_describe_subject(rf_arrow_description());
  rf_check_stream(&subject);
}
