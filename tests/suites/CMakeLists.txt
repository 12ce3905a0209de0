# Suites for `riffle test`. One whose framework is missing is left out, and its tests say so.
function(rf_add_suite name source)
  add_executable(suite-${name} ${source})
  rf_configure(suite-${name} TEST)
  target_compile_options(suite-${name} PRIVATE -O0)
  target_link_libraries(suite-${name} PRIVATE Threads::Threads ${ARGN})
  set_target_properties(suite-${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures/suites)
endfunction()

rf_add_suite(plain plain.c)
if(TARGET rf::criterion)
  rf_add_suite(criterion criterion.c rf::criterion)
endif()

find_package(GTest QUIET)
if(TARGET GTest::gtest_main)
  rf_add_suite(google google.cc GTest::gtest_main)
endif()
find_path(RIFFLE_CATCH2 catch2/catch.hpp)
if(RIFFLE_CATCH2)
  rf_add_suite(catch2 catch2.cc)
  target_include_directories(suite-catch2 SYSTEM PRIVATE ${RIFFLE_CATCH2})
endif()
