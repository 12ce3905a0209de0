// A probe states what each call returns. It must hold natively, and on every schedule.
#ifndef RIFFLE_TESTS_PROGRAM_ANSWERS_H
#define RIFFLE_TESTS_PROGRAM_ANSWERS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *name;
  void (*run)(void);
} probe;

static inline void check_answer(long got, long wanted, const char *call, int line) {
  if (got == wanted) return;
  fprintf(stderr, "line %d: %s gave %ld, not %ld\n", line, call, got, wanted);
  abort();
}

#define ANSWER(call, wanted) check_answer((long)(call), (long)(wanted), #call, __LINE__)

// With no name, it lists them.
static inline int run_probe(const probe *probes, const char *name) {
  for (; probes->name != NULL; probes++) {
    if (name == NULL) puts(probes->name);
    if (name == NULL || strcmp(name, probes->name) != 0) continue;
    probes->run();
    return 0;
  }
  return name == NULL ? 0 : 2;
}

// A program takes the probe from its first word, and an in-process target from $PROBE.
#ifdef AS_TARGET
#include <riffle/test.h>
#define RUN_PROBES(probes)                         \
  void rf_test(void) {                             \
    ANSWER(run_probe(probes, getenv("PROBE")), 0); \
  }
#else
#define RUN_PROBES(probes)                                 \
  int main(int count, char **words) {                      \
    return run_probe(probes, count > 1 ? words[1] : NULL); \
  }
#endif

#endif
