cmake_minimum_required(VERSION 3.20)
project(fetcher C)

find_package(riffle REQUIRED)
riffle_add_target(fetcher SOURCES adapter.c fetcher.c)
