rf_add_library(riffle_plan SOURCES plan.c)

rf_find_library(microhttpd microhttpd.h microhttpd)
rf_find_library(lz4 lz4frame.h lz4)
if(NOT TARGET rf::microhttpd OR NOT TARGET rf::lz4)
  message(STATUS "riffle serve and riffle client are left out: they need libmicrohttpd and liblz4")
  return()
endif()

rf_add_library(riffle_serve LINK riffle_plan rf::microhttpd rf::lz4 rf::jansson SOURCES
  api.c body.c content.c exchange.c server.c storage.c wire.c)
rf_add_unit_test(serve SOURCES body.c body_test.c exchange.c exchange_test.c
                 LINK riffle_plan rf::microhttpd rf::lz4)
