add_compile_definitions(FROM_DIRECTORY=1)
string(APPEND CMAKE_CXX_FLAGS " -DFROM_FLAGS=1 -Wall")

add_custom_command(OUTPUT generated.cc COMMAND ${CMAKE_COMMAND} -E copy
                   ${CMAKE_CURRENT_SOURCE_DIR}/generated.cc.in generated.cc)
add_library(objects OBJECT generated.cc)
set_target_properties(objects PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(inner STATIC inner.cc $<TARGET_OBJECTS:objects>)
set_target_properties(inner PROPERTIES CXX_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
set_source_files_properties(inner.cc PROPERTIES COMPILE_DEFINITIONS FROM_SOURCE=1)

add_library(outer SHARED)
target_sources(outer PRIVATE $<$<PLATFORM_ID:Linux>:outer.cc>)
target_include_directories(outer PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(outer PRIVATE FROM_TARGET=1 INTERFACE FOR_USERS=1)
target_link_libraries(outer PRIVATE inner m)

add_library(facade INTERFACE)
target_link_libraries(facade INTERFACE $<BUILD_INTERFACE:outer>)
add_library(layers::facade ALIAS facade)
