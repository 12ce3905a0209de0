// How the view differs from the real files.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_CHANGES_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_CHANGES_H

#include "supervisor/program/files/keeper.h"

// Sorted by path. All that is in a folder that was moved or removed is listed too.
rf_changes rf_list_changes(rf_view *view);
void rf_changes_free(rf_changes *changes);

// Writes the changes and their bytes to `file`, as left_files.h says.
void rf_pack_changes(rf_view *view, int file);

#endif
