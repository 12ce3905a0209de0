// A shutdown leaves the closing to a late sender, and does not look whether that is still there.
// See it open | begin to drain | sign in as late | see that | sign out | hand over, to nobody.
#include "deep.h"

static rf_mutex lock = RF_MUTEX_INIT;
static struct state {
  bool is_draining, is_handed_over;
  unsigned late_senders, sent, closes, pings;
} the;

static void set_up(void) {
  the = (struct state){0};
}

static void ping(void) {
  rf_lock(&lock);
  the.pings++;
  rf_unlock(&lock);
}

static void send_message(void) {
  rf_lock(&lock);
  bool is_refused = the.is_draining;
  rf_unlock(&lock);
  if (is_refused) return;
  rf_event("the sender encodes its message");
  rf_lock(&lock);
  if (!the.is_draining) {
    the.sent++;
  } else if (the.closes == 0) {
    the.late_senders++;
    rf_unlock(&lock);
    rf_event("the sender flushes it itself");
    rf_lock(&lock);
    the.closes += --the.late_senders == 0 && the.is_handed_over;
  }
  rf_unlock(&lock);
}

static void shut_down(void) {
  rf_lock(&lock);
  the.is_draining = true;
  rf_unlock(&lock);
  rf_event("the queue is flushed");
  rf_lock(&lock);
  if (the.late_senders == 0) {
    the.closes++;
  } else {
    rf_unlock(&lock);
    rf_event("the listeners hear of a delay");
    rf_lock(&lock);
    the.is_handed_over = true;
    the.closes += rf_deep_is_fixed() && the.late_senders == 0;
  }
  rf_unlock(&lock);
}

static void check(void) {
  rf_assert(the.closes == 1);
}

const rf_deep_bug rf_deep_drain = {set_up, ping, {send_message, shut_down}, check};
