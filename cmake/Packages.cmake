# `cpack` in the build folder: a .deb and a tarball of each component. `riffle` is the small one.

set(CPACK_GENERATOR TXZ)
find_program(RIFFLE_SHLIBDEPS dpkg-shlibdeps)
if(RIFFLE_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
else()
  message(STATUS "Without dpkg-shlibdeps (Debian: dpkg-dev), cpack makes no .deb")
endif()
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_FILE_NAME riffle-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The riffle project")
set(CPACK_PACKAGE_DESCRIPTION
    "riffle finds ordering and lost-error races in threaded C and C++ code, and turns\n"
    "each into a small file that fails the same way every time.")
string(JOIN "" CPACK_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)

set(CPACK_COMPONENTS_ALL riffle)
set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageKind.cmake)
set(CPACK_ARCHIVE_RIFFLE_FILE_NAME ${CPACK_PACKAGE_FILE_NAME})

# One target's binaries are nearly those of the next, and xz looks far enough back to see it.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_RIFFLE_PACKAGE_NAME riffle)
set(suggested "cmake (>= 3.20), gdb, libcurl4-openssl-dev, liblz4-dev, libjansson-dev")
if(RIFFLE_COMMAND)
  # Reports need addr2line or LLVM's symbolizer to name lines.
  set(CPACK_DEBIAN_RIFFLE_PACKAGE_DEPENDS "binutils | llvm")
endif()
# apt installs what is recommended, and only a user's own targets need the compiler.
if(RIFFLE_TESTER)
  string(REGEX MATCH "^[0-9]+" llvm ${CMAKE_C_COMPILER_VERSION})
  string(APPEND suggested ", clang-${llvm}, libclang-rt-${llvm}-dev, llvm-${llvm}")
endif()
set(CPACK_DEBIAN_RIFFLE_PACKAGE_SUGGESTS "${suggested}")

function(rf_add_package component description)
  string(TOUPPER ${component} upper)
  set(CPACK_COMPONENTS_ALL ${CPACK_COMPONENTS_ALL} ${component} PARENT_SCOPE)
  set(CPACK_ARCHIVE_${upper}_FILE_NAME
      riffle-${component}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR} PARENT_SCOPE)
  set(CPACK_DEBIAN_${upper}_DESCRIPTION "${description}" PARENT_SCOPE)
  set(CPACK_DEBIAN_${upper}_PACKAGE_DEPENDS "riffle (= ${PROJECT_VERSION}), llvm-${llvm}" PARENT_SCOPE)
endfunction()
if(RIFFLE_TARGETS)
  rf_add_package(targets "riffle's built-in targets, their corpora and its benchmarks.")
  rf_add_package(bugs "The bugs that are planted in riffle's built-in targets.")
  # A planted bug's corpus is a link to its correct target's.
  string(APPEND CPACK_DEBIAN_BUGS_PACKAGE_DEPENDS ", riffle-targets (= ${PROJECT_VERSION})")
endif()

include(CPack)
