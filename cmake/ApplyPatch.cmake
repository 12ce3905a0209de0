# Run at build time: copies FILES from SOURCE_DIR into COPY_DIR, and applies PATCH to the copies.
string(REPLACE "," ";" FILES "${FILES}")
foreach(file IN LISTS FILES)
  file(READ ${SOURCE_DIR}/${file} text)
  file(WRITE ${COPY_DIR}/${file} "${text}")
endforeach()
execute_process(COMMAND patch -p1 --forward --batch --fuzz=0 --no-backup-if-mismatch -i ${PATCH}
                WORKING_DIRECTORY ${COPY_DIR} RESULT_VARIABLE failed OUTPUT_VARIABLE output
                ERROR_VARIABLE output)
if(failed)
  file(REMOVE_RECURSE ${COPY_DIR})
  message(FATAL_ERROR "${PATCH} no longer applies (${failed}):\n${output}")
endif()
