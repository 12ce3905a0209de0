#include "supervisor/program/files/filter.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/filter.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/util.h"
#include "supervisor/program/files/calls.h"

#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif

// Calls that came after Linux 6.4 are absent, since any of them might change a file.
enum { FIRST_UNKNOWN_CALL = 451 };

typedef struct {
  struct sock_filter code[512];
  unsigned short size;
} program;

static void add(program *filter, uint16_t code, uint32_t operand, uint8_t if_so, uint8_t if_not) {
  assert(filter->size < RF_COUNT(filter->code));
  filter->code[filter->size++] = (struct sock_filter){code, if_so, if_not, operand};
}

static void load(program *filter, size_t offset) {
  add(filter, BPF_LD | BPF_W | BPF_ABS, (uint32_t)offset, 0, 0);
}

// Its lower half.
static void load_argument(program *filter, size_t index) {
  load(filter, offsetof(struct seccomp_data, args) + index * sizeof(uint64_t));
}

static void give(program *filter, uint32_t action) {
  add(filter, BPF_RET | BPF_K, action, 0, 0);
}

static void give_if(program *filter, uint16_t test, uint32_t operand, uint32_t action) {
  add(filter, BPF_JMP | test | BPF_K, operand, 0, 1);
  give(filter, action);
}

// What is added between these two is for one call, and must give an action.
static unsigned begin_call(program *filter, long number) {
  add(filter, BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)number, 0, 0);
  return filter->size;
}

static void end_call(program *filter, unsigned begun, uint32_t otherwise) {
  give(filter, otherwise);
  filter->code[begun - 1].jf = (uint8_t)(filter->size - begun);
}

// fstat is one of these calls, with a descriptor and AT_EMPTY_PATH, and is far too common to stop.
static void spare_fstat(program *filter, long number, size_t flags_index) {
  unsigned begun = begin_call(filter, number);
  load_argument(filter, 0);
  give_if(filter, BPF_JEQ, (uint32_t)AT_FDCWD, SECCOMP_RET_USER_NOTIF);
  load_argument(filter, flags_index);
  give_if(filter, BPF_JSET, AT_EMPTY_PATH, SECCOMP_RET_ALLOW);
  end_call(filter, begun, SECCOMP_RET_USER_NOTIF);
}

// Some ioctls change a file through a read-only descriptor. Not every file system has them.
static void sort_ioctls(program *filter) {
  static const uint32_t changers[] = {FS_IOC_SETFLAGS, FS_IOC_SETVERSION, FS_IOC_FSSETXATTR,
                                      FS_IOC_ENABLE_VERITY, FS_IOC_SET_ENCRYPTION_POLICY};
  const uint32_t unsupported = SECCOMP_RET_ERRNO | EOPNOTSUPP;
  unsigned begun = begin_call(filter, SYS_ioctl);
  load_argument(filter, 1);
  for (uint32_t request = RF_KEEPER_BEGIN_RUN; request <= RF_KEEPER_SHOW_ID; request++) {
    give_if(filter, BPF_JEQ, request, SECCOMP_RET_USER_NOTIF);
  }
  for (size_t i = 0; i < RF_COUNT(changers); i++)
    give_if(filter, BPF_JEQ, changers[i], unsupported);
  add(filter, BPF_ALU | BPF_AND | BPF_K, _IOC_TYPEMASK << _IOC_TYPESHIFT, 0, 0);
  give_if(filter, BPF_JEQ, BTRFS_IOCTL_MAGIC << _IOC_TYPESHIFT, unsupported);
  end_call(filter, begun, SECCOMP_RET_ALLOW);
}

static void write_filter(program *filter, bool stops_new_threads) {
  const uint32_t absent = SECCOMP_RET_ERRNO | ENOSYS;
  load(filter, offsetof(struct seccomp_data, arch));
  add(filter, BPF_JMP | BPF_JEQ | BPF_K, RF_OWN_ARCHITECTURE, 1, 0);
  give(filter, SECCOMP_RET_USER_NOTIF);
  load(filter, offsetof(struct seccomp_data, nr));
  give_if(filter, BPF_JGE, FIRST_UNKNOWN_CALL, absent);
  spare_fstat(filter, SYS_newfstatat, 3);
  spare_fstat(filter, SYS_statx, 2);
  sort_ioctls(filter);
  if (!stops_new_threads) give_if(filter, BPF_JEQ, SYS_set_robust_list, SECCOMP_RET_ALLOW);
  for (const rf_call_kind *kind = rf_call_kinds; kind->name != NULL; kind++) {
    uint32_t action = kind->role == RF_ABSENT ? absent : SECCOMP_RET_USER_NOTIF;
    give_if(filter, BPF_JEQ, (uint32_t)kind->number, action);
  }
  give(filter, SECCOMP_RET_ALLOW);
}

// Once the keeper has a call, no handled signal may interrupt it, or it could be made twice.
int rf_install_filter(bool stops_new_threads) {
  errno = ENOSYS;
  if (RF_OWN_ARCHITECTURE == 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return -1;
  program filter = {0};
  write_filter(&filter, stops_new_threads);
  return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                      SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
                      &(struct sock_fprog){filter.size, filter.code});
}
