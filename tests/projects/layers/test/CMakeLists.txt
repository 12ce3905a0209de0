find_package(riffle 0.1 REQUIRED)
riffle_add_target(layers SOURCES layers_test.cc LIBRARIES layers::facade riffle::stream CORPUS cases)
