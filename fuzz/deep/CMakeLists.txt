# One target holds all the deep bugs. No sanitizer is needed to see them, so it has one build.
set(RIFFLE_SANITIZERS none)
set(folder ${RIFFLE_BINARY_DIR}/libexec/riffle-bench/deep)
set(preempted buffers.c epoch.c hazard.c stack.c)
rf_add_binary(deep-none none FOLDER ${folder}
              SOURCES deep.c cache.c commit.c cycle.c drain.c migrate.c retire.c ${preempted})
rf_configure(deep-none)
target_compile_options(deep-none PRIVATE "SHELL:${RIFFLE_TARGET_FLAGS}")
set_source_files_properties(${preempted} PROPERTIES COMPILE_OPTIONS
                            @${RIFFLE_BINARY_DIR}/lib/riffle/preempt.flags)
target_link_libraries(deep-none PRIVATE riffle-preempt)
target_link_options(deep-none PRIVATE "SHELL:${RIFFLE_TARGET_LINK_FLAGS}")
rf_describe_target(deep FOLDER ${folder} CORPUS ${RIFFLE_SOURCE_DIR}/corpus/deep
                   CHECKOUT ${RIFFLE_SOURCE_DIR}
                   LINES "summary the deep bug that $RIFFLE_DEEP_BUG names" fuzz "sanitizer none")
add_dependencies(riffle-product target-deep)
install(TARGETS deep-none DESTINATION libexec/riffle-bench/deep COMPONENT targets)
install(FILES ${folder}/target.txt DESTINATION libexec/riffle-bench/deep COMPONENT targets)
