// What the programs that litmus.py writes share with the code that runs them.
#ifndef RIFFLE_TESTS_MEMORY_LITMUS_H
#define RIFFLE_TESTS_MEMORY_LITMUS_H

#include <pthread.h>
#include <stdatomic.h>

enum { LITMUS_THREADS = 4 };

// Each thread is given a long, for a 1 and then a byte for each of its results.
typedef void *(*litmus_program[LITMUS_THREADS])(void *results);

extern const litmus_program litmus_programs[];
extern const unsigned litmus_count;
extern atomic_int x, y, z;
extern pthread_mutex_t m;

// These have no hooks. The first two are each one plain instruction.
int foreign_load(atomic_int *place, int unused);
void foreign_store(atomic_int *place, int value);
int foreign_swap(atomic_int *place, int value);
void foreign_fence(atomic_int *unused, int also_unused);

#endif
