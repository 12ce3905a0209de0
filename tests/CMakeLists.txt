if(TARGET rf::criterion)
  rf_add_library(riffle_unit_main SOURCES unit_main.c LINK rf::criterion)
endif()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

find_program(RIFFLE_PYTHON python3)
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  get_filename_component(module ${script} NAME_WE)
  string(REGEX REPLACE "_test$" "" name ${module})
  if(NOT RIFFLE_PYTHON)
    rf_add_skipped_test(${name} "python3 is missing")
    continue()
  endif()
  add_test(NAME ${name} COMMAND ${RIFFLE_PYTHON} -B -m unittest -v ${module}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT RIFFLE_BUILD=${RIFFLE_BINARY_DIR} TIMEOUT 1800
                       FAIL_REGULAR_EXPRESSION "Ran 0 tests"
                       SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
endforeach()
