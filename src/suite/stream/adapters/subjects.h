// Our stream library as subjects.
#ifndef RIFFLE_SUITE_STREAM_ADAPTERS_SUBJECTS_H
#define RIFFLE_SUITE_STREAM_ADAPTERS_SUBJECTS_H

#include <riffle/subject.h>

// operators.c
rf_subject rf_merge_subject(void);
rf_subject rf_concat_subject(void);
rf_subject rf_sequenced_merge_subject(void);
rf_subject rf_map_subject(void);
rf_subject rf_readahead_subject(void);
rf_subject rf_transfer_subject(void);
rf_subject rf_plain_cancel_subject(void);
rf_subject rf_cancel_subject(void);  // Draws how its signal comes, so once a run.

// tables.c
rf_subject rf_collect_subject(void);
rf_subject rf_scan_subject(void);

#endif
