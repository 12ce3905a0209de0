# One library for each way that code can reach a thread-local variable.
foreach(library linked called initial-exec descriptor)
  add_library(slot-${library} SHARED slot.c)
  rf_configure(slot-${library} TEST)
  set_target_properties(slot-${library} PROPERTIES
                        LIBRARY_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/libraries)
endforeach()
target_compile_options(slot-initial-exec PRIVATE -ftls-model=initial-exec)
target_compile_options(slot-descriptor PRIVATE
                       $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-mtls-dialect=gnu2>)

rf_add_target(own-locals FIXTURE SUMMARY "a thread-local object" SOURCES own.cc)
rf_add_target(borrowed-locals FIXTURE SUMMARY "thread-local state in libraries, chosen by $STATE"
              SOURCES borrowed.c LINK slot-linked)
