#include "supervisor/process/watchdog.h"

#include <sys/syscall.h>
#include <time.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"
#include "supervisor/process/processes.h"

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
  // A thread that waits for a core or a disk, or is stopped, is not asleep by its own doing.
  if (!rf_has_thread_in(process, "RDTt")) watchdog->asleep_ticks++;
}

#define CALL(name) {SYS_##name, #name}

const char *rf_blocking_call(pid_t process) {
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
  const char *name = "futex";
  RF_SCOPED char *folder = rf_format("/proc/%d/task", process);
  RF_SCOPED_BY(rf_free_list) char **threads = rf_list_folder(folder);
  for (char **thread = threads; thread != NULL && *thread != NULL; thread++) {
    RF_SCOPED char *path = rf_format("%s/%s/syscall", folder, *thread);
    RF_SCOPED char *line = rf_read_file(path, 256, &(size_t){0});
    char *end = line;
    long number = line != NULL ? strtol(line, &end, 10) : 0;
    for (size_t i = 0; i < RF_COUNT(calls) && end != line; i++) {
      if (calls[i].number == number) name = calls[i].name;
    }
  }
  return name;
}
