#include "supervisor/program/files/readers.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/kcmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/memory.h"

typedef struct {
  int descriptor;
  rf_descriptor_state state;
  size_t first_twin;  // the earliest reader that shares its position, which may be itself
  int replacement;
} reader;

typedef struct {
  reader *items;
  size_t count;
} readers;

// Where kcmp is forbidden, each gets a position of its own.
static size_t find_twin(const rf_call *call, const readers *found, int descriptor) {
  size_t i = 0;
  while (i < found->count && syscall(SYS_kcmp, call->thread, call->thread, KCMP_FILE, descriptor,
                                     found->items[i].descriptor) != 0) {
    i++;
  }
  return i;
}

static readers find_readers(const rf_call *call, rf_file_id real) {
  readers found = {0};
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/fd", call->thread);
  DIR *listing = opendir(path);
  if (listing == NULL) return found;
  for (const struct dirent *each; (each = readdir(listing)) != NULL;) {
    reader next = {.descriptor = (int)strtol(each->d_name, NULL, 10), .replacement = -1};
    struct stat status;
    if (each->d_name[0] == '.' || stat(rf_link_to(call, next.descriptor).path, &status) != 0 ||
        !rf_is_same_id(rf_id_of(&status), real) ||
        !rf_read_descriptor(call, next.descriptor, &next.state) ||
        (next.state.flags & (O_ACCMODE | O_PATH)) != O_RDONLY) {
      continue;
    }
    next.first_twin = find_twin(call, &found, next.descriptor);
    found.items = rf_grow(found.items, found.count, sizeof next);
    found.items[found.count++] = next;
  }
  closedir(listing);
  return found;
}

bool rf_move_readers(const rf_call *call, rf_file_id real, const char *copy) {
  readers found = find_readers(call, real);
  bool is_done = true;
  for (size_t i = 0; i < found.count && is_done; i++) {
    reader *each = &found.items[i];
    if (each->first_twin == i) each->replacement = open(copy, each->state.flags | O_CLOEXEC);
    int file = found.items[each->first_twin].replacement;
    is_done = file >= 0 && rf_replace_descriptor(call, each->descriptor, file, &each->state);
  }
  for (size_t i = 0; i < found.count; i++) {
    if (found.items[i].replacement >= 0) close(found.items[i].replacement);
  }
  free(found.items);
  return is_done;
}

static bool has_shared_mapping(pid_t thread, rf_file_id real) {
  char text[64];
  snprintf(text, sizeof text, "/proc/%d/maps", thread);
  FILE *maps = fopen(text, "re");
  if (maps == NULL) return false;
  snprintf(text, sizeof text, " %02x:%02x %lu ", major(real.device), minor(real.device),
           (unsigned long)real.inode);
  bool is_mapped = false;
  for (char line[PATH_MAX]; !is_mapped && fgets(line, sizeof line, maps) != NULL;) {
    is_mapped = strstr(line, text) != NULL && strchr(line, ' ')[4] == 's';
  }
  fclose(maps);
  return is_mapped;
}

// The fork server only holds standard input for later runs.
bool rf_has_reader(const rf_call *call, rf_file_id real) {
  const rf_keeper *keeper = call->keeper;
  rf_call other = *call;
  for (size_t i = 0; i < keeper->caller_count; i++) {
    other.thread = keeper->callers[i];
    if (other.thread == keeper->fork_server) continue;
    readers found = find_readers(&other, real);
    free(found.items);
    if (found.count > 0 || has_shared_mapping(other.thread, real)) return true;
  }
  return false;
}
