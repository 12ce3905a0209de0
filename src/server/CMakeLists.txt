rf_add_library(riffle_plan SOURCES plan.c)

rf_find_library(microhttpd microhttpd.h microhttpd)
rf_find_library(lz4 lz4frame.h lz4)
if(NOT TARGET rf::microhttpd OR NOT TARGET rf::lz4)
  message(STATUS "riffle serve and riffle client are left out: they need libmicrohttpd and liblz4")
  return()
endif()

set(logic api.c body.c content.c exchange.c server.c storage.c)
set(libraries rf::microhttpd rf::lz4 rf::jansson)
rf_add_library(riffle_serve LINK riffle_plan ${libraries} SOURCES ${logic} wire.c)
rf_add_unit_test(serve LINK ${libraries}
                 SOURCES ${logic} plan.c answer_test.c body_test.c exchange_test.c plan_test.c)
