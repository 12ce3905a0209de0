# rf_find_library(NAME HEADER LIBRARY): defines the target rf::NAME if both are there.
function(rf_find_library name header library)
  find_path(RIFFLE_${name}_INCLUDE_DIR ${header})
  find_library(RIFFLE_${name}_LIBRARY ${library})
  if(RIFFLE_${name}_INCLUDE_DIR AND RIFFLE_${name}_LIBRARY AND NOT TARGET rf::${name})
    add_library(rf::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(rf::${name} PROPERTIES
                          IMPORTED_LOCATION ${RIFFLE_${name}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${RIFFLE_${name}_INCLUDE_DIR})
  endif()
endfunction()
