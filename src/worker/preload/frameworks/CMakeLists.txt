# What `riffle test` adds to the frameworks that cannot run one test in one plain process.
set(folder ${RIFFLE_BINARY_DIR}/lib/riffle)

add_library(riffle-criterion SHARED criterion.c criterion_reports.c)
rf_configure_runtime(riffle-criterion)
target_link_libraries(riffle-criterion PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(riffle-criterion PROPERTIES C_VISIBILITY_PRESET hidden
                                                  LIBRARY_OUTPUT_DIRECTORY ${folder})
add_dependencies(riffle-run riffle-criterion)

configure_file(riffle_pytest.py ${folder}/pytest/riffle_pytest.py COPYONLY)
