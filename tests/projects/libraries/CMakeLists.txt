# A program that ships the stream and chunk libraries, and wants nothing of the tester.
cmake_minimum_required(VERSION 3.20)
project(libraries C)

find_package(riffle REQUIRED)
add_executable(main main.c)
target_link_libraries(main PRIVATE riffle::stream riffle::chunk)
