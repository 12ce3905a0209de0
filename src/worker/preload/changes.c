#include "worker/preload/changes.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(syscall);

static bool has_no_keeper;
static pid_t keeper;
static size_t mark;

static long ask(rf_keeper_request request, void *first, size_t second, size_t third) {
  if (has_no_keeper) return 0;
  long result =
      TEMP_FAILURE_RETRY(RF_REAL(syscall)(SYS_ioctl, -1L, (long)request, first, second, third));
  has_no_keeper = result < 0 && errno == EBADF;
  return has_no_keeper ? 0 : result;
}

__attribute__((noreturn)) static void give_up_unanswered(void) {
  rf_share->record.finding_count = 0;
  rf_give_up("the keeper of the program's files did not answer: %s", strerror(errno));
}

static long insist(rf_keeper_request request, void *first, size_t second, size_t third) {
  long result = ask(request, first, second, third);
  if (result < 0) give_up_unanswered();
  return result;
}

void rf_files_keep_changes(void) {
  RF_KEEP_ERRNO;
  mark = (size_t)insist(RF_KEEPER_MARK, NULL, 0, 0);
}

bool rf_files_begin_run(void) {
  RF_KEEP_ERRNO;
  keeper = (pid_t)ask(RF_KEEPER_BEGIN_RUN, NULL, mark, 0);
  if (keeper < 0 && errno == ESTALE) return false;
  if (keeper < 0) give_up_unanswered();
  return true;
}

bool rf_files_are_kept_apart(void) {
  return !has_no_keeper;
}

void rf_files_end_run(bool is_traced, bool has_failed) {
  RF_KEEP_ERRNO;
  char reason[RF_MESSAGE_SIZE];
  if (insist(RF_KEEPER_END_RUN, reason, is_traced, has_failed) == 0) return;
  rf_share->record.finding_count = 0;
  rf_give_up("%s", reason);
}

void rf_each_changed_file(void (*visit)(const char *path, rf_change change, void *context),
                          void *context) {
  static char page[4 * PATH_MAX];
  size_t count = 0;
  for (long size; (size = insist(RF_KEEPER_LIST_CHANGES, page, sizeof page, count)) > 0;) {
    for (const char *at = page; at < page + size; at += 1 + strlen(at + 1) + 1, count++) {
      visit(at + 1, (rf_change)at[0], context);
    }
  }
}

void rf_show_file_id(struct stat *status) {
  if (!S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode) && !S_ISLNK(status->st_mode)) return;
  RF_KEEP_ERRNO;
  rf_file_id id = rf_id_of(status);
  ask(RF_KEEPER_SHOW_ID, &id, 0, 0);
  status->st_dev = id.device;
  status->st_ino = id.inode;
}

bool rf_is_keeper(pid_t process) {
  return process == keeper;
}
