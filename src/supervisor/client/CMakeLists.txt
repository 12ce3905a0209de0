if(TARGET riffle_serve)
  rf_add_library(riffle_client LINK riffle_serve riffle_supervisor m SOURCES
    checklist.c confine.c coverage.c drivers.c environment.c executor.c folder.c guard.c ids.c
    judge.c listen.c open.c pool.c repeat.c run.c run_folder.c scene.c serve.c settings.c silence.c
    summary.c witness.c)
  rf_add_unit_test(client LINK riffle_client SOURCES checklist.c ids.c checklist_test.c ids_test.c)
  return()
endif()

get_property(missing GLOBAL PROPERTY RIFFLE_SERVER_LACKS)
rf_add_library(riffle_client LINK riffle_supervisor SOURCES absent.c drivers.c settings.c)
target_compile_definitions(riffle_client PRIVATE RIFFLE_MISSING="${missing}")
