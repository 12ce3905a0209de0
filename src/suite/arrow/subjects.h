// Apache Arrow's generators and async producer as subjects, through the installed headers alone.
#ifndef RIFFLE_SUITE_ARROW_SUBJECTS_H
#define RIFFLE_SUITE_ARROW_SUBJECTS_H

#include <riffle/check_arrow.h>
#include <riffle/subject.h>

#ifdef __cplusplus
extern "C" {
#endif

// The version of the library, and the path and hash of the header that was compiled.
const char *rf_arrow_description(void);

rf_subject rf_arrow_merge_subject(void);
rf_subject rf_arrow_concat_subject(void);
rf_subject rf_arrow_sequenced_merge_subject(void);
rf_subject rf_arrow_map_subject(void);
rf_subject rf_arrow_readahead_subject(void);
rf_subject rf_arrow_serial_readahead_subject(void);
rf_subject rf_arrow_scan_subject(void);
rf_arrow_producer rf_arrow_async_producer(void);

#ifdef __cplusplus
}
#endif

#endif
