#include <riffle/test.h>

#include "subject/chunk/downloader.h"

void rf_test(void) {
  rf_check_download(&rf_downloader_subject);
}
