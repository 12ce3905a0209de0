// Calls that make a descriptor which forks would share. Just before one is the last chance to
// start late.
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "worker/preload/late.h"
#include "worker/sched/real.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define MAKER(name, parameters, arguments) \
  RF_DECLARE_REAL(name);                   \
  RF_INTERPOSE int name parameters {       \
    rf_consider_starting_late();           \
    return RF_REAL(name) arguments;        \
  }                                        \
  struct rf_needs_a_semicolon
// NOLINTEND(bugprone-macro-parentheses)

MAKER(pipe, (int ends[2]), (ends));
MAKER(pipe2, (int ends[2], int flags), (ends, flags));
MAKER(socket, (int domain, int type, int protocol), (domain, type, protocol));
MAKER(socketpair, (int domain, int type, int protocol, int ends[2]),
      (domain, type, protocol, ends));
MAKER(eventfd, (unsigned count, int flags), (count, flags));
MAKER(epoll_create1, (int flags), (flags));

RF_ALIAS(pipe, __pipe);
