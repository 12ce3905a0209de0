rf_add_library(riffle_plan SOURCES plan.c)
set(parsers protocols/range.c protocols/thrift.c)
rf_add_variants(riffle_server_parsers PARSER SOURCES ${parsers})

rf_find_library(microhttpd microhttpd.h microhttpd)
rf_find_library(lz4 lz4frame.h lz4)
rf_find_library(gnutls gnutls/x509.h gnutls)
rf_find_library(z zlib.h z)
set(libraries rf::jansson)
set(missing)
foreach(library microhttpd lz4 gnutls z)
  list(APPEND libraries rf::${library})
  if(NOT TARGET rf::${library})
    list(APPEND missing lib${library})
  endif()
endforeach()
string(JOIN " and " missing ${missing})
set_property(GLOBAL PROPERTY RIFFLE_SERVER_LACKS ${missing})
if(missing)
  message(STATUS "riffle serve and riffle client are left out: they need ${missing}")
  return()
endif()

set(logic arrow_writer.c body.c call.c content.c exchange.c protocol.c request.c result.c rows.c
          server.c storage.c turns.c protocols/databricks.c protocols/databricks_thrift.c
          protocols/s3.c protocols/snowflake.c ${parsers})
rf_add_library(riffle_serve LINK riffle_plan ${libraries} SOURCES ${logic} authority.c wire.c)
rf_add_unit_test(serve LINK ${libraries}
                 SOURCES ${logic} plan.c answer_test.c body_test.c exchange_test.c plan_test.c
                         rows_test.c protocols/range_test.c protocols/thrift_test.c)
