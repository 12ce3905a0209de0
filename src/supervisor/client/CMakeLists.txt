if(TARGET riffle_serve)
  rf_add_library(riffle_client LINK riffle_serve riffle_supervisor m SOURCES
    checklist.c coverage.c executor.c folder.c guard.c judge.c listen.c pool.c run.c scene.c serve.c
    settings.c silence.c witness.c)
  return()
endif()

set(missing)
foreach(library microhttpd lz4)
  if(NOT TARGET rf::${library})
    list(APPEND missing lib${library})
  endif()
endforeach()
string(JOIN " and " missing ${missing})
rf_add_library(riffle_client LINK riffle_supervisor SOURCES absent.c settings.c)
target_compile_definitions(riffle_client PRIVATE RIFFLE_MISSING="${missing}")
