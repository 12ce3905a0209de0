// The files as one run sees them. Names are a tree in memory, whose nodes stand for real files or
// for ones made in the scratch folder. So to rename or remove copies nothing. A real file that is
// changed gets a copy there, which is found by its inode, so that all its names see the change.
#ifndef RIFFLE_SUPERVISOR_PROGRAM_FILES_VIEW_H
#define RIFFLE_SUPERVISOR_PROGRAM_FILES_VIEW_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "protocol/keeper.h"

// A name that the run has looked up or changed. It lasts until the view is reset.
typedef struct rf_node {
  // Its place, which a rename changes.
  struct rf_node *parent;  // the root's is itself
  char *name;
  uint64_t hash;    // of the name
  bool hides_real;  // the parent's real folder has such a name
  bool is_changed;  // something was put here or taken away
  bool is_gone;     // from the tree; a descriptor may still lead to it

  uint32_t number;
  char *real;       // the path that it stands for, or NULL
  bool is_made;     // it stands for SCRATCH/number. With neither, the name is free
  bool is_written;  // the real file's copy was changed through this name
  mode_t type;      // as last seen
  rf_file_id shown;
  void *children;           // a search tree of nodes, by hash and name
  struct timespec touched;  // when a folder's names last changed, or 0
} rf_node;

// The copy of a real file is SCRATCH/number.1, with a further link for each further real name.
typedef struct {
  rf_file_id real;
  uint32_t number;
  nlink_t links;
  bool is_anothers;  // the real file's owner could not be given to it, so these are shown:
  uid_t owner;
  gid_t group;
  mode_t mode;
  bool has_no_stale_reader;
} rf_copy;

typedef struct {
  const char *scratch;
  bool has_changes;
  bool has_moved_a_process;  // see working_folder.h
  long edition;              // it goes up with every change, and at a reset
  uint64_t made_count;
  rf_node *root;
  rf_node **nodes;  // by number
  size_t node_count;
  void *by_real_path, *copies, *shown_ids;  // search trees
} rf_view;

// What a name stands for just now.
typedef struct {
  rf_node *node;  // NULL for a pipe or the like
  bool exists;
  bool is_real;         // the user's own file, which must not be changed
  bool is_kernels;      // under /proc or /sys
  bool is_descriptor;   // `host` is a link under /proc, which must be followed
  rf_copy *copy;        // or NULL
  struct stat status;   // as the run is to see it
  char host[PATH_MAX];  // where the keeper finds it
} rf_entry;

// `scratch` must outlast the view. Both of the others empty that folder.
void rf_view_open(rf_view *view, const char *scratch);
void rf_view_reset(rf_view *view);
void rf_view_close(rf_view *view);

// The first gives NULL if the run has not met the name.
rf_node *rf_known_child(const rf_node *folder, const char *name);
rf_node *rf_child_node(rf_view *view, rf_node *folder, const char *name);
// The node for a real path or a scratch file's, wherever it is now; or NULL.
rf_node *rf_node_at_host(rf_view *view, const char *host);
// A node that has no name.
rf_node *rf_loose_node(rf_view *view);

// Takes the node out of the tree, and gives the free name that is left.
rf_node *rf_vacate(rf_view *view, rf_node *node);
// A real folder has come to be where the run made this one, which is now no change of the run's.
void rf_become_real(rf_view *view, rf_node *folder);
void rf_exchange(rf_view *view, rf_node *one, rf_node *other);

// These give 0 or -errno. A name that is free is no error.
int rf_look(rf_view *view, rf_node *node, rf_entry *entry);
// If the entry's real file has a copy, it comes to stand for that.
int rf_prefer_copy(rf_view *view, rf_entry *entry);
void rf_add_copy(rf_view *view, rf_copy *copy);
void rf_drop_link_of_copy(rf_view *view, rf_copy *copy);

// `link` is 0 for a node's own file.
void rf_scratch_path(const rf_view *view, uint32_t number, nlink_t link, char path[PATH_MAX]);
bool rf_is_in_scratch(const rf_view *view, const char *path);
bool rf_is_kernels(const char *path);
bool rf_is_below(const rf_node *node, const rf_node *folder);
// Its path as the run sees it, for the caller to free.
char *rf_path_of(const rf_node *node);

// A scratch file's inode depends on the machine's other work, so another is shown.
void rf_set_shown_id(rf_view *view, const struct stat *scratch_file, rf_file_id shown);
rf_file_id rf_shown_id(const rf_view *view, rf_file_id id);

#endif
