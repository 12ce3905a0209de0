# Run at build time: copies TEMPLATE to OUTPUT, adding the commit of SOURCE_DIR if it has one.
execute_process(COMMAND git --no-optional-locks describe --always --dirty --abbrev=12 --exclude=*
                WORKING_DIRECTORY ${SOURCE_DIR} OUTPUT_VARIABLE commit ERROR_QUIET)
file(READ ${TEMPLATE} text)
file(WRITE ${OUTPUT} "${text}commit ${commit}")
