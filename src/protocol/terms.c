#include "protocol/terms.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

static uint32_t kinds_named(const char *word, size_t length) {
  bool is_all = length == strlen("all") && strncasecmp(word, "all", length) == 0;
  uint32_t kinds = 0;
  for (unsigned kind = 0; kind < RF_CHOICE_SIGNAL; kind++) {
    const char *name = rf_choice_kinds[kind].name;
    bool is_it = is_all || (strlen(name) == length && strncasecmp(word, name, length) == 0);
    if (is_it && rf_choice_kinds[kind].is_fault) kinds |= 1U << kind;
  }
  return kinds;
}

static bool add_kinds(uint32_t *faults, const char *list) {
  do {
    size_t length = strcspn(list, ", ");
    uint32_t kinds = kinds_named(list, length);
    if (kinds == 0) return false;
    *faults |= kinds;
    list += length + strspn(list + length, ", ");
  } while (*list != '\0');
  return true;
}

static void append(char list[RF_MESSAGE_SIZE], const char *separator, const char *item) {
  size_t used = strlen(list);
  snprintf(list + used, RF_MESSAGE_SIZE - used, "%s%s", used > 0 ? separator : "", item);
}

// A case's line must be able to hold the list exactly.
static bool add_names(char list[RF_MESSAGE_SIZE], const char *names) {
  size_t length = 0;
  while (names[length] != '\0' && !iscntrl((unsigned char)names[length])) length++;
  if (length == 0 || names[length] != '\0' || strlen(list) + length > 500) return false;
  if (strchr(" :", names[0]) || strchr(" :", names[length - 1]) || strstr(names, "::"))
    return false;
  append(list, ":", names);
  return true;
}

static bool set_exit(int32_t *expected, const char *text) {
  char *end = NULL;
  unsigned long status = strtoul(text, &end, 10);
  *expected = strcasecmp(text, "error") == 0 ? RF_ANY_ERROR : (int32_t)(status % 256);
  return *expected == RF_ANY_ERROR || (isdigit((unsigned char)*text) && !*end && status < 256);
}

// The others cannot be handled, stop the process, or tell of a thread's own act.
static bool set_signal(int32_t *signal, const char *text) {
  static const int fit[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,
                            SIGALRM, SIGTERM, SIGCHLD, SIGXCPU, SIGWINCH};
  char *end = NULL;
  long number = strtol(text, &end, 10);
  if (strncasecmp(text, "SIG", 3) == 0) text += 3;
  for (size_t i = 0; i < RF_COUNT(fit); i++) {
    *signal = fit[i];
    if (strcasecmp(text, sigabbrev_np(fit[i])) == 0 || (*end == '\0' && number == fit[i]))
      return true;
  }
  return false;
}

static bool set_flag(bool *flag, const char *text) {
  *flag = strcmp(text, "1") == 0;
  return *flag || strcmp(text, "0") == 0;
}

const char *rf_terms_set(rf_terms *terms, const char *name, const char *value) {
  if (strcmp(name, "faults") == 0 && !add_kinds(&terms->faults, value)) {
    return "all, or a list of " RF_FAULT_LIST;
  }
  if ((strcmp(name, "faults-in") == 0 && !add_names(terms->libraries, value)) ||
      (strcmp(name, "faults-on") == 0 && !add_names(terms->paths, value))) {
    return "names of up to 500 printable characters in all, with ':' between them";
  }
  if (strcmp(name, "expect-exit") == 0 && !set_exit(&terms->expected_exit, value)) {
    return "a status from 0 to 255, or error";
  }
  if (strcmp(name, "signal") == 0 && !set_signal(&terms->signal, value)) {
    return "HUP, INT, QUIT, USR1, USR2, ALRM, TERM, CHLD, XCPU or WINCH";
  }
  if (strcmp(name, "memory") == 0) {
    terms->is_sequential = strcasecmp(value, "sc") == 0;
    return terms->is_sequential || strcasecmp(value, "weak") == 0 ? NULL : "weak or sc";
  }
  bool *flag = strcmp(name, "same-output") == 0   ? &terms->same_output
               : strcmp(name, "checked") == 0     ? &terms->has_check
               : strcmp(name, "piped-input") == 0 ? &terms->input_is_pipe
                                                  : NULL;
  if (flag == NULL) return rf_test_terms_set(&terms->test, name, value);
  return set_flag(flag, value) ? NULL : "0 or 1";
}

const rf_case_option *rf_terms_read(rf_terms *terms, const rf_case *read) {
  memset(terms, 0, sizeof *terms);
  for (uint32_t i = 0; i < read->option_count; i++) {
    const rf_case_option *option = &read->options[i];
    if (rf_terms_set(terms, option->name, option->value) != NULL) return option;
  }
  return NULL;
}

void rf_terms_write(const rf_terms *terms, rf_case *written) {
  char text[RF_MESSAGE_SIZE] = "";
  for (unsigned kind = 0; kind < RF_CHOICE_KINDS; kind++) {
    if (terms->faults >> kind & 1) append(text, ",", rf_choice_kinds[kind].name);
  }
  if (terms->faults != 0) rf_case_set_option(written, "faults", text);
  if (terms->libraries[0] != '\0') rf_case_set_option(written, "faults-in", terms->libraries);
  if (terms->paths[0] != '\0') rf_case_set_option(written, "faults-on", terms->paths);
  snprintf(text, sizeof text, "%d", terms->expected_exit);
  if (terms->expected_exit != 0) {
    rf_case_set_option(written, "expect-exit", terms->expected_exit > 0 ? text : "error");
  }
  if (terms->signal != 0) rf_case_set_option(written, "signal", sigabbrev_np(terms->signal));
  if (terms->is_sequential) rf_case_set_option(written, "memory", "sc");
  if (terms->same_output) rf_case_set_option(written, "same-output", "1");
  if (terms->has_check) rf_case_set_option(written, "checked", "1");
  if (terms->input_is_pipe && terms->faults != 0) rf_case_set_option(written, "piped-input", "1");
  rf_test_terms_write(&terms->test, written);
}

bool rf_terms_are_same(const rf_terms *one, const rf_terms *other) {
  return one->faults == other->faults && strcmp(one->libraries, other->libraries) == 0 &&
         strcmp(one->paths, other->paths) == 0 && one->expected_exit == other->expected_exit &&
         one->signal == other->signal && one->same_output == other->same_output &&
         one->has_check == other->has_check && one->input_is_pipe == other->input_is_pipe &&
         one->is_sequential == other->is_sequential && rf_tests_are_same(&one->test, &other->test);
}
