# The handler for Arrow's C async stream interface, which needs no Arrow.
rf_add_variants(riffle_check_arrow SOURCES calls.c handler.c USES riffle_check_stream)
rf_add_unit_test(arrow-handler SOURCES handler_test.c USES riffle_check_arrow SCHEDULER)

# Apache Arrow as a subject. These targets exist only where find_package finds it.
set(RIFFLE_ARROW_INCLUDE "" CACHE PATH "Arrow headers to put ahead of the installed ones")
if(NOT RIFFLE_TARGETS)
  return()
endif()
find_package(Arrow CONFIG QUIET)
if(NOT TARGET Arrow::arrow_shared)
  if(RIFFLE_ARROW_INCLUDE)
    message(FATAL_ERROR "RIFFLE_ARROW_INCLUDE needs an installed Arrow to link: ci/setup --arrow")
  endif()
  message(STATUS "No shared Arrow library, so no arrow-* targets (ci/setup --arrow installs one)")
  return()
endif()

get_target_property(library Arrow::arrow_shared LOCATION)
get_target_property(installed Arrow::arrow_shared INTERFACE_INCLUDE_DIRECTORIES)
get_filename_component(library_dir ${library} DIRECTORY)
find_file(header arrow/util/async_generator.h PATHS ${RIFFLE_ARROW_INCLUDE} ${installed}
          NO_DEFAULT_PATH NO_CACHE REQUIRED)
message(STATUS "Arrow ${Arrow_VERSION}, with ${header}")
add_custom_command(OUTPUT arrow_header.h
                   COMMAND ${CMAKE_COMMAND} -DHEADER=${header} -DOUTPUT=arrow_header.h
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/hash_header.cmake
                   DEPENDS ${header} hash_header.cmake COMMENT "Hashing Arrow's header" VERBATIM)
add_custom_target(arrow-header DEPENDS arrow_header.h)

# A conda environment's libarrow needs that environment's libstdc++.
set(libraries Arrow::arrow_shared)
if(EXISTS ${library_dir}/libstdc++.so)
  list(APPEND libraries ${library_dir}/libstdc++.so)
endif()
add_library(riffle_arrow INTERFACE)
target_link_libraries(riffle_arrow INTERFACE ${libraries})
target_include_directories(riffle_arrow SYSTEM INTERFACE ${RIFFLE_ARROW_INCLUDE})
# A libarrow built with one sanitizer leaves its symbols undefined in the other builds.
target_link_options(riffle_arrow INTERFACE LINKER:--allow-shlib-undefined)

rf_add_variants(riffle_arrow_subjects SOURCES subjects.cc USES riffle_check_arrow LINK riffle_arrow)
foreach(sanitizer IN LISTS RIFFLE_SANITIZERS)
  set(adapter riffle_arrow_subjects-${sanitizer})
  add_dependencies(${adapter} arrow-header)
  target_include_directories(${adapter} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${adapter} PRIVATE -O1 -gline-tables-only)
endforeach()

# TSan cannot see the reference counts of a library built without it, and reports false races.
file(STRINGS ${library} has_tsan REGEX "^__tsan_init$" LIMIT_COUNT 1)
if(has_tsan)
  set(defaults SANITIZERS thread)
else()
  set(defaults SANITIZERS address NOTE "Race detection is off: this libarrow was built without TSan.")
endif()

get_property(explored GLOBAL PROPERTY RIFFLE_STREAM_EXPLORED)
function(rf_add_arrow_target name summary)
  string(MAKE_C_IDENTIFIER rf_${name}_subject subject)
  rf_add_target(${name} SUMMARY "Apache Arrow ${Arrow_VERSION}: ${summary}" SOURCES target.c
                USES riffle_arrow_subjects DEFINES RF_SUBJECT=${subject} NAMED_ONLY ${defaults}
                LINES "${explored}")
endfunction()

rf_add_arrow_target(arrow-merge MakeMergedGenerator)
rf_add_arrow_target(arrow-concat MakeConcatenatedGenerator)
rf_add_arrow_target(arrow-sequenced-merge MakeSequencedMergedGenerator)
rf_add_arrow_target(arrow-map MakeMappedGenerator)
rf_add_arrow_target(arrow-readahead MakeReadaheadGenerator)
rf_add_arrow_target(arrow-serial-readahead MakeSerialReadaheadGenerator)
rf_add_arrow_target(arrow-scan "the generators of a dataset's ToTable")
rf_add_target(arrow-async-producer
              SUMMARY "Apache Arrow ${Arrow_VERSION}: ExportAsyncRecordBatchReader"
              SOURCES producer_target.c USES riffle_arrow_subjects NAMED_ONLY ${defaults})

# The programs in the manual, which show each finding with no riffle in them.
if(RIFFLE_TESTS)
  file(GLOB programs CONFIGURE_DEPENDS ${RIFFLE_SOURCE_DIR}/docs/findings/arrow-*/*.cc)
  foreach(program IN LISTS programs)
    get_filename_component(name ${program} NAME_WE)
    add_executable(${name} ${program})
    rf_configure(${name} TEST)
    target_compile_options(${name} PRIVATE -O0 -g0)
    target_link_libraries(${name} PRIVATE riffle_arrow Threads::Threads)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/arrow)
  endforeach()
endif()
