# `cpack` in the build folder: a .deb and a tarball, each with all that `cmake --install` gives.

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

# One target's binaries are nearly those of the next, and xz looks far enough back to see it.
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcurl4-openssl-dev, liblz4-dev, libjansson-dev")
if(RIFFLE_TESTER)
  # Reports need the symbolizer to name lines. Only a user's own code needs the compiler.
  string(REGEX MATCH "^[0-9]+" llvm ${CMAKE_C_COMPILER_VERSION})
  set(CPACK_DEBIAN_PACKAGE_DEPENDS llvm-${llvm})
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${llvm}, libclang-rt-${llvm}-dev, cmake (>= 3.20)")
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", gdb")
endif()

include(CPack)
