#include "worker/preload/outputs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "base/util.h"
#include "worker/harness/harness.h"
#include "worker/harness/run.h"
#include "worker/preload/changes.h"

enum { MAX_BYTES = RF_MAX_OUTPUT_MIB << 20, MAX_ITEMS = 1 << 16, SHOWN_BYTES = 40 };

typedef enum { EXACTLY, IN_ANY_ORDER, NOT_AT_ALL } strictness;

// Standard output has the empty path.
typedef struct {
  const char *path;
  rf_change change;
  const char *bytes;
  size_t size;
  strictness compared;
} item;

// No run's process has a copy, and nothing here calls malloc, so every run starts alike.
typedef struct {
  item items[MAX_ITEMS];
  size_t count, used;
  bool names_vary;
  char text[MAX_BYTES + (16 << 20)];
} snapshot;

static snapshot *reference, *latest;

static snapshot *new_snapshot(void) {
  void *memory = mmap(NULL, sizeof(snapshot), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) rf_give_up("no memory for a run's output: %s", strerror(errno));
  madvise(memory, sizeof(snapshot), MADV_DONTFORK);
  return memory;
}

static char *take_room(snapshot *taken, size_t size) {
  if (size > sizeof taken->text - taken->used || size > MAX_BYTES || taken->count == MAX_ITEMS) {
    rf_refuse_usage(
        "a run's output is over %d MiB or %d files, which is too much to compare: give "
        "it less to do, or judge it with --check",
        RF_MAX_OUTPUT_MIB, MAX_ITEMS);
  }
  taken->used += size;
  return taken->text + taken->used - size;
}

static item *add_item(snapshot *taken, const char *path, rf_change change) {
  char *kept = memcpy(take_room(taken, strlen(path) + 1), path, strlen(path) + 1);
  item *added = &taken->items[taken->count++];
  *added = (item){.path = kept, .change = change, .bytes = kept};
  return added;
}

static void read_into(snapshot *taken, item *added, int file) {
  struct stat status;
  if (fstat(file, &status) != 0) return;
  char *bytes = take_room(taken, (size_t)status.st_size);
  ssize_t got = pread(file, bytes, (size_t)status.st_size, 0);
  added->bytes = bytes;
  added->size = got > 0 ? (size_t)got : 0;
}

static void add_change(const char *path, rf_change change, void *taken) {
  item *added = add_item(taken, path, change);
  if (change == RF_CHANGE_SYMLINK) {
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    added->size = size > 0 ? (size_t)size : 0;
    added->bytes = memcpy(take_room(taken, added->size), target, added->size);
  } else if (change == RF_CHANGE_FILE) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return;
    read_into(taken, added, file);
    close(file);
  }
}

static void take_snapshot(snapshot **taken, int output) {
  if (*taken == NULL) *taken = new_snapshot();
  (*taken)->count = (*taken)->used = 0;
  read_into(*taken, add_item(*taken, "", RF_CHANGE_FILE), output);
  rf_each_changed_file(add_change, *taken);
}

void rf_keep_reference(int output) {
  take_snapshot(&reference, output);
  reference->names_vary = false;
}

void rf_forget_snapshots(void) {
  reference = latest = NULL;
}

static uint64_t sum_of_lines(const item *text) {
  uint64_t sum = 0;
  uint64_t line = 0;
  for (size_t i = 0; i < text->size; i++) {
    line = (line ^ (uint8_t)text->bytes[i]) * 0x100000001b3U + 1;
    if (text->bytes[i] != '\n' && i + 1 < text->size) continue;
    sum += rf_scramble(line);
    line = 0;
  }
  return sum;
}

// Either may be NULL, where only the other run changed that path.
static strictness agreement(const item *right, const item *seen) {
  if (right == NULL || seen == NULL) return NOT_AT_ALL;
  if (right->change != seen->change || right->size != seen->size) return NOT_AT_ALL;
  if (memcmp(right->bytes, seen->bytes, right->size) == 0) return EXACTLY;
  return sum_of_lines(right) == sum_of_lines(seen) ? IN_ANY_ORDER : NOT_AT_ALL;
}

// Calls `visit` for each path that differs by more than is allowed, until it returns true.
static bool any_difference(int output, bool (*visit)(item *right, const item *seen, char *text),
                           char *text) {
  take_snapshot(&latest, output);
  for (size_t i = 0, j = 0; i < reference->count || j < latest->count;) {
    int order = i == reference->count ? 1
                : j == latest->count  ? -1
                                      : strcmp(reference->items[i].path, latest->items[j].path);
    item *right = order <= 0 ? &reference->items[i++] : NULL;
    const item *seen = order >= 0 ? &latest->items[j++] : NULL;
    bool differs =
        right != NULL ? agreement(right, seen) > right->compared : !reference->names_vary;
    if (differs && visit(right, seen, text)) return true;
  }
  return false;
}

// A path under the folder where the program runs is given from there.
static const char *name_of(const item *named) {
  char folder[PATH_MAX];
  size_t length = getcwd(folder, sizeof folder) != NULL ? strlen(folder) : 0;
  bool is_under = length > 1 && !strncmp(named->path, folder, length) && named->path[length] == '/';
  return is_under ? named->path + length + 1 : named->path[0] ? named->path : "standard output";
}

// Up to the end of the line, or false if that is no plain text.
static bool quote(const item *text, size_t from, char quoted[SHOWN_BYTES + 1]) {
  size_t length = 0;
  for (; length < SHOWN_BYTES && from + length < text->size; length++) {
    quoted[length] = text->bytes[from + length];
    if (quoted[length] == '\n') break;
    if (quoted[length] < ' ' || quoted[length] > '~') return false;
  }
  quoted[length] = '\0';
  return true;
}

static void describe_bytes(const item *right, const item *seen, char *text) {
  size_t at = 0;
  size_t line = 1;
  size_t line_start = 0;
  for (; at < MIN(right->size, seen->size) && right->bytes[at] == seen->bytes[at]; at++) {
    if (right->bytes[at] != '\n') continue;
    line++;
    line_start = at + 1;
  }
  size_t from = at - line_start < SHOWN_BYTES / 2 ? line_start : at - SHOWN_BYTES / 2;
  char quotes[2][SHOWN_BYTES + 1];
  char detail[2 * SHOWN_BYTES + 64] = "";
  if (at < seen->size && quote(seen, from, quotes[0]) && quote(right, from, quotes[1])) {
    snprintf(detail, sizeof detail, ": line %zu has \"%s\" for \"%s\"", line, quotes[0], quotes[1]);
  }
  if (at == seen->size) {
    snprintf(text, RF_MESSAGE_SIZE, "%s ends after %zu of %zu bytes", name_of(seen), at,
             right->size);
  } else if (seen->size == right->size) {
    snprintf(text, RF_MESSAGE_SIZE, "%s first differs at offset %zu%s", name_of(seen), at, detail);
  } else {
    snprintf(text, RF_MESSAGE_SIZE, "%s has %zu bytes for %zu, and first differs at offset %zu%s",
             name_of(seen), seen->size, right->size, at, detail);
  }
}

static bool describe(item *right, const item *seen, char *text) {
  const item *either = seen != NULL ? seen : right;
  if (right != NULL && seen != NULL && right->change == seen->change) {
    describe_bytes(right, seen, text);
    return true;
  }
  bool is_removal = either->change == RF_CHANGE_REMOVED;
  const char *what = seen == NULL    ? is_removal ? "was not removed" : "was not written"
                     : is_removal    ? "was removed"
                     : right == NULL ? "was left behind"
                                     : "is another kind of file";
  snprintf(text, RF_MESSAGE_SIZE, "%s %s", name_of(either), what);
  return true;
}

bool rf_output_differs(int output, char difference[RF_MESSAGE_SIZE]) {
  return any_difference(output, describe, difference);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it has the type of `describe`
static bool allow(item *right, const item *seen, char *unused) {
  (void)unused;
  strictness allowed = agreement(right, seen);
  if (right != NULL) right->compared = allowed;
  reference->names_vary |= right == NULL;
  rf_variation *noted = &rf_share->tally.variation;
  RF_SET_TEXT(*(allowed == IN_ANY_ORDER ? &noted->reordered : &noted->uncompared),
              name_of(right != NULL ? right : seen));
  return false;
}

void rf_allow_variation(int output) {
  any_difference(output, allow, NULL);
}
