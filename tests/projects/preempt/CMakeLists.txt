# A race between two atomics, in a library that two targets share.
cmake_minimum_required(VERSION 3.20)
project(preempt C)

add_library(ticket ticket.c)

find_package(riffle REQUIRED)
riffle_add_target(coarse SOURCES ticket_test.c LIBRARIES ticket riffle::stream)
riffle_add_target(fine SOURCES ticket_test.c LIBRARIES ticket riffle::stream PREEMPT)
