#include "worker/preload/check.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/preload/fork.h"

enum { SHOWN_BYTES = 200 };

static int run_check(int output, int said) {
  lseek(output, 0, SEEK_SET);
  pid_t child = rf_fork_unseen();
  if (child == 0) {
    dup2(output, STDIN_FILENO);
    dup2(said, STDOUT_FILENO);
    dup2(said, STDERR_FILENO);
    execl("/bin/sh", "sh", "-c", rf_share->job.check, (char *)NULL);
    _exit(127);
  }
  int status = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
    rf_give_up("cannot run --check: %s", strerror(errno));
  }
  return status;
}

bool rf_check_fails(int output, char why[RF_MESSAGE_SIZE]) {
  // The watchdog allows a run far less time than this state.
  rf_share->record.state = RF_RECORD_CHECKING;
  int said = memfd_create("check", MFD_CLOEXEC);
  int status = run_check(output, said);
  rf_share->record.state = RF_RECORD_FINISHED;
  char words[SHOWN_BYTES + 1] = "";
  ssize_t size = pread(said, words, SHOWN_BYTES, 0);
  close(said);
  while (size > 0 && (words[size - 1] == '\n' || words[size - 1] == '.')) words[--size] = '\0';
  for (ssize_t i = 0; i < size; i++) {
    if (words[i] < ' ' || words[i] > '~') words[i] = words[i] == '\n' ? ' ' : '?';
  }
  bool has_exited = WIFEXITED(status);
  snprintf(why, RF_MESSAGE_SIZE, "--check %s %d%s%s", has_exited ? "exited" : "died of signal",
           has_exited ? WEXITSTATUS(status) : WTERMSIG(status), size > 0 ? ": " : "", words);
  return status != 0;
}
