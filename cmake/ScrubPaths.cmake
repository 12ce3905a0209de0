# Run at install time. ASan records each source's absolute path, whatever -ffile-prefix-map says. In
# the files just installed, this overwrites each folder given with a relative path of the same length.
function(rf_scrub_paths)
  set(files ${CMAKE_INSTALL_MANIFEST_FILES})
  list(FILTER files INCLUDE REGEX "-address(\\.a)?$")
  list(TRANSFORM files PREPEND "$ENV{DESTDIR}")
  if(NOT files)
    return()
  endif()
  set(edits)
  foreach(root IN LISTS ARGN)
    string(LENGTH "${root}" length)
    string(REPEAT "/" ${length} padding)
    string(REGEX REPLACE "[][\\.*^$+?(){}|#]" "\\\\\\0" pattern "${root}")
    list(APPEND edits -e "s#${pattern}/(src|bugs|fuzz|stress)/#.${padding}\\1/#g")
  endforeach()
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C sed -E -i ${edits} ${files}
                  COMMAND_ERROR_IS_FATAL ANY)
endfunction()
