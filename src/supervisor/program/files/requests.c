// What the runtime asks of the keeper, as protocol/keeper.h says.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "protocol/record.h"
#include "supervisor/program/files/changes.h"
#include "supervisor/program/files/handlers.h"

static long mark(const rf_call *call) {
  rf_changes changes = rf_list_changes(call->view);
  bool has_any = changes.count > 0;
  rf_changes_free(&changes);
  return has_any ? call->view->edition : 0;
}

// Their callers may be dead. An id that is still a child's cannot have gone to a stranger.
static void end_helpers(rf_keeper *keeper) {
  for (; keeper->helper_count > 0; keeper->helper_count--) {
    pid_t helper = keeper->helpers[keeper->helper_count - 1];
    if (waitid(P_PID, (id_t)helper, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
      kill(helper, SIGKILL);
  }
}

static long begin_run(const rf_call *call) {
  rf_keeper *keeper = call->keeper;
  if (call->words[2] != 0 && call->words[2] != call->view->edition) return -ESTALE;
  if (keeper->fork_server != 0) keeper->refusal[0] = '\0';
  keeper->fork_server = call->thread;
  keeper->caller_count = 0;
  keeper->has_lost_a_call = false;
  end_helpers(keeper);
  if (call->words[2] == 0) rf_view_reset(call->view);
  return getpid();
}

static long end_run(const rf_call *call) {
  rf_keeper *keeper = call->keeper;
  bool is_traced = call->words[2] != 0;
  bool has_failed = call->words[3] != 0;
  if (keeper->left_file >= 0 && ftruncate(keeper->left_file, 0) == 0 && is_traced) {
    lseek(keeper->left_file, 0, SEEK_SET);
    rf_pack_changes(call->view, keeper->left_file);
  }
  if (keeper->is_mere_doubt && !has_failed) keeper->refusal[0] = '\0';
  // Most such calls are made again, so a search goes on. But no finding may rest on one.
  if (keeper->has_lost_a_call && has_failed && is_traced) {
    rf_refuse(call, "it failed after a signal interrupted a call on a file");
  }
  if (keeper->refusal[0] == '\0') return 0;
  char reason[RF_MESSAGE_SIZE];
  snprintf(reason, sizeof reason, RF_CANNOT_ISOLATE, keeper->refusal);
  keeper->refusal[0] = '\0';
  int error = rf_deliver(call, call->words[1], reason, strlen(reason) + 1);
  return error != 0 ? error : 1;
}

static long list_changes(const rf_call *call) {
  rf_changes *listed = &call->keeper->listed;
  size_t room = (size_t)call->words[2];
  size_t first = (size_t)call->words[3];
  if (first == 0) {
    rf_changes_free(listed);
    *listed = rf_list_changes(call->view);
  }
  char *bytes = rf_allocate(room, 1);
  size_t size = 0;
  for (size_t i = first; i < listed->count; i++) {
    size_t length = strlen(listed->items[i].path) + 1;
    if (size + 1 + length > room) break;
    bytes[size] = (char)listed->items[i].change;
    memcpy(bytes + size + 1, listed->items[i].path, length);
    size += 1 + length;
  }
  bool is_stuck = size == 0 && first < listed->count;
  int error = is_stuck ? -ENAMETOOLONG : rf_deliver(call, call->words[1], bytes, size);
  free(bytes);
  return error != 0 ? error : (long)size;
}

static long show_id(const rf_call *call) {
  rf_file_id id;
  int error = rf_fetch(call, call->words[1], &id, sizeof id);
  if (error != 0) return error;
  id = rf_shown_id(call->view, id);
  return rf_deliver(call, call->words[1], &id, sizeof id);
}

long rf_on_request(const rf_call *call) {
  switch ((rf_keeper_request)call->words[0]) {
    case RF_KEEPER_BEGIN_RUN:
      return begin_run(call);
    case RF_KEEPER_MARK:
      return mark(call);
    case RF_KEEPER_END_RUN:
      return end_run(call);
    case RF_KEEPER_LIST_CHANGES:
      return list_changes(call);
    case RF_KEEPER_SHOW_ID:
      return show_id(call);
  }
  return -ENOTTY;
}
