#include "worker/preload/core_files.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/util.h"
#include "worker/harness/format.h"
#include "worker/preload/lines.h"
#include "worker/preload/machine.h"
#include "worker/sched/real.h"

static void write_range(int copy, const char *path, unsigned cores) {
  (void)path;
  if (cores == 1) {
    dprintf(copy, "0\n");
  } else {
    dprintf(copy, "0-%u\n", cores - 1);
  }
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// One package, with a thread to each core, and each core otherwise like the machine's first.
static void describe_core(int copy, const char *path, unsigned core, unsigned cores) {
  rf_line_reader lines;
  rf_open_lines(&lines, path);
  for (const char *line; (line = rf_next_line(&lines)) != NULL && line[0] != '\0';) {
    int name_size = (int)strcspn(line, ":");
    if (starts_with(line, "processor") || starts_with(line, "core id")) {
      dprintf(copy, "%.*s: %u\n", name_size, line, core);
    } else if (starts_with(line, "cpu cores") || starts_with(line, "siblings")) {
      dprintf(copy, "%.*s: %u\n", name_size, line, cores);
    } else {
      dprintf(copy, "%s\n", line);
    }
  }
  dprintf(copy, "\n");
  rf_close_lines(&lines);
}

static void write_descriptions(int copy, const char *path, unsigned cores) {
  for (unsigned core = 0; core < cores; core++) describe_core(copy, path, core, cores);
}

static void write_statistics(int copy, const char *path, unsigned cores) {
  rf_line_reader lines;
  rf_open_lines(&lines, path);
  unsigned written = 0;
  for (const char *line; (line = rf_next_line(&lines)) != NULL;) {
    if (!starts_with(line, "cpu") || !isdigit((unsigned char)line[3])) {
      dprintf(copy, "%s\n", line);
      continue;
    }
    for (; written < cores; written++) dprintf(copy, "cpu%u%s\n", written, strchrnul(line, ' '));
  }
  rf_close_lines(&lines);
}

static const struct {
  const char *path;
  void (*write)(int copy, const char *path, unsigned cores);
} files[] = {{"/sys/devices/system/cpu/online", write_range},
             {"/sys/devices/system/cpu/possible", write_range},
             {"/sys/devices/system/cpu/present", write_range},
             {"/proc/cpuinfo", write_descriptions},
             {"/proc/stat", write_statistics}};

// The caller may be a sanitizer that is still starting, and cannot take a call to strcmp.
int rf_open_core_file(const char *path) {
  for (size_t i = 0; i < RF_COUNT(files) && path != NULL; i++) {
    if (!rf_is_same_text(path, files[i].path) || rf_shown_cores() == 0) continue;
    int copy = memfd_create("cores", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (copy < 0) return -1;
    files[i].write(copy, path, rf_shown_cores());
    return copy;
  }
  return -1;
}
