// The seccomp filter that stops the calls of calls.h.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_FILTER_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_FILTER_H

#include <linux/audit.h>
#include <stdbool.h>

#if defined(__x86_64__)
#define RF_OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define RF_OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define RF_OWN_ARCHITECTURE 0
#endif

// For this process and all that it starts, for good. Gives the listener, or -1 and errno.
int rf_install_filter(bool stops_new_threads);

#endif
