# Every target holds the reader already, unchecked. The copy under test goes by other names.
set(case ${PROJECT_SOURCE_DIR}/src/protocol)
set(renamed)
foreach(name case_parse case_write looks_like_case lines_open lines_next is_fence is_opening)
  list(APPEND renamed rf_${name}=rf_tested_${name})
endforeach()
rf_add_target(case PARSER SUMMARY "the reader of .case files" DEFINES ${renamed}
              SOURCES case_target.c ${case}/parse.c ${case}/pasted.c ${case}/write.c)
