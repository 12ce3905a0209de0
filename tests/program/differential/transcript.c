#include "transcript.h"

#include <stdio.h>

static const char *expected;

void show(const char *call, long result) {
  char line[512];
  const char *error = result == -1 ? strerrorname_np(errno) : "";
  size_t size = (size_t)snprintf(line, sizeof line, "%s = %ld %s\n", call, result, error);
  if (expected == NULL) {
    fputs(line, stdout);
    fflush(stdout);
  } else if (strncmp(expected, line, size) == 0) {
    expected += size;
  } else {
    fprintf(stderr, "natively: %.*s\nhere:     %s", (int)strcspn(expected, "\n"), expected, line);
    abort();
  }
}

pthread_t start(void *(*main)(void *), void *argument) {
  pthread_t thread;
  MUST(pthread_create(&thread, NULL, main, argument) == 0);
  return thread;
}

void *finish(pthread_t thread) {
  void *result = NULL;
  MUST(pthread_join(thread, &result) == 0);
  return result;
}

int64_t ns_of(struct timespec time) {
  return (int64_t)time.tv_sec * SECOND_NS + time.tv_nsec;
}

int64_t now_ns(clockid_t clock) {
  struct timespec now;
  MUST(clock_gettime(clock, &now) == 0);
  return ns_of(now);
}

const struct timespec *soon(clockid_t clock) {
  static struct timespec time;
  int64_t ns = now_ns(clock) + (int64_t)2 * MILLISECOND_NS;
  time = (struct timespec){ns / SECOND_NS, ns % SECOND_NS};
  return &time;
}

static void *do_nothing(void *unused) {
  return unused;
}

static void run_section(const section *chosen) {
  expected = getenv("TRANSCRIPT");
  finish(start(do_nothing, NULL));  // riffle refuses a program with no thread
  chosen->run();
  show("the end", 0);
}

#ifdef AS_TARGET
#include <riffle/test.h>

void rf_test(void) {
  const section *const tables[] = {lock_sections, thread_sections, NULL};
  const char *name = getenv("SECTION");
  MUST(name != NULL && getenv("TRANSCRIPT") != NULL);
  for (const section *const *table = tables; *table != NULL; table++) {
    for (const section *each = *table; each->name != NULL; each++) {
      if (strcmp(name, each->name) != 0) continue;
      run_section(each);
      return;
    }
  }
  abort();
}

#else

// With no word it lists the sections, each with whether a target has it.
int main(int count, char **words) {
  const section *const tables[] = {lock_sections, thread_sections,  descriptor_sections,
                                   file_sections, process_sections, signal_sections,
                                   NULL};
  for (const section *const *table = tables; *table != NULL; table++) {
    for (const section *each = *table; each->name != NULL; each++) {
      if (count == 1) printf("%s %s\n", each->name, table - tables < 2 ? "target" : "program");
      if (count == 1 || strcmp(words[1], each->name) != 0) continue;
      run_section(each);
      return 0;
    }
  }
  return count == 1 ? 0 : 2;
}

#endif
