# Writes OUTPUT, which names HEADER and its hash. It runs at build time, so that an edit shows.
file(SHA256 "${HEADER}" hash)
string(SUBSTRING "${hash}" 0 16 hash)
file(WRITE "${OUTPUT}" "#define RF_ARROW_HEADER_PATH R\"path(${HEADER})path\"\n"
                       "#define RF_ARROW_HEADER_HASH \"${hash}\"\n")
