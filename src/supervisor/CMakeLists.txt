# What the `riffle` command is made of. It is never instrumented.
set(process account.c campaign.c child.c debug.c diagnose.c executor.c explored.c idle.c injected.c
            libfuzzer.c
            processes.c runner.c sanitizer_options.c spawn.c target.c testimony.c watchdog.c
            worker_guard.c)
set(search case_file.c confirm.c finder.c foresight.c journal.c kept_files.c mismatch.c nearby.c
           reanchor.c recover.c replay.c search.c settle.c show.c shrink.c shrink_draws.c
           shrink_schedule.c)
set(timeline addr2line.c fold.c locate.c page.c route.c sections.c sources.c symbolizer.c symbols.c
             text.c timeline.c trace.c)
set(program binary.c compile.c env_prefix.c input.c program.c test_command.c whole_program.c)
set(files attributes.c call.c calls.c changes.c copy.c filter.c keeper.c listing.c look.c names.c
          open.c readers.c requests.c scratch.c sockets.c view.c walk.c working_folder.c)
list(TRANSFORM files PREPEND program/files/)
set(report changes.c curve.c html.c junit.c markdown.c merge.c publish.c shard.c wording.c)
foreach(folder process search timeline program report)
  list(TRANSFORM ${folder} PREPEND ${folder}/)
endforeach()

set(shared console.c evidence.c files.c growth.c left_files.c markup.c outcome.c outcome_json.c
           outcome_table.c report/fields.c temporary.c)
rf_add_library(riffle_supervisor LINK riffle_protocol rf::jansson m SOURCES
  ${shared} options.c ${process} ${search} ${timeline} ${program} ${files} ${report})
set_source_files_properties(program/compile.c PROPERTIES COMPILE_DEFINITIONS
                            RIFFLE_BUILT_WITH="$<$<C_COMPILER_ID:Clang>:${CMAKE_C_COMPILER}>")
add_dependencies(riffle_supervisor riffle-run riffle-preempt riffle-preempt-thread)

rf_add_unit_test(supervisor LINK riffle_protocol rf::jansson m SOURCES ${shared} ${search} ${timeline}
                 search/search_test.c search/shrink_test.c timeline/timeline_test.c)

rf_add_unit_test(keeper LINK riffle_protocol SOURCES files.c left_files.c temporary.c ${files}
                 program/files/keeper_test.c program/files/random_calls_test.c)

rf_add_unit_test(report LINK riffle_supervisor SOURCES report/merge_test.c ${report})

add_subdirectory(nightly)
add_subdirectory(client)
add_subdirectory(suites)
