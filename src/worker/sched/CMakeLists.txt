# Built once, with no sanitizer: it must stay invisible to TSan.
add_library(riffle_sched OBJECT
  choice.c delay.c fair.c fingerprint.c object.c observe.c real.c recurrence.c run.c spin.c
  start_up.c step.c stuck.c trace.c wait.c
  backend/fiber.c backend/fiber_locals.c backend/fiber_storage.c backend/fiber_switch.c
  backend/revival.c backend/turns.c
  memory/atomics.c memory/fences.c memory/flow.c memory/hooked.c memory/paths.c memory/plain.c
  memory/stores.c memory/views.c
  model/access.c model/barrier.c model/c11.c model/cancel.c model/clock.c model/cond.c model/futex.c
  model/attributes.c model/handles.c model/layout.c
  model/mutex.c model/once.c model/robust.c model/rwlock.c model/semaphore.c model/spinlock.c
  model/stdio.c model/thread.c model/unmodelled.c
  policy/few_preemptions.c policy/explore.c policy/history.c policy/contention.c
  policy/script.c policy/search.c
  strategy/ambush.c strategy/pct.c strategy/pos.c strategy/random.c strategy/site.c
  strategy/steer.c strategy/surw.c)
rf_configure_runtime(riffle_sched)
target_compile_options(riffle_sched PRIVATE -fomit-frame-pointer)
if(RIFFLE_READS_CODE)
  target_sources(riffle_sched PRIVATE memory/instruction.c)
  target_include_directories(riffle_sched SYSTEM PRIVATE ${RIFFLE_zydis_INCLUDE_DIR})
else()
  target_sources(riffle_sched PRIVATE memory/instruction_absent.c)
endif()
