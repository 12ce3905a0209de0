// Telling an abort that the subject chose from one that glibc forced on it.
#ifndef RIFFLE_PROTOCOL_CORRUPTION_H
#define RIFFLE_PROTOCOL_CORRUPTION_H

#include <stdbool.h>

// glibc aborts when it finds its heap or a stack overwritten, and says so in the last line.
bool rf_tells_of_corruption(const char *output);

#endif
