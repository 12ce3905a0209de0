// Folders for temporary files.
#ifndef RIFFLE_SUPERVISOR_TEMPORARY_H
#define RIFFLE_SUPERVISOR_TEMPORARY_H

// $TMPDIR, or else /tmp.
const char *rf_temporary_folder(void);
// Makes riffle-KIND-XXXXXX in that. Gives its full path, for the caller to free; or NULL and errno.
char *rf_make_temporary_folder(const char *kind);
// With all that is in it. NULL is no folder.
void rf_remove_folder(const char *path);
// The same, and frees the path, to suit RF_SCOPED_BY.
void rf_remove_temporary_folder(char **path);

#endif
