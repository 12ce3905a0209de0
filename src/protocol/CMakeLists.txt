set(sources case.c exploration.c memory.c parse.c pasted.c place.c record.c rule.c sketch.c write.c ../sched/log.c)

# The same objects go into every target and into the supervisor.
add_library(riffle_case_objects OBJECT ${sources})
rf_configure(riffle_case_objects)
rf_add_library(riffle_case SOURCES $<TARGET_OBJECTS:riffle_case_objects> LINK m)
rf_add_unit_test(case SOURCES parse_test.c ${sources} LINK m)
