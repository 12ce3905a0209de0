#include <riffle/test.h>

#include "suite/chunk/adapters/downloader.h"
#include "suite/chunk/adapters/lock_count.h"

void rf_test(void) {
  rf_lock_count_begin();
  rf_check_download(&rf_downloader_subject);
  rf_lock_count_end();
}
