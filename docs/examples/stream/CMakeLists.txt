cmake_minimum_required(VERSION 3.20)
project(prefetch C)

find_package(Threads REQUIRED)
add_library(prefetch prefetch.c)
target_link_libraries(prefetch PUBLIC Threads::Threads)

find_package(riffle REQUIRED)
riffle_add_target(prefetch SOURCES adapter.c LIBRARIES prefetch)
