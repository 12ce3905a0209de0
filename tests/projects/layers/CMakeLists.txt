# A C++ project whose faults lie deep in its libraries, and which builds only with all their settings.
cmake_minimum_required(VERSION 3.16)
project(layers CXX)

add_subdirectory(lib)
add_subdirectory(test)
