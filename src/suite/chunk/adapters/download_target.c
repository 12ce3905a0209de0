#include <riffle/test.h>

#include "subject/chunk/downloader.h"
#include "subject/chunk/lock_count.h"

void rf_test(void) {
  rf_lock_count_begin();
  rf_check_download(&rf_downloader_subject);
  rf_lock_count_end();
}
