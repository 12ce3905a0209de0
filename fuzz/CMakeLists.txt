# Each patch in bugs/ makes a target: the correct one, with patched copies of some sources linked
# ahead of the libraries that hold the originals.

function(rf_patch_header patch key result)
  file(READ ${patch} text)
  if(NOT "\n${text}" MATCHES "\n${key}: ([^\n]+)")
    message(FATAL_ERROR "${patch} has no \"${key}:\" line")
  endif()
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

function(rf_plant patch)
  get_filename_component(name ${patch} NAME_WE)
  rf_patch_header(${patch} Target base)
  rf_patch_header(${patch} Rule rule)
  rf_patch_header(${patch} Mechanism mechanism)
  get_property(recipe GLOBAL PROPERTY RIFFLE_RECIPE_${base})
  if(NOT recipe)
    message(FATAL_ERROR "${patch} is planted in \"${base}\", which is no target")
  endif()

  file(STRINGS ${patch} files REGEX "^\\+\\+\\+ b/")
  list(TRANSFORM files REPLACE "^\\+\\+\\+ b/([^\t ]+).*" "\\1")
  if(NOT files OR files MATCHES "\\.h(;|$)")
    message(FATAL_ERROR "${patch} must change .c files, and no header")
  endif()
  set(copy ${RIFFLE_BINARY_DIR}/bugs/${name})
  list(TRANSFORM files PREPEND ${copy}/ OUTPUT_VARIABLE copies)
  list(TRANSFORM files PREPEND ${RIFFLE_SOURCE_DIR}/ OUTPUT_VARIABLE originals)
  list(JOIN files "," file_list)
  add_custom_command(OUTPUT ${copies}
                     COMMAND ${CMAKE_COMMAND} -DPATCH=${patch} -DFILES=${file_list}
                             -DSOURCE_DIR=${RIFFLE_SOURCE_DIR} -DCOPY_DIR=${copy}
                             -P ${RIFFLE_SOURCE_DIR}/cmake/ApplyPatch.cmake
                     DEPENDS ${patch} ${originals} COMMENT "Planting ${name}" VERBATIM)
  add_custom_target(plant-${name} DEPENDS ${copies})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${patch})

  list(REMOVE_ITEM recipe ${originals})
  list(INSERT recipe 1 ${copies})
  rf_add_target(${name} SUMMARY "${mechanism}" NAMED_ONLY PLANTED_IN ${base} RULE ${rule} ${recipe})
  foreach(sanitizer IN LISTS RIFFLE_SANITIZERS)
    add_dependencies(${name}-${sanitizer} plant-${name})
    # A mistake may well leave something unused, or a guarded field unguarded.
    target_compile_options(${name}-${sanitizer} PRIVATE -w)
  endforeach()
endfunction()

if(RIFFLE_TARGETS)
  file(GLOB patches CONFIGURE_DEPENDS bugs/*.patch)
  foreach(patch IN LISTS patches)
    rf_plant(${patch})
  endforeach()
  add_subdirectory(deep)
endif()
