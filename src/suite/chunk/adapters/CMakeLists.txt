rf_add_variants(riffle_lock_count SOURCES lock_count.c LINK
                -Wl,--wrap=pthread_mutex_init,--wrap=pthread_mutex_destroy
                -Wl,--wrap=pthread_cond_init,--wrap=pthread_cond_destroy)
rf_add_target(chunk-state SUMMARY "threads racing on one chunk's state machine"
              SOURCES state_target.c USES riffle_chunk riffle_chunk_rules riffle_lock_count
              LINES "explore starts-in=9 thread.*.call.*=13")
rf_add_target(download SUMMARY "the chunk downloader, on fake storage with faults"
              SOURCES download_target.c downloader.c
              USES riffle_chunk riffle_check_download riffle_lock_count
              LINES "explore extra-chunks=1 chunk.0.fault=3 consumer.closes-before-read=2")
rf_add_target(server-request PARSER SUMMARY "the fault server's readers of Thrift calls and ranges"
              SOURCES request_target.c USES riffle_server_parsers)

if(NOT TARGET riffle_http)
  rf_add_skipped_test(unit-http "libcurl, liblz4 or Jansson is missing")
  return()
endif()
rf_add_target(http-manifest PARSER SUMMARY "the reader of manifests and pages of links"
              SOURCES manifest_target.c USES riffle_http_parsers)
rf_add_target(http-body PARSER SUMMARY "the decoder of LZ4 bodies"
              SOURCES decoder_target.c USES riffle_http_parsers)

set(http ${PROJECT_SOURCE_DIR}/src/lib/chunk/http)
rf_add_unit_test(http SOURCES ${http}/decoder_test.c ${http}/manifest_test.c
                 ${http}/document.c ${http}/document_test.c USES riffle_http_parsers)

if(TARGET riffle_serve)
  rf_add_variants(riffle_http_site SOURCES http_site.c USES riffle_http LINK riffle_serve)
  rf_add_target(download-http SUMMARY "the chunk downloader, on real sockets with faults"
                MODES stress SOURCES http_target.c downloader.c
                USES riffle_http_site riffle_check_download)
endif()
