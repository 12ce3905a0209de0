rf_find_library(curl curl/curl.h curl)
rf_find_library(lz4 lz4frame.h lz4)
rf_find_library(jansson jansson.h jansson)
if(NOT TARGET rf::curl OR NOT TARGET rf::lz4 OR NOT TARGET rf::jansson)
  message(STATUS "Without libcurl, liblz4 and Jansson: no HTTP transport and no riffle-fetch")
  return()
endif()

set(parsers body.c decoder.c manifest.c rows.c status.c timestamp.c)
set(transport exchange.c transport.c url.c)
rf_add_library(riffle_http SOURCES ${parsers} ${transport}
               LINK riffle_chunk rf::curl rf::lz4 rf::jansson)
rf_add_program(riffle-fetch SOURCES document.c fetch_main.c output.c LINK riffle_http)

rf_add_variants(riffle_http_parsers PARSER SOURCES ${parsers} USES riffle_chunk
                LINK rf::lz4 rf::jansson)
rf_add_variants(riffle_http SOURCES ${transport} USES riffle_http_parsers LINK rf::curl)
