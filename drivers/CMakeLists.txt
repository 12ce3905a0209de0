# riffle finds its adapters in share/riffle/drivers, in a build folder as in an installed tree.
file(MAKE_DIRECTORY ${RIFFLE_BINARY_DIR}/share/riffle)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${RIFFLE_BINARY_DIR}/share/riffle/drivers SYMBOLIC)
if(RIFFLE_IS_TOP_LEVEL)
  install(DIRECTORY ./ DESTINATION share/riffle/drivers COMPONENT riffle USE_SOURCE_PERMISSIONS
          PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
endif()
