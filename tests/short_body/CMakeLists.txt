if(TARGET riffle_http AND TARGET riffle_serve)
  rf_add_target(short-body FIXTURE SUMMARY "a short body, a retry under way and an early close"
                MODES stress SOURCES short_body.c USES riffle_http_site riffle_chunk_rules)
endif()
