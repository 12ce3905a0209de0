#include "supervisor/timeline/addr2line.h"

#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>

#include "base/memory.h"
#include "supervisor/files.h"

// An answer has no end of its own. So a second question follows each, and its echo is the end.
#define LAST_QUESTION "0xffffffffffffffff"

// It reads one file, and keeps what it has read, so each module has its own.
typedef struct {
  uint64_t module_id;
  FILE *channel;  // or NULL
} answerer;

static FILE *channel_for(rf_start_answerer *start, const rf_module *module) {
  static answerer *started;
  static size_t count;
  for (size_t i = 0; i < count; i++) {
    if (started[i].module_id == module->id) return started[i].channel;
  }
  RF_SCOPED char *program = rf_find_program("addr2line");
  char *words[] = {program, "-aifC", "-e", (char *)module->path, NULL};
  started = rf_grow(started, count, sizeof *started);
  started[count] = (answerer){module->id, program != NULL ? start(words) : NULL};
  return started[count++].channel;
}

static char *next_line(FILE *channel) {
  char *line = NULL;
  size_t size = 0;
  if (!feof(channel) && !ferror(channel) && getline(&line, &size, channel) > 0) {
    line[strcspn(line, "\n")] = '\0';
    return line;
  }
  free(line);
  return NULL;
}

char **rf_addr2line(rf_start_answerer *start, const rf_module *module, uintptr_t offset) {
  FILE *channel = channel_for(start, module);
  RF_SCOPED char *question = rf_format("0x%" PRIxPTR "\n" LAST_QUESTION "\n", offset);
  if (channel == NULL || send(fileno(channel), question, strlen(question), MSG_NOSIGNAL) <= 0) {
    return NULL;
  }
  free(next_line(channel));  // the address
  rf_words frames = {0};
  for (;;) {
    RF_SCOPED char *function = next_line(channel);
    RF_SCOPED char *location = next_line(channel);
    if (function == NULL || location == NULL || strncmp(function, "0x", 2) == 0) break;
    char *remark = strstr(location, " (discriminator ");
    if (remark != NULL) *remark = '\0';
    rf_add_word(&frames, function);
    rf_words_add(&frames, rf_format("%s:0", location));
  }
  free(next_line(channel));  // the last question's location
  return frames.items;
}
