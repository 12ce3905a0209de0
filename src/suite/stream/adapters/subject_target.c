// The target for one of our subjects, which the build names in RF_SUBJECT.
#include "suite/stream/adapters/subjects.h"

void rf_test(void) {
  rf_subject subject = RF_SUBJECT();
  rf_check_stream(&subject);
}
