// A stand-in for Criterion's runner. The real one runs each test in a new process, and hears from
// it through sockets and threads of its own. This one is preloaded, and runs one test in place.
//
// The types are the binary interface of libcriterion.so.3, so building riffle needs no Criterion.
#ifndef RIFFLE_WORKER_PRELOAD_FRAMEWORKS_CRITERION_H
#define RIFFLE_WORKER_PRELOAD_FRAMEWORKS_CRITERION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RF_REPLACES __attribute__((visibility("default")))

typedef struct rf_cr_parameters {
  size_t size;
  char *items;
  size_t count;
  void (*clean_up)(struct rf_cr_parameters *parameters);
} rf_cr_parameters;

typedef struct {
  int sentinel, compiler, language, kind;
  rf_cr_parameters (*make_parameters)(void);  // or NULL
  const char *identifier;
  const char *file;
  unsigned line;
  void (*set_up)(void);
  void (*tear_down)(void);
  int signal, exit_code;  // that it is expected to end with, or 0
  bool is_disabled;
} rf_cr_settings;

typedef struct {
  const char *name, *suite;
  void (*run)(void);
  const rf_cr_settings *settings;
} rf_cr_test;

// Its item follows it in memory.
typedef struct rf_cr_node {
  const struct rf_cr_node *next;
} rf_cr_node;

typedef struct {
  const rf_cr_node *first;
} rf_cr_set;

typedef struct {
  const char *name;
  const rf_cr_settings *settings;  // or NULL
  const rf_cr_set *tests;          // or NULL
} rf_cr_suite;

typedef struct {
  const rf_cr_set *suites;
} rf_cr_suites;

typedef struct {
  const char *message;
  bool has_passed;
  unsigned line;
  const char *file;
} rf_cr_assertion;

typedef struct rf_cr_expression {
  const char *text, *message;
  struct {
    const char *name;
    const char *value;
    int is_text;
  } operands[4];
  unsigned has_passed : 1, owns_text : 1, part_count : 30;
  uint32_t part_room;
  const struct rf_cr_expression *parts;
} rf_cr_expression;

// Reports of the test under way, in criterion_reports.c.
void rf_cr_begin(const rf_cr_test *test);
__attribute__((format(printf, 1, 2))) void rf_cr_fail(const char *format, ...);
bool rf_cr_has_failed(void);
// At once, with a status that the test is not expected to have if it has failed.
__attribute__((noreturn)) void rf_cr_end(void);

#endif
