#include "supervisor/nightly/known.h"

#include <string.h>

#include "supervisor/nightly/lines.h"
#include "supervisor/outcome.h"

static const char blanks[] = " \t\f\v";

// A test's name may have spaces, and is then in quotes, with a quote in it doubled.
static char *take_field(char **rest) {
  char *field = *rest + strspn(*rest, blanks);
  char *from = field;
  char *to = field;
  if (*from == '"') {
    for (from++; *from != '\0' && (from[0] != '"' || from[1] == '"'); from++) {
      from += *from == '"';
      *to++ = *from;
    }
    from += *from == '"';
  } else {
    from = to += strcspn(from, blanks);
  }
  *rest = from + strspn(from, blanks);
  *to = '\0';
  return field;
}

static json_t *parse(char *line) {
  const char *target = take_field(&line);
  const char *rule = take_field(&line);
  char *end = strstr(line, " # ");
  if (end == NULL) end = line + strlen(line);
  while (end > line && strchr(blanks, end[-1])) end--;
  *end = '\0';
  if (line[0] == '\0') return NULL;
  return json_pack("{s:o,s:o,s:o}", "target", rf_json_text(target), "rule", rf_json_text(rule),
                   "subject", rf_json_text(line));
}

json_t *rf_read_known(const char *path) {
  RF_SCOPED char *text = rf_read_typed_file(path, "the known findings");
  if (text == NULL) return NULL;
  json_auto_t *known = json_array();
  unsigned number = 1;
  for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL; number++) {
    line += strspn(line, blanks);
    if (line[0] == '\0' || line[0] == '#' || json_array_append_new(known, parse(line)) == 0)
      continue;
    rf_complain("%s:%u: a known finding is TARGET RULE SUBJECT, with * for any subject", path,
                number);
    return NULL;
  }
  return json_incref(known);
}
