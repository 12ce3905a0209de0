// Whose call it is, and from which site, by its stack.
#ifndef RIFFLE_WORKER_FAULTS_STACKS_H
#define RIFFLE_WORKER_FAULTS_STACKS_H

#include "protocol/record.h"
#include "worker/sched/core.h"
#include "worker/sched/sanitizer.h"

enum { RF_PATH_FRAMES = 12 };

typedef struct {
  uint64_t site;  // see rf_site
  // Where the return addresses that decide it lie on the stack, after the first.
  const uintptr_t *returns[RF_PATH_FRAMES];
  uint32_t return_count;
} rf_call_path;

// False if the call is to be left alone: the loader's, riffle's, a sanitizer's, or one that
// --faults-in leaves out.
bool rf_identify_call(const rf_choice *choice, rf_call_path *path);

// Whether it is riffle's, a sanitizer's, or that of the C or C++ library.
bool rf_is_runtime_code(uintptr_t address);

// Whether any item of a list with ':' between them passes the test.
bool rf_any_in_list(const char *list, bool (*test)(const char *item, const char *subject),
                    const char *subject);
bool rf_starts_with_any(const char *name, const char *list);

// The starts of their file names, as such a list.
#define RF_SANITIZER_LIBRARIES "libclang_rt.:libasan.:libtsan.:liblsan.:libubsan."

// To the end of the block, the calling thread's work is riffle's own: it has no points and no
// faults, and TSan does not see it.
#define RF_UNSEEN __attribute__((cleanup(rf_end_unseen), unused)) const int unseen = rf_go_unseen()

static inline int rf_go_unseen(void) {
  rf_self->observing++;
  rf_tsan_blind_begin();
  return 0;
}

static inline void rf_end_unseen(const int *unused) {
  (void)unused;
  rf_tsan_blind_end();
  rf_self->observing--;
}

#endif
