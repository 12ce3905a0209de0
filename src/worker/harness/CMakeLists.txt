set(faults aim.c allocators.c calls.c faults.c interposers.c interrupts.c new.c paths.c stacks.c
           streams.c)
list(TRANSFORM faults PREPEND ../faults/)
add_library(riffle_harness OBJECT ${faults}
  countdowns.c draws.c events.c execute.c explore.c findings.c focus.c format.c heap.c identity.c
  guide.c input.c last_words.c leaks.c long_runs.c mix.c pairs.c reach.c sanitizers.c spread.c
  screening.c threads.c trial.c worker.c
  ${PROJECT_SOURCE_DIR}/stress/engine.c ${PROJECT_SOURCE_DIR}/stress/runner.c)
rf_configure_runtime(riffle_harness)

set(runtime $<TARGET_OBJECTS:riffle_sched> $<TARGET_OBJECTS:riffle_protocol_objects>
            $<TARGET_OBJECTS:riffle_harness>)
rf_add_library(riffle_fuzzer LINK m ${CMAKE_DL_LIBS}
  SOURCES ${runtime} ${PROJECT_SOURCE_DIR}/fuzz/entry.c ${PROJECT_SOURCE_DIR}/fuzz/mutator.c
          ${PROJECT_SOURCE_DIR}/fuzz/counters.c)
rf_mark_runtime(riffle_fuzzer)
rf_add_library(riffle_testing SOURCES ${runtime} testing.c LINK m ${CMAKE_DL_LIBS})
set_target_properties(riffle_testing PROPERTIES EXCLUDE_FROM_ALL ON)

rf_add_unit_test(sched SOURCES ../sched/sched_test.c draws_test.c explore_test.c
                 focus_test.c heap_test.c SCHEDULER)
