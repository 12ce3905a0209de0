// A library that acts as it is loaded, before riffle takes over, as allocators and thread pools do.
#ifndef RIFFLE_TESTS_PROGRAM_LOADED_H
#define RIFFLE_TESTS_PROGRAM_LOADED_H

// Takes and releases a lock that its fork handlers guard.
int lock_the_library(void);
int count_cores_at_load(void);

#endif
