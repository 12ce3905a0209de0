set(sources case.c corruption.c exploration.c log.c parse.c pasted.c place.c record.c rule.c sites.c sketch.c
            terms.c test.c test_verdict.c write.c ../base/memory.c)

# The same objects go into every target and into the supervisor.
add_library(riffle_protocol_objects OBJECT ${sources})
rf_configure(riffle_protocol_objects)
rf_add_library(riffle_protocol SOURCES $<TARGET_OBJECTS:riffle_protocol_objects> LINK m)
rf_add_unit_test(case SOURCES parse_test.c pasted_test.c sketch_test.c ${sources} LINK m)
