cmake_minimum_required(VERSION 3.20)
project(slots C)

find_package(riffle REQUIRED)
riffle_add_target(slots SOURCES slots_test.c slots.c)
