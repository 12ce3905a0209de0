// A system call that waits for the keeper, and the process that made it.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_CALL_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_CALL_H

#include "supervisor/program/files/keeper.h"

// A handler gives the call's result, -errno, or one of these.
#define RF_PASS_ON LONG_MIN         // the kernel is to make the call as it stands
#define RF_ANSWERED (LONG_MIN + 1)  // it has been answered, or will be

typedef struct {
  rf_keeper *keeper;
  rf_view *view;
  uint64_t id;
  pid_t thread;
  long words[7];  // its arguments, in the order that its handler takes them
} rf_call;

typedef long rf_handler(const rf_call *call);

void rf_answer(const rf_call *call, long result);
// For -1, gives -errno.
long rf_or_errno(long result);
// Leaves the run unjudged. The text follows "cannot keep the run's files apart: ". Gives -ENOSYS.
__attribute__((format(printf, 2, 3))) int rf_refuse(const rf_call *call, const char *format, ...);
// The same, as "DOING PATH", and then why if `error` is not 0.
int rf_refuse_at(const rf_call *call, const char *doing, const rf_entry *entry, int error);
// The same, but only if the run then fails.
void rf_doubt_at(const rf_call *call, const char *doing, const rf_entry *entry);
// Has a new process make the call, since it may block. Gives RF_ANSWERED.
long rf_answer_aside(const rf_call *call, long (*make)(const rf_call *, const void *),
                     const void *argument);

// The caller's memory. These give 0 or -errno.
int rf_fetch(const rf_call *call, long address, void *bytes, size_t size);
int rf_fetch_text(const rf_call *call, long address, char text[PATH_MAX]);
int rf_deliver(const rf_call *call, long address, const void *bytes, size_t size);

// The number after `key` in /proc/THREAD/status, or -1.
long rf_caller_status(const rf_call *call, const char *key, int base);
mode_t rf_caller_umask(const rf_call *call);

typedef struct {
  off_t position;
  int flags;
  bool has_lock;
} rf_descriptor_state;

// The link under /proc for one of the caller's descriptors, or for AT_FDCWD.
typedef struct {
  char path[48];
} rf_link;

rf_link rf_link_to(const rf_call *call, int descriptor);
bool rf_read_descriptor(const rf_call *call, int descriptor, rf_descriptor_state *state);
// Puts `file` in the place of one of the caller's descriptors, with that state.
bool rf_replace_descriptor(const rf_call *call, int descriptor, int file,
                           const rf_descriptor_state *state);
// Makes `file`, which it closes, the call's result. -1 stands for errno.
long rf_answer_with_file(const rf_call *call, int file, int open_flags);

#endif
