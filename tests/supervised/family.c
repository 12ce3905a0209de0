// Starts a child, a grandchild in a session of its own, and an orphan. Each holds the FIFO "alive"
// open, writes a byte to it, and sleeps. With LEAVE set, the run ends without waiting for them.
#include <pthread.h>
#include <stdlib.h>

#include "riffle/test.h"

static void *do_nothing(void *unused) {
  return unused;
}

void rf_test(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, do_nothing, NULL);
  pthread_join(thread, NULL);
  const char *script =
      "exec 3>alive; linger='printf x >&3; exec sleep 60'\n"
      "setsid sh -c \"$linger\" & (setsid sh -c \"$linger\" &) ; sh -c \"$linger\" &\n"
      "[ \"$LEAVE\" ] || wait";
  if (system(script) != 0) abort();  // NOLINT(cert-env33-c)
}

#ifndef AS_TARGET
int main(void) {
  rf_test();
  return 0;
}
#endif
