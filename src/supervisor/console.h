// Talking to the person at the terminal.
#ifndef RIFFLE_SUPERVISOR_CONSOLE_H
#define RIFFLE_SUPERVISOR_CONSOLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define RF_PRINTS __attribute__((format(printf, 1, 2)))

typedef enum {
  RF_EXIT_CLEAN = 0,
  RF_EXIT_FOUND = 1,
  RF_EXIT_USAGE = 2,
  RF_EXIT_UNJUDGED = 3,
} rf_exit;

// A finding outranks bad input, which outranks not being able to judge.
rf_exit rf_worse_exit(rf_exit one, rf_exit other);

// `program` is how the user typed riffle, for commands that they can paste. With `json`, standard
// output is left to the JSON and the text goes to standard error.
void rf_console_open(const char *program, bool json);
const char *rf_program(void);

// The stream for text, with any progress line wiped.
FILE *rf_text(void);
RF_PRINTS void rf_say(const char *format, ...);
// Drops the text, though not complaints, as for a benchmark's thousands of searches.
void rf_console_mute(bool muted);
// Sends the text to `file`, until that is NULL. No progress line shows meanwhile.
void rf_console_divert(FILE *file);
// Prints "riffle: ..." as a line on standard error. It gives RF_EXIT_USAGE, for a caller to return.
RF_PRINTS rf_exit rf_complain(const char *format, ...);
// One line that replaces itself. It shows only on a terminal.
RF_PRINTS void rf_progress(const char *format, ...);

typedef enum { RF_PLAIN, RF_RED, RF_GREEN, RF_YELLOW, RF_BOLD } rf_colour;
// The escape sequence, or "" unless the text goes to a terminal and NO_COLOR is unset.
const char *rf_paint(rf_colour colour);

// "s", unless the count is 1.
const char *rf_plural(uint64_t count);

// `word` as a shell would need it. The caller frees it.
char *rf_shell_quote(const char *word);
// The same for one or more words, ended by NULL.
char *rf_shell_words(const char *const *words);

// After this, the first Ctrl-C, SIGTERM or SIGHUP only sets a flag, and a second ends the process.
void rf_catch_interrupts(void);
bool rf_interrupted(void);
// By SIGTERM or SIGHUP: not a person who has seen enough, but a job that was cut off.
bool rf_terminated(void);

double rf_now_s(void);

#endif
