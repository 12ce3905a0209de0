rf_add_library(riffle_drive LINK riffle_case riffle_explain rf::jansson SOURCES
  case_file.c child.c console.c debug.c diagnose.c explored.c files.c libfuzzer.c load.c mismatch.c options.c probe.c reanchor.c
  recover.c replay.c result.c
  result_json.c result_table.c runner.c search.c settle.c show.c spawn.c target.c
  journal.c processes.c sanitizer_options.c worker_guard.c
  whole_program.c ${PROJECT_SOURCE_DIR}/stress/watchdog.c)
