#include "deep.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "list.h"
#include "worker/harness/harness.h"

#define DECLARE(name, rule) extern const rf_deep_bug rf_deep_##name;
RF_DEEP_BUGS(DECLARE)

enum { THREADS = RF_DEEP_ROLES + 1, ROUNDS = 350 };

typedef struct {
  void (*role)(void);
  uint32_t at_round;
} part;

static const rf_deep_bug *bug;
static bool is_fixed;

bool rf_deep_is_fixed(void) {
  return is_fixed;
}

static const rf_deep_bug *find_bug(void) {
#define ROW(name, rule) {#name, #name "-fixed", &rf_deep_##name},
  static const struct {
    const char *name, *fixed_name;
    const rf_deep_bug *bug;
  } rows[] = {RF_DEEP_BUGS(ROW)};
  const char *wanted = getenv(RF_DEEP_VARIABLE);
  for (size_t i = 0; i < RF_COUNT(rows) && wanted != NULL; i++) {
    is_fixed = strcmp(wanted, rows[i].fixed_name) == 0;
    if (is_fixed || strcmp(wanted, rows[i].name) == 0) return rows[i].bug;
  }
#define WORD(name, rule) " " #name
  rf_give_up("set " RF_DEEP_VARIABLE " to NAME or NAME-fixed, of:" RF_DEEP_BUGS(WORD));
}

static void *play(void *argument) {
  const part *mine = argument;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    if (round == mine->at_round && mine->role != NULL) mine->role();
    bug->traffic();
  }
  return NULL;
}

void rf_test(void) {
  if (bug == NULL) bug = find_bug();
  part parts[THREADS] = {0};
  for (uint32_t i = 0; i < RF_DEEP_ROLES; i++) {
    parts[i] = (part){bug->roles[i], rf_draw(ROUNDS - 1, "thread.%u.round", i + 1)};
  }
  bug->set_up();
  pthread_t threads[THREADS];
  for (uint32_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, play, &parts[i]);
  for (uint32_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  if (bug->check != NULL) bug->check();
}
