foreach(folder sched harness preload hooks)
  add_subdirectory(${folder})
endforeach()
