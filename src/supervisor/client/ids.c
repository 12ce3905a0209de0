#include "supervisor/client/ids.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

rf_ids rf_ids_begin(uint64_t total) {
  return (rf_ids){.total = total, .seen = rf_allocate(total, sizeof(bool))};
}

void rf_ids_free(rf_ids *ids) {
  free(ids->seen);
  ids->seen = NULL;
}

static void add_to_set(rf_id_set *set, uint64_t id) {
  if (set->count == 0) set->first = set->last = id;
  if (set->count == set->last - set->first + 1 && id == set->last + 1) set->last = id;
  set->count++;
}

static void take_line(rf_ids *ids) {
  char *line = ids->line;
  while (ids->length > 0 && line[ids->length - 1] == ' ') ids->length--;
  line[ids->length] = '\0';
  if (ids->length == 0) return;
  ids->length = 0;
  ids->lines++;
  uint64_t id = strtoull(line, NULL, 10);
  if (line[strspn(line, "0123456789")] != '\0' || id >= ids->total) {
    if (ids->foreign++ == 0) RF_SET_TEXT(ids->first_foreign, line);
    return;
  }
  if (id < ids->reached) add_to_set(ids->seen[id] ? &ids->repeated : &ids->misplaced, id);
  ids->seen[id] = true;
  ids->reached = MAX(ids->reached, id + 1);
}

// A foreign line reaches a terminal and a case file, where control characters have a meaning.
void rf_ids_hear(rf_ids *ids, const char *bytes, size_t size) {
  for (const char *at = bytes; at < bytes + size; at++) {
    unsigned char byte = (unsigned char)*at;
    if (byte == '\n') {
      take_line(ids);
    } else if (ids->length + 1 < sizeof ids->line && (ids->length > 0 || !isspace(byte))) {
      ids->line[ids->length++] = (char)(isspace(byte) ? ' ' : isprint(byte) ? byte : '?');
    }
  }
}

void rf_ids_hear_end(rf_ids *ids) {
  take_line(ids);
}

bool rf_ids_are_in_order(const rf_ids *ids) {
  return ids->lines == ids->reached &&
         ids->foreign + ids->repeated.count + ids->misplaced.count == 0;
}

rf_id_set rf_ids_lost(const rf_ids *ids, uint64_t due) {
  rf_id_set lost = {0};
  for (uint64_t id = 0; id < MAX(due, ids->reached); id++) {
    if (!ids->seen[id]) add_to_set(&lost, id);
  }
  return lost;
}

static uint32_t chunk_of(const rf_plan *plan, uint64_t id) {
  uint32_t index = 0;
  while (id >= rf_plan_bytes_before(plan, index + 1) / RF_PLAN_ROW_BYTES) index++;
  return index;
}

static void describe_set(char **text, rf_id_set set, const rf_plan *plan, const char *fate) {
  if (set.count == 0) return;
  rf_append(text, "%sRow%s %" PRIu64, (*text)[0] ? " " : "", set.last > set.first ? "s" : "",
            set.first);
  if (set.last > set.first) rf_append(text, " to %" PRIu64, set.last);
  uint32_t first = chunk_of(plan, set.first);
  uint32_t last = chunk_of(plan, set.last);
  rf_append(text, first == last ? " (chunk %u)" : " (chunks %u to %u)", first, last);
  uint64_t others = set.count - (set.last - set.first + 1);
  if (others > 0) rf_append(text, " and %" PRIu64 " more", others);
  rf_append(text, " %s %s.", set.count > 1 ? "were" : "was", fate);
}

char *rf_ids_describe(const rf_ids *ids, uint64_t due, const rf_plan *plan) {
  char *text = rf_format("%s", "");
  describe_set(&text, rf_ids_lost(ids, due), plan, "lost");
  describe_set(&text, ids->repeated, plan, "repeated");
  describe_set(&text, ids->misplaced, plan, "out of order");
  if (ids->foreign == 0) return text;
  rf_append(&text, "%sThe line \"%.60s\" is no id of the result", text[0] ? " " : "",
            ids->first_foreign);
  if (ids->foreign > 1) rf_append(&text, ", nor are %" PRIu64 " more", ids->foreign - 1);
  rf_append(&text, ".");
  return text;
}
