foreach(folder stream/rules stream/adapters chunk/rules chunk/scenario chunk/adapters arrow case)
  add_subdirectory(${folder})
endforeach()
