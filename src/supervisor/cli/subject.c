#include "supervisor/cli/subject.h"

#include "supervisor/cli/filter.h"
#include "supervisor/cli/terms.h"
#include "supervisor/client/client.h"
#include "supervisor/program/program.h"

void rf_subject_close(rf_subject *subject) {
  for (rf_executor **each = subject->kept; each < subject->kept + RF_SANITIZER_COUNT; each++) {
    if (*each != NULL) (*each)->calls->close(*each);
    *each = NULL;
  }
  subject->target = NULL;
}

static rf_exit open_client(rf_subject *subject, rf_loaded *loaded) {
  const rf_arguments *arguments = subject->arguments;
  const rf_client_subject client = {arguments->program, arguments->options.driver};
  const rf_driver *driver = client.driver.driver;
  if ((client.command == NULL) == (driver == NULL)) {
    return rf_complain(
        "%s is a client's case, and names no command: add `-- COMMAND` or else "
        "`--driver NAME`",
        loaded->path);
  }
  rf_client_settings settings;
  if (!rf_client_settings_read(&settings, &loaded->parsed, loaded->path)) return RF_EXIT_USAGE;
  if (driver != NULL && strcmp(driver->protocol, settings.protocol) != 0) {
    return rf_complain("%s is not a case for %s, which %s speaks", loaded->path, driver->protocol,
                       driver->name);
  }
  settings.tls |= driver != NULL && driver->tls;
  rf_subject_close(subject);
  loaded->parsed.scheduled = loaded->is_mutant = false;
  rf_exit exit = rf_open_client(&client, &settings, &arguments->options.filter, 0, subject->kept);
  subject->builds = (rf_builds){.items = {subject->kept[0]}, .count = 1};
  return exit;
}

static void open_workers(rf_subject *subject, const rf_target *target, const rf_case *parsed) {
  const rf_options *options = &subject->arguments->options;
  if (subject->target != target) rf_subject_close(subject);
  subject->target = target;
  rf_sanitizer own = RF_ADDRESS;
  bool has_own = options->sanitizers == 0 && rf_sanitizer_parse(parsed->sanitizer, &own);
  unsigned wanted = has_own ? 1U << own : rf_sanitizers_for(options, target);
  subject->builds.count = 0;
  for (rf_sanitizer each = 0; each < RF_SANITIZER_COUNT; each++) {
    if ((wanted >> each & 1) == 0) continue;
    rf_executor **kept = &subject->kept[each];
    if (*kept == NULL) *kept = rf_open_builds(target, 1U << each, options).items[0];
    subject->builds.items[subject->builds.count++] = *kept;
  }
}

// The words after "--" are a whole program to test, unless they are for a client's case.
rf_exit rf_subject_open_for(rf_subject *subject, rf_loaded *loaded) {
  if (rf_is_client_case(&loaded->parsed)) return open_client(subject, loaded);
  rf_options *options = &subject->arguments->options;
  if (options->driver.driver != NULL) {
    return rf_complain("--driver is for a case of `riffle client`, and %s is none", loaded->path);
  }
  if (subject->arguments->program != NULL && !subject->has_chosen) {
    bool is_test = rf_case_get_option(&loaded->parsed, RF_TEST_OPTION) != NULL;  // it has no input
    subject->choice = (is_test ? rf_choose_program_without_input : rf_choose_program)(
        subject->arguments->program, options->real_files, &options->target);
  }
  subject->has_chosen = true;
  if (subject->choice != RF_EXIT_CLEAN) return subject->choice;
  const rf_target *target = rf_target_of(loaded, options->target);
  if (target == NULL || !rf_check_filter(&options->filter, target)) return RF_EXIT_USAGE;
  const rf_terms *terms = &options->workers.terms;
  if (!rf_check_terms(terms, target) || !rf_fit_terms(&loaded->parsed, loaded->path, terms))
    return RF_EXIT_USAGE;
  uint32_t max_delay_ms = options->workers.max_delay_ms;
  if (max_delay_ms != 0) loaded->parsed.max_delay_ms = max_delay_ms;
  open_workers(subject, target, &loaded->parsed);
  return RF_EXIT_CLEAN;
}
