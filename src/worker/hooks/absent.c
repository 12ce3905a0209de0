// The rest of what instrumented code may call when there is no real TSan. Libraries make some of
// these calls themselves, since the instrumentation has them believe that they run under one.

static long do_nothing(void) {
  return 0;
}

#define NOTHING(name) long name(void) __attribute__((weak, alias("do_nothing")))

NOTHING(__tsan_init);
NOTHING(__tsan_ignore_thread_begin);
NOTHING(__tsan_ignore_thread_end);
NOTHING(__tsan_acquire);
NOTHING(__tsan_release);
NOTHING(__tsan_mutex_create);
NOTHING(__tsan_mutex_destroy);
NOTHING(__tsan_mutex_pre_lock);
NOTHING(__tsan_mutex_post_lock);
NOTHING(__tsan_mutex_pre_unlock);
NOTHING(__tsan_mutex_post_unlock);
NOTHING(__tsan_mutex_pre_signal);
NOTHING(__tsan_mutex_post_signal);
NOTHING(__tsan_mutex_pre_divert);
NOTHING(__tsan_mutex_post_divert);
NOTHING(AnnotateHappensBefore);
NOTHING(AnnotateHappensAfter);
NOTHING(AnnotateBenignRaceSized);
NOTHING(AnnotateIgnoreReadsBegin);
NOTHING(AnnotateIgnoreReadsEnd);
NOTHING(AnnotateIgnoreWritesBegin);
NOTHING(AnnotateIgnoreWritesEnd);
