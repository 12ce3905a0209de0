# Decides what this toolchain can build. The stream and chunk libraries build with any compiler, the
# command (RIFFLE_COMMAND) with gcc or clang, and what targets link (RIFFLE_TESTER) with clang.

include(CheckLinkerFlag)
include(${CMAKE_CURRENT_LIST_DIR}/Probe.cmake)

rf_find_library(jansson jansson.h jansson)
set(is_clang OFF)
if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  set(is_clang ON)
endif()
# Whoever turns the tester off by name wants the libraries alone, unless they name the command too.
set(wants_command OFF)
if(NOT DEFINED RIFFLE_TESTER AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND TARGET rf::jansson)
  set(wants_command ON)
elseif(NOT DEFINED RIFFLE_TESTER AND NOT is_clang AND RIFFLE_IS_TOP_LEVEL)
  message(WARNING "The riffle command needs Linux and Jansson (Debian: libjansson-dev), so only the "
                  "stream and chunk libraries will be built. With it installed, pass "
                  "-DRIFFLE_COMMAND=ON.")
endif()
option(RIFFLE_COMMAND "Build the riffle command, even without RIFFLE_TESTER" ${wants_command})
option(RIFFLE_TESTER "Build the command, and what fuzzing targets link" ${is_clang})
if(RIFFLE_TESTER)
  set(RIFFLE_COMMAND ON)
else()
  set(RIFFLE_TARGETS OFF)
endif()
if(NOT RIFFLE_COMMAND)
  return()
endif()

if(NOT TARGET rf::jansson)
  message(FATAL_ERROR "The riffle command needs Jansson (Debian: libjansson-dev). ci/setup installs it.")
endif()
rf_find_library(zydis Zydis/Zydis.h Zydis)
if(TARGET rf::zydis AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(RIFFLE_READS_CODE ON)
else()
  message(STATUS "No stale loads, nor points at the atomics of programs that are not rebuilt: "
                 "those need Zydis, on x86-64")
endif()
if(NOT RIFFLE_TESTER)
  message(STATUS "Building the riffle command without fuzzing targets, which need clang 19 or later")
  return()
endif()

enable_language(CXX)
set(RIFFLE_SANITIZERS address thread none CACHE STRING "The builds of each target")
foreach(sanitizer IN LISTS RIFFLE_SANITIZERS)
  rf_probe_sanitizer(${CMAKE_C_COMPILER} ${sanitizer})
endforeach()

# There are over a hundred binaries to link, and lld is several times faster.
check_linker_flag(CXX -fuse-ld=lld RIFFLE_HAVE_LLD)
if(RIFFLE_HAVE_LLD)
  add_link_options(-fuse-ld=lld)
endif()

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-prog-name=llvm-symbolizer
                OUTPUT_VARIABLE symbolizer OUTPUT_STRIP_TRAILING_WHITESPACE)
file(MAKE_DIRECTORY ${RIFFLE_BINARY_DIR}/libexec/riffle)
if(IS_ABSOLUTE "${symbolizer}")
  file(CREATE_LINK ${symbolizer} ${RIFFLE_BINARY_DIR}/libexec/llvm-symbolizer SYMBOLIC)
endif()
file(CREATE_LINK libexec/riffle ${RIFFLE_BINARY_DIR}/targets SYMBOLIC)
