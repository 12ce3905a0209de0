// What the built-in scenarios and checkers use beyond <riffle/test.h>. Every call works both under
// the scheduler and on free-running threads, from any thread of the run.
#ifndef RIFFLE_WORKER_HARNESS_HARNESS_H
#define RIFFLE_WORKER_HARNESS_HARNESS_H

#include <pthread.h>
#include <riffle/test.h>
#include <stddef.h>

#include "protocol/log.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "worker/sched/observe.h"

// An event in the life of one future, chunk or source, such as ("chunk", 7, "chunk %d released").
void rf_event_about(const char *kind, uint32_t index, const char *format, ...) RF_PRINTF(3, 4);

// Counts the runs in which a variation or fault really took place. Call it in every run where the
// target can reach it, even with false, so that a zero shows. `name` is a string literal.
void rf_reach(const char *name, bool reached);

// Like rf_draw, but 0 only once in 16, for a count whose 0 leaves little to test. `max` is
// under 32.
uint32_t rf_draw_some(uint32_t max, const char *name, ...) RF_PRINTF(2, 3);

// A number of threads from 1 to `max`, under the name "threads". `--threads` overrides it, up to
// RF_MAX_DRAWN_THREADS, and a case then keeps that number.
uint32_t rf_draw_threads(uint32_t max);

// For a parser's target: the whole input as plain bytes, in a block of exactly that size.
const uint8_t *rf_input(size_t *size);

// True on free-running threads, where time is real and configured delays must be short. Draw the
// same names either way, so that a stress failure can be searched for under the scheduler.
bool rf_is_stress(void);

// Starts a named thread of the scenario. It never fails to start. Join it as usual.
pthread_t rf_spawn(void *(*main)(void *), void *argument, const char *name, ...) RF_PRINTF(3, 4);

// Names the calling thread in timelines and debuggers. pthread_setname_np does the same.
void rf_name_thread(const char *name, ...) RF_PRINTF(1, 2);

// Says that the locks and conditions in this memory are the scenario's own, for this run, so that a
// search which looks for the subject's busiest lock passes over them. Call it from the first
// thread.
void rf_mark_scaffolding(const void *start, size_t size);

// One scheduling point that orders nothing. On free-running threads it is a chance for jitter.
void rf_point(void);

// Waits until no other thread can run without time passing, and returns true. On free-running
// threads that cannot be known: it pauses briefly and returns false.
bool rf_wait_quiet(void);

// How often the virtual clock has jumped in this run because no thread could run. 0 under stress.
uint32_t rf_idle_jumps(void);

// How many threads of the run have not ended, the caller among them. 0 under stress.
uint32_t rf_live_threads(void);

// Makes the nth malloc, calloc or realloc from now fail, once, counting from 1 and over all threads
// outside observer sections; 0 disarms. Only calls from code linked into the target count.
void rf_fail_allocation(uint32_t nth);
// The same for pthread_create, which returns EAGAIN.
void rf_fail_thread_creation(uint32_t nth);
// Whether each has struck in this run.
bool rf_allocation_failed(void);
bool rf_thread_creation_failed(void);

// Under the scheduler, `explain` runs inside an observer section just before a deadlock or livelock
// is declared. If it calls rf_fail, such as for `future-abandoned`, that finding stands instead.
void rf_on_stuck(void (*explain)(void *), void *argument);

// For a scenario that is bounded, and makes an event of all progress. In this run it is a livelock
// if threads only wait for 50,000 fair steps, or if events go on for 200 times as many.
void rf_expect_bounded_run(void);

// One line about the subject's version, printed with every search and kept in every case.
void rf_describe_subject(const char *text);

// Ends the worker with "riffle could not judge" (exit 3), for a fault that is not the subject's.
__attribute__((noreturn)) void rf_give_up(const char *format, ...) RF_PRINTF(1, 2);

#ifdef __cplusplus
}
#endif

#endif
