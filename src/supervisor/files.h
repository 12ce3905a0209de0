// Reading files, and writing them without losing any. On failure, errno says why.
#ifndef RIFFLE_SUPERVISOR_FILES_H
#define RIFFLE_SUPERVISOR_FILES_H

#include <stdbool.h>
#include <stddef.h>

// The bytes, with a zero after them, for the caller to free; or NULL. EFBIG beyond `max_size`.
char *rf_read_file(const char *path, size_t max_size, size_t *size);

// Part of an open file, with '?' for each control character but tab and newline. The caller frees
// it.
char *rf_read_printable(int file, size_t from, size_t size);
bool rf_is_folder(const char *path);
bool rf_folder_has(const char *folder, const char *name);
// The part of `path`, which has no links or dots in it, below the folder; or NULL, as for NULL.
const char *rf_path_inside(const char *folder, const char *path);
bool rf_make_folders(const char *path);

// Saves the bytes whole, or not at all, as STEM.EXTENSION; or if a different file has that name, as
// STEM-2.EXTENSION and so on. Gives the path, for the caller to free, or NULL.
char *rf_save_new_file(const char *stem, const char *extension, const void *bytes, size_t size);
// The same for the user's own data, which only its owner may read.
char *rf_save_private_file(const char *stem, const char *extension, const void *bytes, size_t size);

// The names in a folder, sorted, less those that start with a dot; or NULL. Both are ended by NULL.
char **rf_list_folder(const char *path);
// Takes the variable's address, to suit RF_SCOPED_BY.
void rf_free_list(char ***list);

// The full path of a program in PATH, for the caller to free, or NULL.
char *rf_find_program(const char *name);
// `relative` from the folder above riffle's own bin/. The caller frees it.
char *rf_beside_riffle(const char *relative);

bool rf_ends_with(const char *text, const char *ending);

#endif
