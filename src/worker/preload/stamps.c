#include "worker/preload/stamps.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio_ext.h>
#include <string.h>
#include <time.h>

#include "worker/preload/changes.h"
#include "worker/sched/core.h"
#include "worker/sched/model/clock.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(clock_gettime);
RF_DECLARE_REAL(fstatat);

enum { BUCKETS = 512, MAX_FILES = 1 << 18 };

typedef struct {
  struct timespec real, shown;
  bool awaits_real;  // it was dated before the kernel had stamped it
} stamp;

typedef struct stamped_file {
  dev_t device;
  ino_t inode;
  stamp accessed, modified, changed;
  struct timespec first_seen;
  struct stamped_file *next;
} stamped_file;

static struct timespec worker_start;
static stamped_file *buckets[BUCKETS];
static stamped_file files[MAX_FILES];
static size_t file_count;

void rf_stamps_set_up(void) {
  RF_REAL(clock_gettime)(CLOCK_REALTIME_COARSE, &worker_start);
}

static bool is_before(struct timespec one, struct timespec other) {
  return one.tv_sec < other.tv_sec || (one.tv_sec == other.tv_sec && one.tv_nsec < other.tv_nsec);
}

static bool is_recent(struct timespec time) {
  if (is_before(time, worker_start)) return false;
  struct timespec now;
  RF_REAL(clock_gettime)(CLOCK_REALTIME, &now);
  return !is_before(now, time);
}

static stamped_file *find(const struct stat *status) {
  stamped_file *file = buckets[status->st_ino % BUCKETS];
  while (file != NULL && (file->inode != status->st_ino || file->device != status->st_dev)) {
    file = file->next;
  }
  return file;
}

static stamped_file *find_or_add(const struct stat *status) {
  stamped_file *file = find(status);
  if (file != NULL) return file;
  if (file_count == MAX_FILES) rf_abandon(RF_RUN_UNMODELLED, "changes to over 262,144 files");
  stamped_file **bucket = &buckets[status->st_ino % BUCKETS];
  file = &files[file_count++];
  *file = (stamped_file){.device = status->st_dev,
                         .inode = status->st_ino,
                         .first_seen = rf_time_of_day(),
                         .next = *bucket};
  *bucket = file;
  return file;
}

static void show(stamp *known, struct timespec *time) {
  bool is_known = !is_before(known->real, *time) && !is_before(*time, known->real);
  if (!is_known && !is_recent(*time)) return;
  if (!is_known && !known->awaits_real) known->shown = rf_time_of_day();
  known->real = *time;
  known->awaits_real = false;
  *time = known->shown;
}

// False if no run can have changed the file.
static bool show_times(struct stat *status) {
  if (rf_self == NULL) return false;
  if (!is_recent(status->st_ctim) && !is_recent(status->st_atim)) return false;
  stamped_file *file = find_or_add(status);
  show(&file->accessed, &status->st_atim);
  show(&file->modified, &status->st_mtim);
  show(&file->changed, &status->st_ctim);
  return true;
}

void rf_show_stamps(struct stat *status) {
  if (show_times(status)) rf_show_file_id(status);
}

void rf_show_birth(const struct stat *status, struct timespec *birth) {
  if (rf_self != NULL && is_recent(*birth)) *birth = find_or_add(status)->first_seen;
}

static stamp stamp_of_now(void) {
  return (stamp){.shown = rf_time_of_day(), .awaits_real = true};
}

void rf_stamp_change(const struct stat *status) {
  if (rf_self == NULL || !(S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))) return;
  stamped_file *file = find_or_add(status);
  file->modified = file->changed = stamp_of_now();
}

static bool look_at(int folder, const char *path, struct stat *status) {
  RF_KEEP_ERRNO;
  return rf_self != NULL &&
         RF_REAL(fstatat)(folder, path, status, path[0] == '\0' ? AT_EMPTY_PATH : 0) == 0;
}

void rf_stamp_change_at(int folder, const char *path) {
  struct stat status;
  if (look_at(folder, path, &status)) rf_stamp_change(&status);
}

void rf_stamp_change_of(int file) {
  if (file >= 0) rf_stamp_change_at(file, "");
}

void rf_stamp_flush(FILE *stream) {
  if (rf_self == NULL || stream == NULL || stream == stdout || !__fwriting(stream)) return;
  RF_KEEP_ERRNO;
  if (__fpending(stream) > 0) rf_stamp_change_of(fileno(stream));
}

static bool look_at_parent(int folder, const char *path, struct stat *status) {
  if (rf_self == NULL) return false;
  char parent[PATH_MAX];
  size_t size = strnlen(path, sizeof parent - 1);
  while (size > 0 && path[size - 1] == '/') size--;
  while (size > 0 && path[size - 1] != '/') size--;
  memcpy(parent, path, size);
  parent[size] = '\0';
  return look_at(folder, parent, status);
}

void rf_stamp_parent(int folder, const char *path) {
  struct stat status;
  if (look_at_parent(folder, path, &status)) rf_stamp_change(&status);
}

// Whatever did change is seen for the first time here, and so is dated now.
void rf_stamp_creation(int file, int folder, const char *path) {
  struct stat status;
  if (look_at(file, "", &status)) show_times(&status);
  if (look_at_parent(folder, path, &status)) show_times(&status);
}

static void apply(stamp *known, rf_stamp_setting setting, struct timespec real) {
  if (setting == RF_STAMP_NOW) *known = stamp_of_now();
  if (setting == RF_STAMP_GIVEN) *known = (stamp){.real = real, .shown = real};
}

void rf_stamp_setting_of(const struct stat *status, rf_stamp_setting accessed,
                         rf_stamp_setting modified) {
  if (rf_self == NULL || (accessed == RF_STAMP_KEPT && modified == RF_STAMP_KEPT)) return;
  stamped_file *file = find_or_add(status);
  apply(&file->accessed, accessed, status->st_atim);
  apply(&file->modified, modified, status->st_mtim);
  file->changed = stamp_of_now();
}
