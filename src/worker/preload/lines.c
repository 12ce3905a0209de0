#undef _FORTIFY_SOURCE
#include "worker/preload/lines.h"

#include <fcntl.h>
#include <unistd.h>

#include "worker/sched/real.h"

RF_DECLARE_REAL(open);
RF_DECLARE_REAL(read);
RF_DECLARE_REAL(close);

void rf_open_lines(rf_line_reader *lines, const char *path) {
  lines->file = RF_REAL(open)(path, O_RDONLY | O_CLOEXEC);
  lines->taken = lines->filled = 0;
}

static bool has_more(rf_line_reader *lines) {
  if (lines->taken < lines->filled) return true;
  ssize_t got = RF_REAL(read)(lines->file, lines->bytes, sizeof lines->bytes);
  lines->taken = 0;
  lines->filled = got > 0 ? (size_t)got : 0;
  return got > 0;
}

const char *rf_next_line(rf_line_reader *lines) {
  if (!has_more(lines)) return NULL;
  size_t size = 0;
  while (has_more(lines)) {
    char byte = lines->bytes[lines->taken++];
    if (byte == '\n') break;
    if (size < sizeof lines->line - 1) lines->line[size++] = byte;
  }
  lines->line[size] = '\0';
  return lines->line;
}

void rf_close_lines(rf_line_reader *lines) {
  if (lines->file >= 0) RF_REAL(close)(lines->file);
}
