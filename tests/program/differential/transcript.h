// A section makes calls and prints what they gave. What it prints natively is the right answer:
// given that as $TRANSCRIPT, it stops at the first line that differs. So nothing that is printed
// may depend on the schedule, and only one thread may print at a time.
#ifndef RIFFLE_TESTS_PROGRAM_DIFFERENTIAL_TRANSCRIPT_H
#define RIFFLE_TESTS_PROGRAM_DIFFERENTIAL_TRANSCRIPT_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  const char *name;
  void (*run)(void);
} section;

// Each ends with a NULL name. A target has the first two.
extern const section lock_sections[], thread_sections[], descriptor_sections[], file_sections[],
    process_sections[], signal_sections[];

void show(const char *call, long result);

// A result of -1 is shown with errno.
#define SHOW(call) show(#call, (long)(call))
// For a call that the section needs, but is not about.
#define MUST(condition) ((condition) ? (void)0 : abort())

enum { MILLISECOND_NS = 1000000, SECOND_NS = 1000000000 };

pthread_t start(void *(*main)(void *), void *argument);
void *finish(pthread_t thread);
int64_t ns_of(struct timespec time);
int64_t now_ns(clockid_t clock);
// Two milliseconds from now.
const struct timespec *soon(clockid_t clock);

#define BAD_TIME (&(struct timespec){.tv_nsec = SECOND_NS})
#define LONG_AGO (&(struct timespec){.tv_sec = -1})

#endif
