#include "worker/preload/forkable.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/file_id.h"
#include "worker/preload/children.h"
#include "worker/preload/lines.h"
#include "worker/sched/backend/revival.h"

enum { MOST_FILES = 1024 };

static rf_file_id inherited[MOST_FILES];
static unsigned inherited_mappings;

static struct {
  int file;
  off_t position;
} positions[MOST_FILES];
static size_t position_count;
static off_t output_sizes[STDERR_FILENO + 1];

static unsigned long status_number(const char *key) {
  rf_line_reader lines;
  rf_open_lines(&lines, "/proc/self/status");
  const char *line = NULL;
  while ((line = rf_next_line(&lines)) != NULL && strncmp(line, key, strlen(key)) != 0) continue;
  unsigned long number = line != NULL ? strtoul(line + strlen(key), NULL, 10) : 0;
  rf_close_lines(&lines);
  return number;
}

unsigned rf_count_real_threads(void) {
  return (unsigned)status_number("Threads:");
}

static unsigned count_shared_mappings(void) {
  rf_line_reader lines;
  rf_open_lines(&lines, "/proc/self/maps");
  unsigned count = 0;
  for (const char *line; (line = rf_next_line(&lines)) != NULL;) {
    const char *rights = strchr(line, ' ') + 1;
    count += rights[1] == 'w' && rights[3] == 's';
  }
  rf_close_lines(&lines);
  return count;
}

// False if `test` is false of any open descriptor, or if there may be some beyond MOST_FILES.
static bool all_files(bool (*test)(int file, const struct stat *status)) {
  struct pollfd files[MOST_FILES];
  struct rlimit limit = {MOST_FILES, MOST_FILES};
  getrlimit(RLIMIT_NOFILE, &limit);
  unsigned long room = status_number("FDSize:");
  nfds_t count = room < limit.rlim_cur ? room : limit.rlim_cur;
  bool holds = count <= MOST_FILES;
  if (!holds) count = MOST_FILES;
  for (nfds_t i = 0; i < count; i++) files[i] = (struct pollfd){.fd = (int)i};
  poll(files, count, 0);
  for (int file = 0; file < (int)count; file++) {
    struct stat status;
    if (files[file].revents != POLLNVAL && fstat(file, &status) == 0) holds &= test(file, &status);
  }
  return holds;
}

static bool inherit(int file, const struct stat *status) {
  inherited[file] = rf_id_of(status);
  return true;
}

void rf_note_inheritance(void) {
  all_files(inherit);
  inherited_mappings = count_shared_mappings();
}

static bool is_only_read(int file, const struct stat *status) {
  return (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode)) &&
         (fcntl(file, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

// A copy of an inherited descriptor is as good as the first.
static bool may_be_shared(int file, const struct stat *status) {
  for (size_t i = 0; i < MOST_FILES; i++) {
    if (rf_is_same_id(inherited[i], rf_id_of(status))) return true;
  }
  return is_only_read(file, status) || (S_ISCHR(status->st_mode) && !isatty(file));
}

bool rf_is_forkable(void) {
  return !rf_has_child() && rf_count_real_threads() == rf_set_count(&rf_sched.live) &&
         rf_can_revive_threads() && all_files(may_be_shared) &&
         count_shared_mappings() == inherited_mappings;
}

static bool note_position(int file, const struct stat *status) {
  if (file != STDIN_FILENO && !is_only_read(file, status)) return true;
  positions[position_count].file = file;
  positions[position_count].position = lseek(file, 0, SEEK_CUR);
  position_count += positions[position_count].position >= 0;
  return true;
}

void rf_note_positions(void) {
  position_count = 0;
  all_files(note_position);
  for (int file = STDOUT_FILENO; file <= STDERR_FILENO; file++) {
    output_sizes[file] = lseek(file, 0, SEEK_END);
  }
}

bool rf_restore_positions(void) {
  for (size_t i = 0; i < position_count; i++)
    lseek(positions[i].file, positions[i].position, SEEK_SET);
  for (int file = STDOUT_FILENO; file <= STDERR_FILENO; file++) {
    if (lseek(file, 0, SEEK_END) <= output_sizes[file]) continue;
    if (ftruncate(file, output_sizes[file]) != 0) return false;
    lseek(file, 0, SEEK_END);
  }
  return true;
}
