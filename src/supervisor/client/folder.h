// A user's own files as a result's chunks.
#ifndef RIFFLE_SUPERVISOR_CLIENT_FOLDER_H
#define RIFFLE_SUPERVISOR_CLIENT_FOLDER_H

#include "server/content.h"

// One chunk for each file, with numbers in their names in numeric order. It complains and returns
// false if they cannot be served. Either way, rf_content_unmap undoes it.
bool rf_content_map_folder(rf_content *content, const char *folder);
void rf_content_unmap(rf_content *content);

#endif
