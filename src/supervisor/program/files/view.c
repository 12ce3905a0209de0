#include "supervisor/program/files/view.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/util.h"

typedef struct {
  rf_file_id own, shown;
} id_pair;

static int compare_numbers(uint64_t one, uint64_t other) {
  return (one > other) - (one < other);
}

static int by_name(const void *one, const void *other) {
  const rf_node *a = one;
  const rf_node *b = other;
  return a->hash != b->hash ? compare_numbers(a->hash, b->hash) : strcmp(a->name, b->name);
}

static int by_real_path(const void *one, const void *other) {
  return strcmp(((const rf_node *)one)->real, ((const rf_node *)other)->real);
}

// For anything that starts with an id.
static int by_id(const void *one, const void *other) {
  const rf_file_id *a = one;
  const rf_file_id *b = other;
  return a->inode != b->inode ? compare_numbers(a->inode, b->inode)
                              : compare_numbers(a->device, b->device);
}

static void *find(const void *key, void *const *tree, __compar_fn_t compare) {
  void **found = tfind(key, tree, compare);
  return found != NULL ? *found : NULL;
}

// Gives the equal item that it replaces, or NULL.
static void *put(void *item, void **tree, __compar_fn_t compare) {
  void **slot = tsearch(item, tree, compare);
  if (slot == NULL) abort();
  void *old = *slot != item ? *slot : NULL;
  *slot = item;
  return old;
}

static uint64_t hash_of(const char *name) {
  uint64_t hash = 0;
  for (; *name != '\0'; name++) hash = rf_hash_number(hash, (unsigned char)*name);
  return hash;
}

static rf_node *add_node(rf_view *view, rf_node *parent, const char *name) {
  rf_node *node = rf_allocate(1, sizeof *node);
  *node = (rf_node){.parent = parent != NULL ? parent : node,
                    .name = rf_duplicate(name, strlen(name) + 1, 1),
                    .hash = hash_of(name),
                    .number = (uint32_t)view->node_count};
  view->nodes = rf_grow(view->nodes, view->node_count, sizeof(rf_node *));
  view->nodes[view->node_count++] = node;
  if (parent != NULL) put(node, &parent->children, by_name);
  return node;
}

void rf_view_open(rf_view *view, const char *scratch) {
  *view = (rf_view){.scratch = scratch};
  view->root = add_node(view, NULL, "");
  view->root->real = rf_format("/");
  put(view->root, &view->by_real_path, by_real_path);
}

static void remove_scratch_file(const rf_view *view, uint32_t number, nlink_t link) {
  char path[PATH_MAX];
  rf_scratch_path(view, number, link, path);
  remove(path);
}

static void remove_copy(const void *slot, VISIT order, void *view) {
  if (order != postorder && order != leaf) return;
  const rf_copy *copy = *(rf_copy *const *)slot;
  for (nlink_t link = 1; link <= copy->links; link++) remove_scratch_file(view, copy->number, link);
}

static void leave(void *item) {
  (void)item;
}

void rf_view_close(rf_view *view) {
  twalk_r(view->copies, remove_copy, view);
  tdestroy(view->copies, free);
  tdestroy(view->shown_ids, free);
  tdestroy(view->by_real_path, leave);
  for (size_t i = 0; i < view->node_count; i++) {
    rf_node *node = view->nodes[i];
    bool is_on_disk = node->is_made && (!node->is_gone || S_ISDIR(node->type));
    if (is_on_disk) remove_scratch_file(view, node->number, 0);
    tdestroy(node->children, leave);
    free(node->name);
    free(node->real);
    free(node);
  }
  free(view->nodes);
}

void rf_view_reset(rf_view *view) {
  long edition = view->edition;
  rf_view_close(view);
  rf_view_open(view, view->scratch);
  view->edition = edition + 1;
}

rf_node *rf_known_child(const rf_node *folder, const char *name) {
  return find(&(rf_node){.name = (char *)name, .hash = hash_of(name)}, &folder->children, by_name);
}

rf_node *rf_child_node(rf_view *view, rf_node *folder, const char *name) {
  rf_node *child = rf_known_child(folder, name);
  if (child != NULL) return child;
  child = add_node(view, folder, name);
  if (folder->real == NULL) return child;
  child->real = rf_format("%s/%s", folder == view->root ? "" : folder->real, name);
  put(child, &view->by_real_path, by_real_path);
  return child;
}

// A real path that the run has not met cannot have moved, except with a folder above it.
rf_node *rf_node_at_host(rf_view *view, const char *host) {
  if (rf_is_in_scratch(view, host)) {
    unsigned long number = strtoul(host + strlen(view->scratch) + 1, NULL, 10);
    return number > 0 && number < view->node_count ? view->nodes[number] : NULL;
  }
  if (host[0] != '/') return NULL;
  rf_node *node = find(&(rf_node){.real = (char *)host}, &view->by_real_path, by_real_path);
  if (node != NULL) return node;
  const char *slash = strrchr(host, '/');
  char *above = rf_format("%.*s", slash > host ? (int)(slash - host) : 1, host);
  rf_node *folder = rf_node_at_host(view, above);
  free(above);
  return folder != NULL ? rf_child_node(view, folder, slash + 1) : NULL;
}

rf_node *rf_loose_node(rf_view *view) {
  rf_node *node = add_node(view, NULL, "");
  node->is_gone = true;
  return node;
}

rf_node *rf_vacate(rf_view *view, rf_node *node) {
  rf_node *free_name = add_node(view, node->parent, node->name);
  free_name->hides_real = node->hides_real;
  view->edition++;
  view->has_changes = free_name->is_changed = node->is_changed = node->is_gone = true;
  return free_name;
}

void rf_become_real(rf_view *view, rf_node *folder) {
  remove_scratch_file(view, folder->number, 0);
  folder->real = rf_path_of(folder);
  folder->is_made = folder->is_changed = false;
  put(folder, &view->by_real_path, by_real_path);
}

static void take_place(rf_node *node, const rf_node *place) {
  node->parent = place->parent;
  node->name = place->name;
  node->hash = place->hash;
  node->hides_real = place->hides_real;
  node->is_changed = true;
}

void rf_exchange(rf_view *view, rf_node *one, rf_node *other) {
  tdelete(one, &one->parent->children, by_name);
  tdelete(other, &other->parent->children, by_name);
  const rf_node first = *one;
  take_place(one, other);
  take_place(other, &first);
  put(one, &one->parent->children, by_name);
  put(other, &other->parent->children, by_name);
  view->has_changes = true;
  view->edition++;
}

int rf_prefer_copy(rf_view *view, rf_entry *entry) {
  const rf_file_id id = rf_id_of(&entry->status);
  rf_copy *copy = find(&id, &view->copies, by_id);
  if (copy == NULL) return 0;
  entry->copy = copy;
  entry->is_real = entry->is_descriptor = false;
  rf_scratch_path(view, copy->number, 1, entry->host);
  struct stat *status = &entry->status;
  if (lstat(entry->host, status) != 0) return -errno;
  if (copy->is_anothers) {
    status->st_uid = copy->owner;
    status->st_gid = copy->group;
    status->st_mode = copy->mode;
  }
  // A folder's copy only holds its attributes: to open the folder still gives the real one.
  if (S_ISDIR(status->st_mode)) {
    status->st_dev = id.device;
    status->st_ino = id.inode;
  }
  return 0;
}

static int look_at_real(rf_view *view, rf_node *node, rf_entry *entry) {
  if (strlen(node->real) >= PATH_MAX) return -ENAMETOOLONG;
  RF_SET_TEXT(entry->host, node->real);
  entry->is_kernels = rf_is_kernels(node->real);
  entry->is_real = true;
  entry->exists = lstat(entry->host, &entry->status) == 0;
  if (!node->is_changed) node->hides_real = entry->exists;
  if (!entry->exists) return errno == ENOENT ? 0 : -errno;
  node->shown = rf_id_of(&entry->status);
  return rf_prefer_copy(view, entry);
}

int rf_look(rf_view *view, rf_node *node, rf_entry *entry) {
  memset(entry, 0, offsetof(rf_entry, host) + 1);
  entry->node = node;
  int error = node->real != NULL ? look_at_real(view, node, entry) : 0;
  if (node->is_made) {
    rf_scratch_path(view, node->number, 0, entry->host);
    entry->exists = lstat(entry->host, &entry->status) == 0;
  }
  if (error != 0 || !entry->exists) return error;
  node->type = entry->status.st_mode & S_IFMT;
  if (node->touched.tv_sec == 0) return 0;
  entry->status.st_nlink = 1;  // which tells tree walkers that subfolders are not counted
  if (entry->is_real) entry->status.st_mtim = entry->status.st_ctim = node->touched;
  return 0;
}

void rf_add_copy(rf_view *view, rf_copy *copy) {
  put(copy, &view->copies, by_id);
  view->has_changes = true;
}

void rf_drop_link_of_copy(rf_view *view, rf_copy *copy) {
  remove_scratch_file(view, copy->number, copy->links--);
  if (copy->links > 0) return;
  tdelete(copy, &view->copies, by_id);
  free(copy);
}

void rf_scratch_path(const rf_view *view, uint32_t number, nlink_t link, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, link > 0 ? "%s/%u.%u" : "%s/%u", view->scratch, number, (unsigned)link);
}

static bool is_under(const char *path, const char *folder) {
  size_t length = strlen(folder);
  return strncmp(path, folder, length) == 0 && path[length] == '/';
}

bool rf_is_in_scratch(const rf_view *view, const char *path) {
  return is_under(path, view->scratch);
}

bool rf_is_kernels(const char *path) {
  return is_under(path, "/proc") || is_under(path, "/sys");
}

bool rf_is_below(const rf_node *node, const rf_node *folder) {
  while (node->parent != node && node->parent != folder) node = node->parent;
  return node->parent == folder && node != folder;
}

char *rf_path_of(const rf_node *node) {
  char *path = rf_format("/%s", node->name);
  for (node = node->parent; node->parent != node; node = node->parent) {
    char *longer = rf_format("/%s%s", node->name, path);
    free(path);
    path = longer;
  }
  return path;
}

void rf_set_shown_id(rf_view *view, const struct stat *scratch_file, rf_file_id shown) {
  const id_pair pair = {rf_id_of(scratch_file), shown};
  free(put(rf_duplicate(&pair, 1, sizeof pair), &view->shown_ids, by_id));
}

rf_file_id rf_shown_id(const rf_view *view, rf_file_id id) {
  const id_pair *pair = find(&id, &view->shown_ids, by_id);
  return pair != NULL ? pair->shown : id;
}
