# Run by CTest: RIFFLE replays CORPUS on the target in FOLDER. An empty corpus is a skipped test.
if(EXISTS "${CORPUS}")
  execute_process(COMMAND "${RIFFLE}" replay --target "${FOLDER}" "${CORPUS}"
                  RESULT_VARIABLE status ERROR_VARIABLE errors ECHO_ERROR_VARIABLE)
endif()
if(NOT EXISTS "${CORPUS}" OR (status EQUAL 3 AND errors MATCHES "empty of cases and inputs"))
  message("Nothing was tested: ${CORPUS} holds no case yet.\n"
          "Copy into it the cases that this finds: ${RIFFLE} fuzz ${FOLDER}")
elseif(NOT status EQUAL 0)
  message(FATAL_ERROR "riffle replay ended with status ${status}")
endif()
