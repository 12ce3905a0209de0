#include "supervisor/program/files/calls.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/util.h"
#include "supervisor/program/files/filter.h"
#include "supervisor/program/files/handlers.h"

// A to F stand for the call's arguments.
enum { A = INT_MIN, B, C, D, E, F };
enum { CWD = AT_FDCWD, ITSELF = RF_NO_PATH, NOFOLLOW = AT_SYMLINK_NOFOLLOW };
enum { MICROSECOND = 1000, NO_FRACTION = 0 };

// Until one of these is called, every process has the keeper's own umask and user.
static long note_umask(const rf_call *call) {
  call->keeper->has_seen_umask = true;
  return RF_PASS_ON;
}

static long note_user(const rf_call *call) {
  call->keeper->has_seen_new_user = true;
  return RF_PASS_ON;
}

// Each new thread or process of glibc's makes this call first. A run is the fork server's child.
static long note_thread(const rf_call *call) {
  const rf_keeper *keeper = call->keeper;
  long process = rf_caller_status(call, "Tgid", 10);
  if (process > 0 && process != call->thread && process != keeper->worker &&
      process != keeper->fork_server && rf_caller_status(call, "PPid", 10) != keeper->fork_server) {
    *keeper->child_has_thread = true;
  }
  return RF_PASS_ON;
}

// clang-format off
#define LOOK(name, handler, ...) {#name, SYS_##name, RF_LOOKS, handler, {__VA_ARGS__}}
#define HANDLE(name, handler, ...) {#name, SYS_##name, RF_HANDLED, handler, {__VA_ARGS__}}
#define REFUSE(name) {#name, SYS_##name, RF_REFUSED, NULL, {0}}
#define ABSENT(name) {#name, SYS_##name, RF_ABSENT, NULL, {0}}

const rf_call_kind rf_call_kinds[] = {
    HANDLE(openat, rf_on_open, A, B, C, D),
    HANDLE(ioctl, rf_on_request, B, C, D, E),
    LOOK(newfstatat, rf_on_stat, A, B, D, C),
    LOOK(statx, rf_on_statx, A, B, C, D, E),
    LOOK(statfs, rf_on_statfs, CWD, A, 0, B),
    LOOK(faccessat, rf_on_access, A, B, 0, C),
    LOOK(faccessat2, rf_on_access, A, B, D, C),
    LOOK(readlinkat, rf_on_readlink, A, B, NOFOLLOW | AT_EMPTY_PATH, C, D),
    LOOK(getxattr, rf_on_getxattr, CWD, A, 0, B, C, D),
    LOOK(lgetxattr, rf_on_getxattr, CWD, A, NOFOLLOW, B, C, D),
    LOOK(listxattr, rf_on_listxattr, CWD, A, 0, 0, B, C),
    LOOK(llistxattr, rf_on_listxattr, CWD, A, NOFOLLOW, 0, B, C),
    HANDLE(execve, rf_on_exec, CWD, A, 0),
    HANDLE(execveat, rf_on_exec, A, B, E),
    LOOK(chdir, rf_on_chdir, CWD, A),
    LOOK(fchdir, rf_on_chdir, A, ITSELF),
    LOOK(getcwd, rf_on_getcwd, A, B),
    LOOK(connect, rf_on_connect, A, B, C),
    HANDLE(bind, rf_on_bind, A, B, C),
    HANDLE(getdents64, rf_on_getdents, A, B, C),
    HANDLE(fchmod, rf_on_chmod, A, ITSELF, 0, B),
    HANDLE(fchmodat, rf_on_chmod, A, B, 0, C),
    HANDLE(fchown, rf_on_chown, A, ITSELF, 0, B, C),
    HANDLE(fchownat, rf_on_chown, A, B, E, C, D),
    HANDLE(utimensat, rf_on_utimens, A, B, D, C, 1),
    HANDLE(setxattr, rf_on_setxattr, CWD, A, 0, B, C, D, E),
    HANDLE(lsetxattr, rf_on_setxattr, CWD, A, NOFOLLOW, B, C, D, E),
    HANDLE(fsetxattr, rf_on_setxattr, A, ITSELF, 0, B, C, D, E),
    HANDLE(removexattr, rf_on_removexattr, CWD, A, 0, B),
    HANDLE(lremovexattr, rf_on_removexattr, CWD, A, NOFOLLOW, B),
    HANDLE(fremovexattr, rf_on_removexattr, A, ITSELF, 0, B),
    HANDLE(truncate, rf_on_truncate, CWD, A, 0, B),
    HANDLE(flock, rf_on_flock, A, ITSELF, 0),
    HANDLE(mkdirat, rf_on_mkdir, A, B, C),
    HANDLE(mknodat, rf_on_mknod, A, B, C, D),
    HANDLE(symlinkat, rf_on_symlink, B, C, A),
    HANDLE(linkat, rf_on_link, A, B, E, C, D),
    HANDLE(unlinkat, rf_on_unlink, A, B, C),
    HANDLE(renameat2, rf_on_rename, A, B, E, C, D),
#ifdef SYS_renameat
    HANDLE(renameat, rf_on_rename, A, B, 0, C, D),
#endif
#ifdef SYS_open  // newer processors have only the *at calls
    HANDLE(open, rf_on_open, CWD, A, B, C),
    HANDLE(creat, rf_on_open, CWD, A, O_WRONLY | O_CREAT | O_TRUNC, B),
    LOOK(stat, rf_on_stat, CWD, A, 0, B),
    LOOK(lstat, rf_on_stat, CWD, A, NOFOLLOW, B),
    LOOK(access, rf_on_access, CWD, A, 0, B),
    LOOK(readlink, rf_on_readlink, CWD, A, NOFOLLOW, B, C),
    HANDLE(chmod, rf_on_chmod, CWD, A, 0, B),
    HANDLE(chown, rf_on_chown, CWD, A, 0, B, C),
    HANDLE(lchown, rf_on_chown, CWD, A, NOFOLLOW, B, C),
    HANDLE(utime, rf_on_utimens, CWD, A, 0, B, NO_FRACTION),
    HANDLE(utimes, rf_on_utimens, CWD, A, 0, B, MICROSECOND),
    HANDLE(futimesat, rf_on_utimens, A, B, 0, C, MICROSECOND),
    HANDLE(mkdir, rf_on_mkdir, CWD, A, B),
    HANDLE(mknod, rf_on_mknod, CWD, A, B, C),
    HANDLE(symlink, rf_on_symlink, CWD, B, A),
    HANDLE(link, rf_on_link, CWD, A, 0, CWD, B),
    HANDLE(unlink, rf_on_unlink, CWD, A, 0),
    HANDLE(rmdir, rf_on_unlink, CWD, A, AT_REMOVEDIR),
    HANDLE(rename, rf_on_rename, CWD, A, 0, CWD, B),
    HANDLE(getdents, rf_on_old_getdents, A, B, C),
    ABSENT(uselib),
#endif
    HANDLE(set_robust_list, note_thread, 0),
    HANDLE(umask, note_umask, 0),
    HANDLE(setuid, note_user, 0),
    HANDLE(setreuid, note_user, 0),
    HANDLE(setresuid, note_user, 0),
    REFUSE(inotify_add_watch), REFUSE(fanotify_mark), REFUSE(chroot), REFUSE(pivot_root),
    REFUSE(mount), REFUSE(umount2), REFUSE(setns), REFUSE(swapon), REFUSE(acct),
    ABSENT(openat2), ABSENT(io_uring_setup), ABSENT(name_to_handle_at), ABSENT(open_by_handle_at),
    ABSENT(open_tree), ABSENT(move_mount), ABSENT(fsopen), ABSENT(fspick), ABSENT(mount_setattr),
    ABSENT(landlock_create_ruleset),
    {0},
};
// clang-format on

// The keeper would act with its own rights. A thread's folder under /proc belongs to its user.
static bool is_another_user(const rf_call *call) {
  struct stat status;
  rf_link link = rf_link_to(call, AT_FDCWD);
  link.path[strlen(link.path) - strlen("/cwd")] = '\0';
  return stat(link.path, &status) == 0 && status.st_uid != geteuid();
}

long rf_handle(rf_call *call, const struct seccomp_data *made) {
  if (made->arch != RF_OWN_ARCHITECTURE) return rf_refuse(call, "it runs a 32-bit program");
  const rf_call_kind *kind = rf_call_kinds;
  while (kind->name != NULL && kind->number != made->nr) kind++;
  if (kind->handler == NULL) return rf_refuse(call, "it calls %s", kind->name);
  if (kind->role == RF_LOOKS && !call->view->has_changes) return RF_PASS_ON;
  if (call->keeper->has_seen_new_user && kind->handler != note_user && is_another_user(call)) {
    return rf_refuse(call, "it calls %s as another user", kind->name);
  }
  for (size_t i = 0; i < RF_COUNT(call->words); i++) {
    long word = kind->words[i];
    call->words[i] = word <= F ? (long)made->args[word - A] : word;
  }
  return kind->handler(call);
}
