# What `riffle run` finds in lib/riffle, in a build tree and in a prefix alike.
set(folder ${RIFFLE_BINARY_DIR}/lib/riffle)

# The preloaded runtime: the scheduler and harness again, built to come in front of everything.
set(sources)
foreach(library riffle_sched riffle_harness)
  get_target_property(directory ${library} SOURCE_DIR)
  get_target_property(files ${library} SOURCES)
  foreach(file IN LISTS files)
    get_filename_component(file ${file} ABSOLUTE BASE_DIR ${directory})
    list(APPEND sources ${file})
  endforeach()
endforeach()
list(FILTER sources EXCLUDE REGEX "/(unmodelled|new)\\.c$")
add_library(riffle-run SHARED ${sources}
  ../sched/model/native.c
  signals/actions.c signals/alarms.c signals/delivery.c signals/injected.c signals/masks.c
  signals/waits.c
  changes.c check.c children.c copies.c core_files.c cores.c descriptors.c ending.c entropy.c
  environment.c exec.c files.c fork.c forkable.c forked.c ids.c io.c late.c lines.c machine.c
  makers.c outputs.c outside.c pages.c peers.c pin.c polls.c process.c reads.c stall.c stamps.c
  start.c start_up.c status.c test.c timers.c verdict.c waits.c writes.c)
rf_configure_runtime(riffle-run)
if(RIFFLE_READS_CODE)
  target_sources(riffle-run PRIVATE traps/atomics.c traps/code.c traps/inline_calls.c traps/loops.c
                                    traps/loop_site.c traps/survey.c traps/trap.c)
  target_link_libraries(riffle-run PRIVATE rf::zydis)
else()
  target_sources(riffle-run PRIVATE traps/absent.c)
endif()
# Each page that a run writes is copied, so the small variables are kept together.
include(CheckCCompilerFlag)
set(layout -mcmodel=medium -mlarge-data-threshold=4096)
check_c_compiler_flag("-mcmodel=medium -mlarge-data-threshold=4096" RIFFLE_HAVE_LARGE_DATA)
target_compile_options(riffle-run PRIVATE "$<$<BOOL:${RIFFLE_HAVE_LARGE_DATA}>:${layout}>")
target_compile_definitions(riffle-run PRIVATE RF_PRELOADED)
target_link_libraries(riffle-run PRIVATE riffle_protocol ${CMAKE_DL_LIBS} Threads::Threads)
target_link_options(riffle-run PRIVATE LINKER:-z,now,-z,defs,--exclude-libs,ALL,--build-id
                    LINKER:--as-needed)
set_target_properties(riffle-run PROPERTIES C_VISIBILITY_PRESET hidden
                                            LIBRARY_OUTPUT_DIRECTORY ${folder})

# What a program with a sanitizer is given besides.
add_library(riffle-new SHARED ../faults/new.c ../sched/real.c)
rf_configure_runtime(riffle-new)
target_compile_definitions(riffle-new PRIVATE RF_PRELOADED)
target_link_libraries(riffle-new PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(riffle-new PROPERTIES C_VISIBILITY_PRESET hidden
                                            LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(riffle-run riffle-new)

add_subdirectory(frameworks)
