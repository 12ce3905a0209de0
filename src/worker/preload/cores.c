#include "worker/preload/cores.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "worker/preload/ids.h"
#include "worker/preload/machine.h"
#include "worker/sched/model/cancel.h"
#include "worker/sched/real.h"

RF_DECLARE_REAL(sched_getaffinity);
RF_DECLARE_REAL(sched_setaffinity);
RF_DECLARE_REAL(pthread_getaffinity_np);
RF_DECLARE_REAL(pthread_setaffinity_np);
RF_DECLARE_REAL(pthread_getattr_np);
RF_DECLARE_REAL(sched_getcpu);
RF_DECLARE_REAL(getcpu);
RF_DECLARE_REAL(get_nprocs);
RF_DECLARE_REAL(get_nprocs_conf);

static bool has_chosen[RF_THREAD_ROOM];
static cpu_set_t affinities[RF_THREAD_ROOM];

static const cpu_set_t *affinity_of(const rf_thread *thread) {
  return thread != NULL && has_chosen[thread->id] ? &affinities[thread->id] : NULL;
}

const cpu_set_t *rf_chosen_cores(void) {
  return affinity_of(rf_self);
}

static cpu_set_t cores_of(const rf_thread *thread) {
  if (affinity_of(thread) != NULL) return *affinity_of(thread);
  cpu_set_t cores = {0};
  for (size_t core = rf_shown_cores(); core-- > 0;) CPU_SET(core, &cores);
  return cores;
}

// The kernel deals in whole words.
static size_t mask_bytes(void) {
  const size_t word_bits = 8 * sizeof(long);
  return (rf_shown_cores() + word_bits - 1) / word_bits * sizeof(long);
}

static int read_cores(const rf_thread *thread, size_t size, cpu_set_t *cores) {
  if (size < mask_bytes() || size % sizeof(long) != 0) return EINVAL;
  const cpu_set_t own = cores_of(thread);
  memset(cores, 0, size);
  memcpy(cores, &own, mask_bytes());
  return 0;
}

// With no thread, it only checks the cores.
static int choose_cores(const rf_thread *thread, size_t size, const cpu_set_t *wanted) {
  cpu_set_t cores = {0};
  for (size_t core = rf_shown_cores(); core-- > 0;) {
    if (CPU_ISSET_S(core, size, wanted)) CPU_SET(core, &cores);
  }
  if (CPU_COUNT(&cores) == 0) return EINVAL;
  if (thread == NULL) return 0;
  has_chosen[thread->id] = true;
  affinities[thread->id] = cores;
  return 0;
}

// Attributes that name none answer with every core that could be named.
static bool names_cores(const pthread_attr_t *attributes, cpu_set_t *cores) {
  return attributes != NULL && pthread_attr_getaffinity_np(attributes, sizeof *cores, cores) == 0 &&
         CPU_COUNT(cores) < CPU_SETSIZE;
}

int rf_check_cores(const pthread_attr_t *attributes) {
  cpu_set_t cores;
  return names_cores(attributes, &cores) ? choose_cores(NULL, sizeof cores, &cores) : 0;
}

void rf_inherit_cores(const rf_thread *created, const pthread_attr_t *attributes) {
  cpu_set_t named;
  const cpu_set_t *cores = names_cores(attributes, &named) ? &named : rf_chosen_cores();
  has_chosen[created->id] = false;
  if (cores != NULL) choose_cores(created, sizeof *cores, cores);
}

static bool is_shown_for(pid_t task) {
  return rf_shown_cores() != 0 &&
         (task == 0 || tgkill(rf_real_process_id(), rf_real_id(task), 0) == 0);
}

// Only the caller and the main thread can be told by number. Any other is taken to have all cores.
static const rf_thread *thread_numbered(pid_t task) {
  if (rf_self == NULL || task == 0 || task == gettid()) return rf_self;
  return task == getpid() ? &rf_sched.threads[0] : NULL;
}

static const rf_thread *thread_with(pthread_t handle) {
  return rf_self != NULL ? rf_find_thread(handle) : NULL;
}

RF_INTERPOSE int sched_getaffinity(pid_t task, size_t size, cpu_set_t *cores) {
  if (!is_shown_for(task)) return RF_REAL(sched_getaffinity)(task, size, cores);
  return rf_through_errno(read_cores(thread_numbered(task), size, cores));
}

long rf_read_cores_as_kernel(pid_t task, size_t size, cpu_set_t *cores) {
  return sched_getaffinity(task, size, cores) == 0 ? (long)mask_bytes() : -1;
}

RF_INTERPOSE int sched_setaffinity(pid_t task, size_t size, const cpu_set_t *cores) {
  if (!is_shown_for(task)) return RF_REAL(sched_setaffinity)(task, size, cores);
  return rf_through_errno(choose_cores(thread_numbered(task), size, cores));
}

RF_INTERPOSE int pthread_getaffinity_np(pthread_t handle, size_t size, cpu_set_t *cores) {
  if (rf_shown_cores() == 0) return RF_REAL(pthread_getaffinity_np)(handle, size, cores);
  return read_cores(thread_with(handle), size, cores);
}

RF_INTERPOSE int pthread_setaffinity_np(pthread_t handle, size_t size, const cpu_set_t *cores) {
  if (rf_shown_cores() == 0) return RF_REAL(pthread_setaffinity_np)(handle, size, cores);
  return choose_cores(thread_with(handle), size, cores);
}

// Beneath the model every thread is joinable, and pinned.
RF_INTERPOSE int pthread_getattr_np(pthread_t handle, pthread_attr_t *attributes) {
  int error = RF_REAL(pthread_getattr_np)(handle, attributes);
  const rf_thread *thread = thread_with(handle);
  if (error != 0 || thread == NULL) return error;
  if (thread->detached) pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_DETACHED);
  const cpu_set_t cores = cores_of(thread);
  return pthread_attr_setaffinity_np(attributes, mask_bytes(), &cores);
}

// A thread runs on the first of its cores.
RF_INTERPOSE int sched_getcpu(void) {
  if (rf_shown_cores() == 0) return RF_REAL(sched_getcpu)();
  const cpu_set_t *cores = rf_chosen_cores();
  size_t core = 0;
  while (cores != NULL && !CPU_ISSET(core, cores)) core++;
  return (int)core;
}

RF_INTERPOSE int getcpu(unsigned *core, unsigned *node) {
  int result = RF_REAL(getcpu)(core, node);
  if (core != NULL) *core = (unsigned)sched_getcpu();
  return result;
}

RF_INTERPOSE int get_nprocs(void) {
  return rf_shown_cores() != 0 ? (int)rf_shown_cores() : RF_REAL(get_nprocs)();
}

RF_INTERPOSE int get_nprocs_conf(void) {
  return rf_shown_cores() != 0 ? (int)rf_shown_cores() : RF_REAL(get_nprocs_conf)();
}

// Allocators and sanitizers call this as they start, when no look-up is safe. So the real one is
// reached by its other name, which the library's headers use only for constants.
RF_INTERPOSE long sysconf(int name) {
  bool counts_cores = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return counts_cores && rf_shown_cores() != 0 ? rf_shown_cores() : __sysconf(name);
}
