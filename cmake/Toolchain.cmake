# Decides whether this toolchain can build the tester (RIFFLE_TESTER), by trying it. The stream and
# chunk libraries build with any compiler.

include(CheckLinkerFlag)
include(${CMAKE_CURRENT_LIST_DIR}/Probe.cmake)

if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  set(default ON)
else()
  set(default OFF)
endif()
if(NOT default AND RIFFLE_IS_TOP_LEVEL AND NOT DEFINED RIFFLE_TESTER)
  message(WARNING "The tester needs clang 19 or later, so only the stream and chunk libraries will "
                  "be built. ci/setup installs clang.")
endif()
option(RIFFLE_TESTER "Build the tester as well as the stream and chunk libraries" ${default})
if(NOT RIFFLE_TESTER)
  return()
endif()

enable_language(CXX)
rf_find_library(jansson jansson.h jansson)
if(NOT TARGET rf::jansson)
  message(FATAL_ERROR "The tester needs Jansson (Debian: libjansson-dev). ci/setup installs it.")
endif()

rf_find_library(zydis Zydis/Zydis.h Zydis)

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
