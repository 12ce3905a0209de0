# How riffle's own code is compiled.

include(${CMAKE_CURRENT_LIST_DIR}/FindLibrary.cmake)

set(RIFFLE_SOURCE_DIR ${PROJECT_SOURCE_DIR} CACHE INTERNAL "")
set(RIFFLE_BINARY_DIR ${PROJECT_BINARY_DIR} CACHE INTERNAL "")

if(RIFFLE_IS_TOP_LEVEL)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME riffle)
endif()

# Everything but the tests.
add_custom_target(riffle-product)

# rf_configure(TARGET [TEST]): the language, include roots and warnings. Tests get no -Werror.
function(rf_configure target)
  set_target_properties(${target} PROPERTIES C_STANDARD 17 C_EXTENSIONS ON CXX_STANDARD 20
                                             POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${RIFFLE_SOURCE_DIR}/src ${RIFFLE_SOURCE_DIR})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${RIFFLE_SOURCE_DIR}/src/include>)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  # Reports name files from the checkout's root, and no binary holds this machine's paths.
  target_compile_options(${target} PRIVATE -ffile-prefix-map=${RIFFLE_SOURCE_DIR}/=
                                           -ffile-prefix-map=${RIFFLE_BINARY_DIR}=build)
  if(NOT CMAKE_BUILD_TYPE)
    target_compile_options(${target} BEFORE PRIVATE -O2 -g)
  endif()
  if(CMAKE_C_COMPILER_ID MATCHES "Clang")
    target_compile_options(${target} PRIVATE -fdebug-compilation-dir=. -gdwarf-4 -Wthread-safety
                           -fsanitize-undefined-strip-path-components=-1)
  else()
    # gcc alone objects to text cut to fit its field, to {0} for nested structs, and to aliases.
    target_compile_options(${target} PRIVATE -Wno-format-truncation -Wno-missing-braces
                                             -Wno-missing-attributes)
  endif()
  if(NOT "TEST" IN_LIST ARGN)
    target_compile_options(${target} PRIVATE -Wall -Wextra $<$<C_COMPILER_ID:Clang,AppleClang>:-Wconversion>
                                             $<$<BOOL:${RIFFLE_WERROR}>:-Werror>)
  endif()
endfunction()

# rf_add_library(NAME SOURCES ... [LINK ...]): an ordinary static library.
function(rf_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_library(${name} STATIC ${arg_SOURCES})
  rf_configure(${name})
  target_link_libraries(${name} PUBLIC ${arg_LINK} Threads::Threads)
endfunction()

# rf_add_program(NAME SOURCES ... [LINK ...]): a command in bin/.
function(rf_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  rf_configure(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINK} Threads::Threads)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/bin)
  add_dependencies(riffle-product ${name})
  set_property(GLOBAL APPEND PROPERTY RIFFLE_PROGRAMS ${name})
endfunction()

# rf_mark_runtime(TARGET): see the header.
function(rf_mark_runtime target)
  target_compile_options(${target} PRIVATE --include=${RIFFLE_SOURCE_DIR}/src/base/runtime_section.h)
endfunction()

# rf_configure_runtime(TARGET): for code that runs inside a target without being part of the test.
# It calls no memcpy of its own accord, which TSan would intercept, and lets exceptions pass.
function(rf_configure_runtime target)
  rf_configure(${target})
  rf_mark_runtime(${target})
  target_compile_options(${target} PRIVATE -O2 -fno-builtin -fexceptions -fno-omit-frame-pointer
                                           -fno-semantic-interposition)
  # Its loops mostly run once, and wide loads of what was just stored in halves would stall.
  target_compile_options(${target} PRIVATE -fno-unroll-loops -fno-tree-vectorize
                                           -fno-tree-slp-vectorize)
  # A replaced function must see its caller's address, and any null that it is given. Some
  # distributions fortify by default, which would define the same names in the headers.
  if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -fno-partial-inlining -fno-ipa-icf -U_FORTIFY_SOURCE
                           -fno-delete-null-pointer-checks "-D__builtin_unpredictable(x)=(x)")
  endif()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(${target} PRIVATE -mpopcnt)
  endif()
endfunction()

# rf_write_list(FILE MACRO NAME...): a line MACRO(NAME) for each, for C to include.
function(rf_write_list file macro)
  list(TRANSFORM ARGN REPLACE "(.+)" "${macro}(\\1)\n")
  string(JOIN "" lines ${ARGN})
  file(CONFIGURE OUTPUT ${file} CONTENT "${lines}")
endfunction()
