#include "protocol/pasted.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "base/memory.h"
#include "base/util.h"
#include "protocol/case.h"

// Plain loops: libFuzzer would take a library comparison for a hint and put the magic in inputs.
// Zero bytes are passed over, for UTF-16.
static bool has_magic_at(const uint8_t *at, const uint8_t *end) {
  for (const char *wanted = RF_CASE_MAGIC; *wanted != '\0'; wanted++, at++) {
    if (at < end && *at == 0) at++;
    if (at == end || (*at | 0x20) != *wanted) return false;
  }
  return true;
}

// The mutator asks about most inputs, so they are passed over eight bytes at a time.
static bool lacks_first_letter(const uint8_t *at) {
  typedef uint64_t __attribute__((aligned(1), may_alias)) word;
  const uint64_t ones = UINT64_MAX / 255;
  uint64_t differences = (*(const word *)at | 0x20 * ones) ^ (uint8_t)RF_CASE_MAGIC[0] * ones;
  return ((differences - ones) & ~differences & 0x80 * ones) == 0;
}

bool rf_looks_like_case(const void *bytes, size_t size) {
  const uint8_t *start = bytes;
  size_t i = 0;
  while (i + 8 <= size && i < RF_MAX_CASE_PREAMBLE && lacks_first_letter(start + i)) i += 8;
  for (; i < size && i < RF_MAX_CASE_PREAMBLE; i++) {
    if ((start[i] | 0x20) == RF_CASE_MAGIC[0] && has_magic_at(start + i, start + size)) return true;
  }
  return false;
}

// The text has a zero after it. UTF-16 is known by its byte-order mark, and half of a surrogate
// pair becomes '?'.
static char *to_utf8(const uint8_t *bytes, size_t *size) {
  bool has_mark = *size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) ||
                                 (bytes[0] == 0xfe && bytes[1] == 0xff));
  iconv_t converter = has_mark ? iconv_open("UTF-8", "UTF-16") : (iconv_t)-1;
  if (converter == (iconv_t)-1) return memcpy(rf_allocate(*size + 1, 1), bytes, *size);
  size_t room = *size / 2 * 3;
  char *text = rf_allocate(room + 1, 1);
  char *from = (char *)bytes, *to = text;
  while (iconv(converter, &from, size, &to, &room) == (size_t)-1 && errno == EILSEQ) {
    *to++ = '?';
    room--;
    from += 2;
    *size -= 2;
  }
  iconv_close(converter);
  *size = (size_t)(to - text);
  return text;
}

// Gives how many bytes at `at` stand for `*plain`, or 0 if they stand for themselves.
static size_t match_disguise(const char *at, const char **plain) {
  static const char *const disguises[][2] = {
      {"\r\r\n", "\n"},     {"\r\n", "\n"},
      {"\r", "\n"},         {"\xef\xbb\xbf", ""},  // a byte-order mark
      {"\xe2\x80\x8b", ""},                        // a zero-width space
      {"\xc2\xa0", " "},                           // a no-break space
  };
  for (size_t i = 0; i < RF_COUNT(disguises); i++) {
    if (*at != disguises[i][0][0] || strncmp(at, disguises[i][0], strlen(disguises[i][0])) != 0) {
      continue;
    }
    *plain = disguises[i][1];
    return strlen(disguises[i][0]);
  }
  return 0;
}

rf_lines rf_lines_open(const void *bytes, size_t size) {
  rf_lines lines = {.text = to_utf8(bytes, &size)};
  char *to = lines.rest = lines.text;
  unsigned number = 1;
  for (const char *from = lines.text; from < lines.text + size;) {
    const char *plain = from;
    size_t length = (signed char)*from < ' ' ? match_disguise(from, &plain) : 0;
    from += length > 0 ? length : 1;
    if (length > 0 && *plain == '\0') continue;
    if (*plain == '\0' && lines.binary_line == 0) lines.binary_line = number;
    number += *plain == '\n';
    bool is_control = ((unsigned char)*plain < ' ' && *plain != '\n') || *plain == 0x7f;
    *to++ = (char)(is_control ? ' ' : *plain);
  }
  *to = '\0';
  return lines;
}

char *rf_lines_next(rf_lines *lines) {
  while (lines->rest != NULL && *lines->rest != '\0') {
    char *line = strsep(&lines->rest, "\n");
    lines->number++;
    line += strspn(line, " >");
    for (char *end = line + strlen(line); end > line && end[-1] == ' ';) *--end = '\0';
    if (line[0] != '\0' && line[0] != '#') return line;
  }
  return NULL;
}

bool rf_is_fence(const char *line) {
  return strncmp(line, "```", 3) == 0 || strncmp(line, "~~~", 3) == 0;
}

bool rf_is_opening(const char *line) {
  size_t length = strlen(RF_CASE_MAGIC);
  return strncasecmp(line, RF_CASE_MAGIC, length) == 0 && strchr(" ", line[length]) != NULL;
}
