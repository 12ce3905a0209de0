# Read by cpack before each kind of package. The tarballs share a top folder, so that they unpack into
# one tree. A .deb has none.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
endif()
