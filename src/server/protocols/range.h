// HTTP's Range header, as S3 reads it.
#ifndef RIFFLE_SERVER_PROTOCOLS_RANGE_H
#define RIFFLE_SERVER_PROTOCOLS_RANGE_H

#include <stdint.h>

typedef struct {
  int status;         // 206; 416 if it starts past the end; or 200 if the header is passed over
  uint64_t from, to;  // up to but not including `to`, and within the object
} rf_range;

// Anything but one well-formed range of bytes asks for the whole object.
rf_range rf_range_read(const char *header, uint64_t size_bytes);

#endif
