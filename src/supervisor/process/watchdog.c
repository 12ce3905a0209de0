#include "supervisor/process/watchdog.h"

#include <glob.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/util.h"

// Calls `visit` with the first line of /proc/PROCESS/task/*/`file`.
static void each_thread(pid_t process, const char *file, void (*visit)(const char *, void *),
                        void *argument) {
  char pattern[64];
  snprintf(pattern, sizeof pattern, "/proc/%d/task/*/%s", process, file);
  glob_t paths;
  if (glob(pattern, GLOB_NOSORT, NULL, &paths) != 0) return;
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    FILE *opened = fopen(paths.gl_pathv[i], "re");
    if (opened == NULL) continue;
    char line[256];
    if (fgets(line, sizeof line, opened) != NULL) visit(line, argument);
    fclose(opened);
  }
  globfree(&paths);
}

// A thread that waits for a core or a disk, or is stopped, is not asleep by its own doing.
static void note_if_awake(const char *stat, void *awake) {
  const char *name_end = strrchr(stat, ')');
  if (name_end != NULL && strchr("RDTt", name_end[2]) != NULL) *(bool *)awake = true;
}

static double cpu_seconds(pid_t process) {
  clockid_t clock = 0;
  struct timespec used;
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &used) != 0) return 0;
  return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

void rf_watchdog_tick(rf_watchdog *watchdog, pid_t process, uint64_t progress) {
  if (progress != watchdog->progress) {
    *watchdog = (rf_watchdog){.progress = progress};
    return;
  }
  double cpu_s = cpu_seconds(process);
  if (watchdog->ticks++ == 0) watchdog->first_cpu_s = cpu_s;
  watchdog->busy_s = cpu_s - watchdog->first_cpu_s;
  bool awake = false;
  each_thread(process, "stat", note_if_awake, &awake);
  if (!awake) watchdog->asleep_ticks++;
}

#define CALL(name) {SYS_##name, #name}

static void note_call(const char *line, void *outcome) {
  static const struct {
    long number;
    const char *name;
  } calls[] = {CALL(read),        CALL(write),         CALL(readv),           CALL(writev),
               CALL(recvfrom),    CALL(recvmsg),       CALL(sendto),          CALL(sendmsg),
               CALL(accept),      CALL(accept4),       CALL(connect),         CALL(openat),
               CALL(ppoll),       CALL(pselect6),      CALL(wait4),           CALL(waitid),
               CALL(flock),       CALL(fcntl),         CALL(msgrcv),          CALL(semtimedop),
               CALL(epoll_pwait), CALL(rt_sigsuspend), CALL(rt_sigtimedwait), CALL(mq_timedreceive),
               CALL(io_getevents)};
  char *end = NULL;
  long number = strtol(line, &end, 10);
  for (size_t i = 0; i < RF_COUNT(calls) && end != line; i++) {
    if (calls[i].number == number) *(const char **)outcome = calls[i].name;
  }
}

const char *rf_blocking_call(pid_t process) {
  const char *name = "futex";
  each_thread(process, "syscall", note_call, (void *)&name);
  return name;
}
