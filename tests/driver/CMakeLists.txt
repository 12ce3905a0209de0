rf_find_library(curl curl/curl.h curl)
if(TARGET rf::curl AND TARGET rf::lz4)
  add_executable(flawed-driver driver.c)
  rf_configure(flawed-driver TEST)
  target_link_libraries(flawed-driver PRIVATE rf::curl rf::lz4 rf::jansson)
  set_target_properties(flawed-driver PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${RIFFLE_BINARY_DIR}/fixtures)
endif()
