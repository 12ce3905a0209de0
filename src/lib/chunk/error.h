#ifndef RIFFLE_LIB_CHUNK_ERROR_H
#define RIFFLE_LIB_CHUNK_ERROR_H

#include <riffle/transport.h>

// Keep links, header values and tokens out of the message.
__attribute__((format(printf, 3, 4))) void rf_download_error_set(rf_download_error *error,
                                                                 rf_cause cause, const char *format,
                                                                 ...);

#endif
