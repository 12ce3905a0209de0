#include "supervisor/console.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"

static const char *program_name = "riffle";
static bool text_on_stderr;
static bool progress_showing;
static FILE *sink;  // while muted or diverted
static volatile sig_atomic_t interrupted;

rf_exit rf_worse_exit(rf_exit one, rf_exit other) {
  if (one == RF_EXIT_CLEAN || other == RF_EXIT_CLEAN) return one == RF_EXIT_CLEAN ? other : one;
  return one < other ? one : other;
}

void rf_console_open(const char *program, bool json) {
  program_name = program;
  text_on_stderr = json;
  setvbuf(stdout, NULL, _IOLBF, 0);
}

const char *rf_program(void) {
  return program_name;
}

static void wipe_progress(void) {
  if (progress_showing) fputs("\r\033[K", stderr);
  progress_showing = false;
}

FILE *rf_text(void) {
  if (sink != NULL) return sink;
  wipe_progress();
  return text_on_stderr ? stderr : stdout;
}

void rf_console_mute(bool muted) {
  static FILE *nowhere;
  if (nowhere == NULL) nowhere = fopen("/dev/null", "we");
  rf_console_divert(muted ? nowhere : NULL);
}

void rf_console_divert(FILE *file) {
  sink = file;
}

void rf_say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(rf_text(), format, arguments);
  va_end(arguments);
}

rf_exit rf_complain(const char *format, ...) {
  wipe_progress();
  fputs("riffle: ", stderr);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  return RF_EXIT_USAGE;
}

static bool is_smart_terminal(int descriptor) {
  const char *term = getenv("TERM");
  return isatty(descriptor) && (term == NULL || strcmp(term, "dumb") != 0);
}

void rf_progress(const char *format, ...) {
  if (sink != NULL || !is_smart_terminal(STDERR_FILENO)) return;
  char line[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  struct winsize size = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  fprintf(stderr, "\r%.*s\033[K", size.ws_col > 0 ? size.ws_col - 1 : 79, line);
  progress_showing = true;
}

const char *rf_paint(rf_colour colour) {
  static const char *const codes[] = {[RF_PLAIN] = "\033[0m",
                                      [RF_RED] = "\033[1;31m",
                                      [RF_GREEN] = "\033[32m",
                                      [RF_YELLOW] = "\033[33m",
                                      [RF_BOLD] = "\033[1m"};
  const char *no_colour = getenv("NO_COLOR");
  if (no_colour != NULL && no_colour[0] != '\0') return "";
  return is_smart_terminal(text_on_stderr ? STDERR_FILENO : STDOUT_FILENO) ? codes[colour] : "";
}

const char *rf_plural(uint64_t count) {
  return count == 1 ? "" : "s";
}

char *rf_shell_quote(const char *word) {
  static const char safe[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (word[0] != '\0' && word[strspn(word, safe)] == '\0') return rf_format("%s", word);
  char *quoted = rf_allocate(4 * strlen(word) + 3, 1);
  char *end = stpcpy(quoted, "'");
  for (; *word != '\0'; word++) end = stpcpy(end, *word == '\'' ? "'\\''" : (char[]){*word, 0});
  *end = '\'';
  return quoted;
}

char *rf_shell_words(const char *const *words) {
  char *line = rf_shell_quote(words[0]);
  while (*++words != NULL) {
    RF_SCOPED char *quoted = rf_shell_quote(*words);
    rf_append(&line, " %s", quoted);
  }
  return line;
}

// `timeout` signals its child and then its process group, and means only one.
static void note_interrupt(int number) {
  static const double echo_s = 0.25;
  static double first_s;
  if (interrupted == 0) {
    first_s = rf_now_s();
    interrupted = number;
  } else if (rf_now_s() - first_s > echo_s) {
    signal(number, SIG_DFL);
    raise(number);
  }
}

void rf_catch_interrupts(void) {
  struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
  sigfillset(&action.sa_mask);
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  struct sigaction hang_up;
  sigaction(SIGHUP, NULL, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, NULL);  // nohup ignores it
}

bool rf_interrupted(void) {
  return interrupted != 0;
}

bool rf_terminated(void) {
  return interrupted == SIGTERM || interrupted == SIGHUP;
}

double rf_now_s(void) {
  return (double)rf_monotonic_us() / 1e6;
}
