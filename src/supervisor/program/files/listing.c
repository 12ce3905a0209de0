#include "supervisor/program/files/listing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

#include "supervisor/program/files/handlers.h"
#include "supervisor/program/files/scratch.h"
#include "supervisor/program/files/walk.h"

enum { BUFFER_BYTES = 32 << 10, HASH_BITS = 40 };

// A position among the real names is the real folder's own, so a listing that the kernel began can
// go on here. Added names have positions in this range, by their hashes.
static const off_t first_added = (off_t)0x7265 << 48;
static const off_t after_added = first_added + ((off_t)2 << HASH_BITS);

typedef struct {
  off_t position;
  rf_name_visitor *visit;
  void *context;
  bool has_stopped;
} lister;

bool rf_is_dots(const char *name) {
  return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static bool is_free(const rf_node *node) {
  return node->real == NULL && !node->is_made;
}

static void offer(lister *self, const rf_listed *listed) {
  self->has_stopped = self->has_stopped || !self->visit(listed, self->context);
  if (!self->has_stopped) self->position = listed->next;
}

static void offer_added(lister *self, const char *name, const rf_node *node, uint64_t rank) {
  const rf_listed listed = {name, (unsigned char)IFTODT(node->type), node->shown.inode,
                            first_added + (off_t)rank};
  if (listed.next > self->position) offer(self, &listed);
}

static void visit_child(const void *slot, VISIT order, void *self) {
  const rf_node *node = *(rf_node *const *)slot;
  if (order != postorder && order != leaf) return;
  if (!node->is_changed || node->hides_real || is_free(node)) return;
  offer_added(self, node->name, node, 3 + (node->hash >> (64 - HASH_BITS)));
}

// Scratch folders come and go with other workers.
static void offer_real(lister *self, const rf_node *folder, const struct dirent64 *real) {
  rf_listed listed = {real->d_name, real->d_type, real->d_ino, real->d_off};
  const rf_node *node = rf_known_child(folder, real->d_name);
  bool is_hidden = rf_is_dots(listed.name) ||
                   strncmp(listed.name, RF_SCRATCH_PREFIX, strlen(RF_SCRATCH_PREFIX)) == 0;
  if (node != NULL && node->is_changed) {
    is_hidden = is_free(node) || !node->hides_real;
    listed.type = (unsigned char)IFTODT(node->type);
    listed.inode = node->shown.inode;
  }
  if (!is_hidden) offer(self, &listed);
  if (!self->has_stopped) self->position = listed.next;
}

static int list_real(lister *self, const rf_node *folder) {
  int file = open(folder->real, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file < 0) return -errno;
  _Alignas(struct dirent64) char buffer[BUFFER_BYTES / 4];
  ssize_t size = lseek(file, self->position == after_added ? 0 : self->position, SEEK_SET);
  while (size >= 0 && !self->has_stopped && (size = getdents64(file, buffer, sizeof buffer)) > 0) {
    for (ssize_t at = 0; at < size && !self->has_stopped;) {
      const struct dirent64 *real = (const void *)(buffer + at);
      offer_real(self, folder, real);
      at += real->d_reclen;
    }
  }
  int error = size < 0 ? -errno : 0;
  close(file);
  return error;
}

int rf_list_names(const rf_node *folder, off_t *position, rf_name_visitor *visit, void *context) {
  lister self = {*position != 0 ? *position : first_added, visit, context, false};
  if (self.position >= first_added && self.position < after_added) {
    const rf_node parent = {.type = S_IFDIR, .shown = folder->parent->shown};
    offer_added(&self, ".", folder, 1);
    offer_added(&self, "..", parent.shown.inode != 0 ? &parent : folder, 2);
    twalk_r(folder->children, visit_child, &self);
    if (!self.has_stopped) self.position = after_added;
  }
  int error = self.has_stopped || folder->real == NULL ? 0 : list_real(&self, folder);
  *position = self.position;
  return error;
}

static bool note_if_any(const rf_listed *listed, void *has_any) {
  *(bool *)has_any = !rf_is_dots(listed->name);
  return !*(bool *)has_any;
}

int rf_check_empty(const rf_call *call, const rf_entry *folder) {
  bool has_any = false;
  int error = rf_list_names(folder->node, &(off_t){0}, note_if_any, &has_any);
  if (error != 0) return rf_refuse_at(call, "the keeper cannot list", folder, -error);
  return has_any ? -ENOTEMPTY : 0;
}

typedef struct {
  _Alignas(struct dirent64) char bytes[BUFFER_BYTES];
  size_t size, room;
  bool is_full;
} records;

static bool add_record(const rf_listed *listed, void *context) {
  records *all = context;
  size_t head = offsetof(struct dirent64, d_name);
  size_t size = (head + strlen(listed->name) + 8) & ~(size_t)7;
  all->is_full = all->size + size > all->room;
  if (all->is_full) return false;
  const struct dirent64 record = {listed->inode, listed->next, (unsigned short)size, listed->type,
                                  ""};
  memcpy(all->bytes + all->size, &record, head);
  strncpy(all->bytes + all->size + head, listed->name, size - head);
  all->size += size;
  return true;
}

// The keeper cannot seek in the caller's descriptor, but it can put another in its place.
static bool move_position(const rf_call *call, const rf_descriptor_state *state) {
  int descriptor = (int)call->words[0];
  errno = ENOLCK;
  int again = state->has_lock ? -1 : open(rf_link_to(call, descriptor).path, O_RDONLY | O_CLOEXEC);
  if (again < 0) return false;
  bool is_moved = rf_replace_descriptor(call, descriptor, again, state);
  close(again);
  return is_moved;
}

static long answer_with_names(const rf_call *call, const rf_entry *folder) {
  static records all;
  rf_descriptor_state state;
  if (!rf_read_descriptor(call, (int)call->words[0], &state) || (state.flags & O_PATH) != 0) {
    return -EBADF;
  }
  off_t before = state.position;
  all.size = 0;
  all.is_full = false;
  all.room = (unsigned)call->words[2] < BUFFER_BYTES ? (unsigned)call->words[2] : BUFFER_BYTES;
  int error = rf_list_names(folder->node, &state.position, add_record, &all);
  if (error != 0) return rf_refuse_at(call, "the keeper cannot list", folder, -error);
  if (all.size == 0 && all.is_full) return -EINVAL;
  if ((error = rf_deliver(call, call->words[1], all.bytes, all.size)) != 0) return error;
  if (state.position == before || move_position(call, &state)) return (long)all.size;
  return rf_refuse_at(call, "the keeper cannot seek in", folder, errno);
}

// `answer` is for a folder that the run sees otherwise than it is.
static long list_folder(const rf_call *call, long (*answer)(const rf_call *, const rf_entry *)) {
  struct stat status;
  if (stat(rf_link_to(call, (int)call->words[0]).path, &status) != 0) return RF_PASS_ON;
  bool holds_scratch = rf_is_same_id(rf_id_of(&status), call->keeper->scratch_parent);
  if (!S_ISDIR(status.st_mode) || !(call->view->has_changes || holds_scratch)) return RF_PASS_ON;
  rf_walk walk;
  const rf_entry *entry = &walk.entry;
  int error = rf_walk_path(call, call->words[0], RF_NO_PATH, 0, &walk);
  if (error != 0) return error;
  if (entry->node->is_gone || !entry->exists) return -ENOENT;
  bool is_as_it_was = entry->is_real && entry->node->touched.tv_sec == 0 && !holds_scratch;
  return is_as_it_was ? RF_PASS_ON : answer(call, entry);
}

long rf_on_getdents(const rf_call *call) {
  return list_folder(call, answer_with_names);
}

static long refuse_old_form(const rf_call *call, const rf_entry *folder) {
  (void)folder;
  return rf_refuse(call, "it calls getdents on a folder that has changed");
}

// The leak checker of gcc 12 lists threads with it.
long rf_on_old_getdents(const rf_call *call) {
  return list_folder(call, refuse_old_form);
}
