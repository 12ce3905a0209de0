// A handler for each family of calls, with the words that it takes. `folder` and `path` are as in
// the *at calls, and a path of RF_NO_PATH means the descriptor itself.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_HANDLERS_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_HANDLERS_H

#include "supervisor/program/files/call.h"

#define RF_NO_PATH (-1L)

// open.c
rf_handler rf_on_open;  // folder, path, flags, mode

// look.c; each starts with folder, path, flags
rf_handler rf_on_stat;       // buffer
rf_handler rf_on_statx;      // mask, buffer
rf_handler rf_on_statfs;     // buffer
rf_handler rf_on_access;     // mode
rf_handler rf_on_readlink;   // buffer, size
rf_handler rf_on_getxattr;   // name, buffer, size
rf_handler rf_on_listxattr;  // nothing, buffer, size
rf_handler rf_on_exec;

// attributes.c; likewise
rf_handler rf_on_chmod;        // mode
rf_handler rf_on_chown;        // owner, group
rf_handler rf_on_utimens;      // times, the nanoseconds in a unit of their fractions
rf_handler rf_on_setxattr;     // name, value, size, how
rf_handler rf_on_removexattr;  // name
rf_handler rf_on_truncate;     // size
rf_handler rf_on_flock;

// names.c
rf_handler rf_on_mkdir;    // folder, path, mode
rf_handler rf_on_mknod;    // folder, path, mode, device
rf_handler rf_on_symlink;  // folder, path, target
rf_handler rf_on_link;     // folder, path, flags, new folder, new path
rf_handler rf_on_unlink;   // folder, path, flags
rf_handler rf_on_rename;   // folder, path, flags, new folder, new path

// listing.c
rf_handler rf_on_getdents, rf_on_old_getdents;  // descriptor, buffer, size

// working_folder.c
rf_handler rf_on_chdir;   // folder, path
rf_handler rf_on_getcwd;  // buffer, size

// sockets.c; socket, address, size
rf_handler rf_on_bind, rf_on_connect;

// requests.c; an rf_keeper_request, and its three words
rf_handler rf_on_request;

#endif
