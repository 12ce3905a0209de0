rf_add_variants(riffle_stream_subjects SOURCES bridge.c operators.c pool_watch.c tables.c
                USES riffle_stream riffle_check_stream)

get_property(explored GLOBAL PROPERTY RIFFLE_STREAM_EXPLORED)

function(rf_add_stream_target name summary)
  string(MAKE_C_IDENTIFIER rf_${name}_subject subject)
  rf_add_target(${name} SUMMARY "${summary}" SOURCES subject_target.c USES riffle_stream_subjects
                DEFINES RF_SUBJECT=${subject} LINES "${explored}")
endfunction()

rf_add_target(future SUMMARY "threads racing to complete, listen to and wait for one future"
              SOURCES future_target.c USES riffle_stream)
# These files hold all of the libraries' lock-free code.
set(lock_free error.c future.c misuse.c result.c)
list(TRANSFORM lock_free PREPEND ${PROJECT_SOURCE_DIR}/src/lib/stream/)
rf_add_target(future-atomics PREEMPT SUMMARY "the same, with weak memory and a point at each access"
              SOURCES future_target.c ${lock_free})
rf_add_target(pool SUMMARY "a thread pool, destroyed with tasks queued"
              SOURCES pool_target.c USES riffle_stream)
rf_add_target(generate SUMMARY "threads pulling a source of ready values, then closing it"
              SOURCES generate_target.c USES riffle_stream)
rf_add_stream_target(merge "the merged generator")
rf_add_stream_target(concat "one inner source after another")
rf_add_stream_target(sequenced-merge "a merge in order, with bounded look-ahead")
rf_add_stream_target(map "an asynchronous function on each value, which may fail")
rf_add_stream_target(readahead "pulling ahead of the consumer")
rf_add_stream_target(transfer "a stream continued on a pool")
rf_add_stream_target(cancel "a stream ended by a signal")
rf_add_stream_target(collect "the collecting consumer")
rf_add_stream_target(scan "a dataset scan: the whole table or an error")
rf_add_target(pipeline SUMMARY "a random chain of operators, checked at every joint"
              SOURCES pipeline_target.c USES riffle_stream_subjects
              LINES "explore stage.*.operator=6 sources=1 source.*.values=1 source.*.fails=1")

rf_add_unit_test(stream-subjects SOURCES merge_races_test.c own_subject_test.c
                 USES riffle_stream_subjects SCHEDULER)
