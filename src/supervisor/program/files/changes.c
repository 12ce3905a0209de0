#include "supervisor/program/files/changes.h"

#include <search.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/left_files.h"
#include "supervisor/program/files/listing.h"

typedef struct {
  rf_view *view;
  rf_changes *changes;
  rf_node *folder;   // in the view, or NULL if there is none at the path
  const char *path;  // "" for the root
  bool was_folder;   // the real files have one there
} place;

static void compare(const place *parent, const char *name);

static void add(rf_changes *changes, const char *path, rf_change change) {
  changes->items = rf_grow(changes->items, changes->count, sizeof *changes->items);
  changes->items[changes->count++] = (rf_changed_path){rf_format("%s", path), change};
}

static void add_present(rf_changes *changes, const char *path, mode_t mode, bool existed) {
  if (S_ISREG(mode)) add(changes, path, RF_CHANGE_FILE);
  if (S_ISDIR(mode)) add(changes, path, RF_CHANGE_FOLDER);
  if (S_ISLNK(mode)) add(changes, path, RF_CHANGE_SYMLINK);
  if (existed && !S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode)) {
    add(changes, path, RF_CHANGE_REMOVED);
  }
}

static void compare_known(const void *slot, VISIT order, void *parent) {
  const rf_node *node = *(rf_node *const *)slot;
  bool may_differ = node->is_changed || node->is_written || node->children != NULL;
  if ((order == postorder || order == leaf) && may_differ) compare(parent, node->name);
}

typedef struct {
  char **items;
  size_t count;
} names;

static bool add_name(const rf_listed *listed, void *context) {
  names *all = context;
  if (rf_is_dots(listed->name)) return true;
  all->items = rf_grow(all->items, all->count, sizeof *all->items);
  all->items[all->count++] = rf_format("%s", listed->name);
  return true;
}

static int by_text(const void *one, const void *other) {
  return strcmp(*(char *const *)one, *(char *const *)other);
}

// Every name that is in either the view's folder or the real one.
static void compare_all(const place *here) {
  names all = {0};
  rf_node real = {.real = (char *)here->path, .parent = &real};
  if (here->folder != NULL) rf_list_names(here->folder, &(off_t){0}, add_name, &all);
  if (here->was_folder) rf_list_names(&real, &(off_t){0}, add_name, &all);
  if (all.count > 0) qsort(all.items, all.count, sizeof *all.items, by_text);
  for (size_t i = 0; i < all.count; i++) {
    if (i == 0 || strcmp(all.items[i], all.items[i - 1]) != 0) compare(here, all.items[i]);
  }
  for (size_t i = 0; i < all.count; i++) free(all.items[i]);
  free(all.items);
}

// The mode of what the node stands for, or 0.
static mode_t mode_of(rf_view *view, rf_node *node) {
  rf_entry entry;
  bool exists = node != NULL && rf_look(view, node, &entry) == 0 && entry.exists;
  return exists ? entry.status.st_mode : 0;
}

static void compare(const place *parent, const char *name) {
  char *path = rf_format("%s/%s", parent->path, name);
  rf_node *node = parent->folder ? rf_child_node(parent->view, parent->folder, name) : NULL;
  place here = {parent->view, parent->changes, node, path, true};
  if (node != NULL && node->real != NULL && strcmp(node->real, path) == 0 && parent->was_folder) {
    if (node->is_written) add_present(here.changes, path, mode_of(here.view, node), false);
    twalk_r(node->children, compare_known, &here);
  } else {
    struct stat real;
    bool existed = parent->was_folder && lstat(path, &real) == 0;
    mode_t mode = mode_of(here.view, node);
    add_present(here.changes, path, mode, existed);
    here.folder = S_ISDIR(mode) ? node : NULL;
    here.was_folder = existed && S_ISDIR(real.st_mode);
    compare_all(&here);
  }
  free(path);
}

rf_changes rf_list_changes(rf_view *view) {
  rf_changes changes = {0};
  if (!view->has_changes) return changes;
  twalk_r(view->root->children, compare_known, &(place){view, &changes, view->root, "", true});
  if (changes.count > 0) qsort(changes.items, changes.count, sizeof *changes.items, by_text);
  return changes;
}

void rf_changes_free(rf_changes *changes) {
  for (size_t i = 0; i < changes->count; i++) free(changes->items[i].path);
  free(changes->items);
  *changes = (rf_changes){0};
}

// A listed path has no symlink on its way.
static rf_node *node_at(rf_view *view, const char *path) {
  char *copy = rf_format("%s", path + 1);
  rf_node *node = view->root;
  for (char *rest = copy; rest != NULL;) node = rf_child_node(view, node, strsep(&rest, "/"));
  free(copy);
  return node;
}

void rf_pack_changes(rf_view *view, int file) {
  rf_changes changes = rf_list_changes(view);
  rf_packer packer = {.file = file};
  for (size_t i = 0; i < changes.count; i++) {
    const rf_changed_path *each = &changes.items[i];
    rf_entry entry;
    bool is_there =
        each->change != RF_CHANGE_REMOVED && rf_look(view, node_at(view, each->path), &entry) == 0;
    rf_pack_left_file(&packer, each->path, each->change, is_there ? entry.host : NULL);
  }
  rf_changes_free(&changes);
}
