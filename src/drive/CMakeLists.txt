rf_add_library(riffle_drive LINK riffle_case rf::jansson SOURCES
  case_file.c child.c console.c diagnose.c files.c libfuzzer.c options.c replay.c result.c
  result_json.c result_table.c runner.c search.c settle.c spawn.c target.c
  journal.c ${PROJECT_SOURCE_DIR}/stress/watchdog.c)
