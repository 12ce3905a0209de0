#ifndef RIFFLE_SUITE_CHUNK_ADAPTERS_DOWNLOADER_H
#define RIFFLE_SUITE_CHUNK_ADAPTERS_DOWNLOADER_H

#include <riffle/check_download.h>

// Our own downloader, as a subject.
extern const rf_download_subject rf_downloader_subject;

#endif
