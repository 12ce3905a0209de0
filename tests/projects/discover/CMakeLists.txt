cmake_minimum_required(VERSION 3.20)
project(discover C)

find_package(riffle REQUIRED)
find_package(Threads REQUIRED)

add_executable(tickets tickets.c)
target_link_libraries(tickets criterion Threads::Threads)
riffle_discover_tests(tickets RUNS 100 EXCLUDE *slow PROPERTIES ENVIRONMENT "ONE=1;TWO=2")
