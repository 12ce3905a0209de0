# Built once, with no sanitizer: it must stay invisible to TSan.
add_library(riffle_sched OBJECT
  fair.c free.c object.c observe.c real.c run.c step.c stuck.c trace.c wait.c
  backend/fiber.c backend/fiber_switch.c backend/turns.c
  model/clock.c model/cond.c model/mutex.c model/once.c model/thread.c model/unmodelled.c
  policy/calm.c policy/explore.c policy/history.c policy/script.c policy/search.c
  strategy/pct.c strategy/pos.c strategy/random.c strategy/site.c strategy/surw.c)
rf_configure_runtime(riffle_sched)
