// Write a test of your own: one function that draws named values, starts threads and asserts.
//
// Names and events take a small printf: %d, %u, %zu, %s and %%, with no widths. Never put an
// address or a real time in one: they must be the same in every process.
#ifndef RIFFLE_TEST_H
#define RIFFLE_TEST_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RF_PRINTF(at, first) __attribute__((format(printf, at, first)))

// You define this. riffle calls it once a run, many times in one process, so it must set up and
// free all of its state. The run ends when every thread that it started has ended.
void rf_test(void);

// A value from 0 to `max`, where 0 is the simplest. Draw everything before starting a thread.
// A name is unique in its run and has up to 47 characters of a-z, 0-9, '.', '-' and '_'.
uint32_t rf_draw(uint32_t max, const char *name, ...) RF_PRINTF(2, 3);

// A variation or a fault: 0, except once in `one_in` draws, when it is from 1 to `max`. A search
// lowers and raises those odds from run to run, by `name` format, so that rare mixes are common.
uint32_t rf_draw_rare(uint32_t one_in, uint32_t max, const char *name, ...) RF_PRINTF(3, 4);

// Notes something that happened, for the timeline and the event hash. It counts as progress.
// It is no scheduling point and orders nothing.
void rf_event(const char *format, ...) RF_PRINTF(1, 2);

// Reports that `rule` is broken, with a full printf message, and returns: the run carries on.
// "rule/form" names a graver form of a rule, which is reported in place of the plain one.
// After a delay of over --max-delay, a rule of your own or an assertion is the test giving up.
void rf_fail(const char *rule, const char *format, ...) RF_PRINTF(2, 3);

#define rf_assert(condition) \
  ((condition) ? (void)0     \
               : rf_fail("assertion", "%s:%d: %s is false.", __FILE__, __LINE__, #condition))

#ifdef __cplusplus
}
#endif

#endif
