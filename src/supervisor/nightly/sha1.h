// SHA-1, by which libFuzzer names the inputs that it writes.
#ifndef RIFFLE_SUPERVISOR_NIGHTLY_SHA1_H
#define RIFFLE_SUPERVISOR_NIGHTLY_SHA1_H

#include <stddef.h>

enum { RF_SHA1_DIGITS = 40 };

void rf_sha1(const void *bytes, size_t size, char digits[RF_SHA1_DIGITS + 1]);

#endif
