// What a whole program's runtime asks of the keeper of its files. A request is the call
// ioctl(-1, REQUEST, first, second, third), which gives EBADF where there is no keeper.
#ifndef RIFFLE_PROTOCOL_KEEPER_H
#define RIFFLE_PROTOCOL_KEEPER_H

#include "protocol/file_id.h"

typedef enum {
  // (nothing, mark): gives the keeper's process id. With a mark of 0 it drops every change. With
  // another it keeps them, and gives ESTALE if there have been more since.
  RF_KEEPER_BEGIN_RUN = 0x52460001,
  // (): gives a mark for the changes so far, which is 0 if they come to nothing.
  RF_KEEPER_MARK,
  // (char reason[RF_MESSAGE_SIZE], bool is_traced, bool has_failed): gives 1 and the reason if the
  // run cannot be judged. With `is_traced`, what the run left is copied for the supervisor.
  RF_KEEPER_END_RUN,
  // (buffer, size, first): gives the size of the changes that fit, from that index on. Each is an
  // rf_change in one byte, and a path with its zero. Index 0 makes the list anew.
  RF_KEEPER_LIST_CHANGES,
  // (rf_file_id *): replaces a scratch file's id with one that is the same in every run.
  RF_KEEPER_SHOW_ID,
} rf_keeper_request;

typedef enum {
  RF_CHANGE_FILE,     // made, opened for writing, moved here or given new attributes
  RF_CHANGE_FOLDER,   // made, moved here or given new attributes
  RF_CHANGE_SYMLINK,  // likewise
  RF_CHANGE_REMOVED,  // it was there before the run
} rf_change;

#endif
