cmake_minimum_required(VERSION 3.20)

include(${CMAKE_CURRENT_LIST_DIR}/cmake/PreferClang.cmake)
project(riffle VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Stress and fuzz testing for asynchronous streams")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(RIFFLE_IS_TOP_LEVEL ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
else()
  set(RIFFLE_IS_TOP_LEVEL OFF)
  # Inside another project, only what that project uses is built.
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
option(RIFFLE_WERROR "Treat warnings in riffle's source as errors" OFF)
option(RIFFLE_TARGETS "Build the built-in targets and planted bugs" ${RIFFLE_IS_TOP_LEVEL})
option(RIFFLE_TESTS "Build and register riffle's own tests" ${RIFFLE_IS_TOP_LEVEL})

find_package(Threads REQUIRED)
include(cmake/Libraries.cmake)
include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)
include(cmake/Testing.cmake)

set(folders src/lib/stream src/lib/chunk)
if(RIFFLE_TESTER)
  list(APPEND folders src/protocol src/worker src/server src/suite src/supervisor src/bench
       src/supervisor/cli drivers fuzz)
endif()
if(RIFFLE_TESTER AND RIFFLE_TESTS)
  list(APPEND folders tests)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

# The public names: the same after FetchContent as after find_package.
foreach(name stream chunk http)
  if(TARGET riffle_${name})
    add_library(riffle::${name} ALIAS riffle_${name})
    set_target_properties(riffle_${name} PROPERTIES EXPORT_NAME ${name})
  endif()
endforeach()
if(RIFFLE_TESTER)
  add_executable(riffle::riffle ALIAS riffle)
endif()
include(cmake/AddTarget.cmake)

if(RIFFLE_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  include(cmake/Packages.cmake)
endif()
