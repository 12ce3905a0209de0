// The reads, writes and closes inside stdio, which no interposer sees. glibc makes them through
// tables of functions that it exports, so those are changed.
#include <dlfcn.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "worker/faults/begin.h"
#include "worker/faults/faults.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/sched/model/process.h"
#include "worker/sched/real.h"

enum { TABLE_WORDS = 21 };

static ssize_t (*real_read)(FILE *stream, void *bytes, ssize_t size);
static ssize_t (*real_write)(FILE *stream, const void *bytes, ssize_t size);
static int (*real_close)(FILE *stream);

static bool may_go_ahead(const FILE *stream, short direction, size_t *size, const void *site) {
  return rf_process.await_stream == NULL ||
         rf_process.await_stream(stream->_fileno, direction, size, site);
}

static ssize_t read_stream(FILE *stream, void *bytes, ssize_t size) {
  size_t allowed = (size_t)size;
  if (!may_go_ahead(stream, POLLIN, &allowed, RF_SITE)) return -1;
  if (rf_read_fails("read", stream->_fileno, &allowed, 0, RF_SITE)) return -1;
  return real_read(stream, bytes, (ssize_t)allowed);
}

// Like the real one, it goes on after a short write, and marks the stream after a failed one.
static ssize_t write_stream(FILE *stream, const void *bytes, ssize_t size) {
  rf_share->tally.flushed_at_exit |= rf_process.has_quit && rf_fault_kinds >> RF_CHOICE_WRITE & 1;
  ssize_t done = 0;
  while (done < size) {
    size_t allowed = (size_t)(size - done);
    if (!may_go_ahead(stream, POLLOUT, &allowed, RF_SITE) ||
        rf_write_fails("write", stream->_fileno, &allowed, RF_SITE)) {
      stream->_flags |= _IO_ERR_SEEN;
      break;
    }
    ssize_t written = real_write(stream, (const char *)bytes + done, (ssize_t)allowed);
    if (written > 0) done += written;
    if (written != (ssize_t)allowed) break;
  }
  return done;
}

static int close_stream(FILE *stream) {
  if (!rf_sync_fails("close", stream->_fileno, RF_SITE)) return real_close(stream);
  RF_KEEP_ERRNO;
  real_close(stream);
  return -1;
}

// By its value, since the table's layout is glibc's own affair.
static void replace(const char *table_name, const void *old, void *new) {
  void **table = dlsym(RTLD_NEXT, table_name);
  uintptr_t page = (uintptr_t)getpagesize();
  for (size_t i = 0; i < TABLE_WORDS && table != NULL && old != NULL; i++) {
    if (table[i] != old) continue;
    if (mprotect((void *)((uintptr_t)&table[i] & -page), page, PROT_READ | PROT_WRITE) != 0) break;
    table[i] = new;
    return;
  }
  rf_give_up("cannot reach the calls inside this C library's stdio, by %s", table_name);
}

void rf_streams_set_up(void) {
  if (real_read != NULL) return;
  *(void **)&real_read = dlsym(RTLD_NEXT, "_IO_file_read");
  *(void **)&real_write = dlsym(RTLD_NEXT, "_IO_file_write");
  *(void **)&real_close = dlsym(RTLD_NEXT, "_IO_file_close");
  static const char *const tables[] = {"_IO_file_jumps", "_IO_wfile_jumps"};
  for (size_t i = 0; i < 2; i++) {
    replace(tables[i], (void *)real_read, (void *)read_stream);
    replace(tables[i], (void *)real_write, (void *)write_stream);
    replace(tables[i], (void *)real_close, (void *)close_stream);
  }
}
