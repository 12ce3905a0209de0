#include "supervisor/client/run.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/util.h"
#include "supervisor/client/confine.h"
#include "supervisor/client/environment.h"
#include "supervisor/client/guard.h"
#include "supervisor/client/listen.h"
#include "supervisor/client/run_folder.h"
#include "supervisor/client/silence.h"
#include "supervisor/console.h"
#include "supervisor/files.h"
#include "supervisor/process/processes.h"
#include "supervisor/temporary.h"

enum { TICK_MS = 50, MAX_WRONG_BYTES = 16 << 20 };
static const double starved_after_s = 0.5;
static const double retry_after_s = 1;
static const double quiet_after_s = 0.15;

// What the server's threads tell the run's own.
typedef struct {
  bool asked;
  bool told_to_wait;
  bool runaway;
} news;

typedef struct {
  const rf_client *client;
  rf_client_run *run;  // its exchanges and releases belong to the server until that stops
  rf_client_reins *reins;
  char *folder;  // or NULL
  rf_server *server;
  rf_guard guard;
  rf_client_ear ear;
  rf_silence quiet;  // since the command last did anything, while an answer waits for its turn
  double busy_s;     // when it was last seen to compute
  rf_mutex lock;
  news unread RF_GUARDED_BY(lock);
} watch;

static void add_exchange(rf_exchange **list, size_t *count, rf_exchange exchange) {
  *list = rf_grow(*list, *count, sizeof exchange);
  (*list)[(*count)++] = exchange;
}

// Telemetry, known or not, is no sign of life, or it would hide a hang.
static void note_exchange(void *context, const rf_exchange *exchange) {
  watch *w = context;
  uint32_t max_attempts = rf_attempt_limit(w->client, &w->run->scene, exchange);
  if (exchange->route == RF_ENDPOINT_ASIDE || exchange->attempt > max_attempts + 1) return;
  add_exchange(&w->run->exchanges, &w->run->exchange_count, *exchange);
  rf_lock(&w->lock);
  w->unread.asked |= exchange->route != RF_ENDPOINT_UNKNOWN;
  w->unread.told_to_wait |= exchange->fault.retry_after != RF_RETRY_AFTER_ABSENT;
  w->unread.runaway |= exchange->attempt > max_attempts;
  rf_unlock(&w->lock);
}

static void note_release(void *context, const rf_exchange *exchange) {
  rf_client_run *run = ((watch *)context)->run;
  add_exchange(&run->releases, &run->release_count, *exchange);
  run->releases[run->release_count - 1].arrived_s = rf_now_s();
}

static news read_news(watch *w) {
  rf_lock(&w->lock);
  news read = w->unread;
  w->unread = (news){0};
  rf_unlock(&w->lock);
  return read;
}

static void drain(struct pollfd *source, rf_client_ear *ear,
                  void (*hear)(rf_client_ear *, const char *, size_t)) {
  if (source->revents == 0) return;
  char bytes[1 << 16];
  ssize_t size = read(source->fd, bytes, sizeof bytes);
  if (size > 0) hear(ear, bytes, (size_t)size);
  if (size == 0) source->fd = -1;
}

// The next turn comes when the command has done all that it can without it. So the order of events
// is the same on a slow machine.
static void give_turns(watch *w, bool has_stirred) {
  if (!has_stirred && rf_server_has_turn_to_give(w->server)) {
    if (!rf_silence_is_too_long(&w->quiet)) return;
    rf_server_give_turn(w->server);
  }
  w->quiet = rf_silence_begin(w->guard.group, quiet_after_s);
}

static void notice_rest(watch *w) {
  if (w->reins->on_rest == NULL || rf_now_s() - w->busy_s < quiet_after_s) return;
  w->busy_s = rf_now_s();
  if (rf_read_group_activity(w->guard.group).busy) return;
  w->reins->on_rest(w->reins);
  w->reins->on_rest = NULL;
}

static rf_client_end follow(watch *w) {
  rf_client_run *run = w->run;
  rf_silence silence = rf_silence_begin(w->guard.group, w->client->settings.timeout_ms / 1e3);
  struct pollfd sources[] = {{.fd = w->guard.output, .events = POLLIN},
                             {.fd = w->guard.errors, .events = POLLIN}};
  give_turns(w, true);
  for (double tick_s = w->busy_s = rf_now_s(); sources[0].fd >= 0 || sources[1].fd >= 0;) {
    size_t before_bytes = run->output_bytes;
    if (poll(sources, 2, TICK_MS) > 0) {
      drain(&sources[0], &w->ear, rf_hear_output);
      drain(&sources[1], &w->ear, rf_hear_errors);
    }
    run->starved |= rf_now_s() - tick_s > starved_after_s;
    tick_s = rf_now_s();
    bool is_late = w->reins->deadline_s > 0 && tick_s > w->reins->deadline_s;
    if (is_late || atomic_load(w->reins->cancelled) || rf_interrupted()) return RF_CLIENT_CANCELLED;
    news read = read_news(w);
    size_t wrong_bytes = run->output_bytes - run->right_bytes;
    if (read.runaway) return RF_CLIENT_RAN_AWAY;
    if (wrong_bytes > MAX_WRONG_BYTES) return RF_CLIENT_FLOODED;
    // Wrong output is no progress: it might never end.
    bool wrote = run->output_bytes > before_bytes && wrong_bytes == 0;
    if (read.asked || wrote || rf_server_is_stalling(w->server)) {
      rf_silence_break(&silence, read.told_to_wait ? retry_after_s : 0);
    }
    if (rf_silence_is_too_long(&silence)) return RF_CLIENT_HUNG;
    give_turns(w, read.asked || wrote);
    notice_rest(w);
  }
  return RF_CLIENT_ENDED;
}

static void give_up(rf_client_run *run, const char *what, const char *whom, const char *cause) {
  run->end = RF_CLIENT_NOT_STARTED;
  snprintf(run->unjudged, sizeof run->unjudged, "cannot %s %s: %s", what, whom, cause);
}

static void run_command(watch *w) {
  rf_client_run *run = w->run;
  char *const *command = w->client->command;
  RF_SCOPED_BY(rf_free_list) char **environment =
      rf_client_environment(w->server, &run->scene, &w->client->settings, w->folder);
  run->started_s = rf_now_s();
  if (!rf_guard_start(&w->guard, command, environment, w->folder)) {
    give_up(run, "run", command[0], strerror(errno));
    return;
  }
  w->ear = rf_hear_begin(w->client, w->server, run);
  run->end = follow(w);
  run->ended_s = rf_now_s();
  run->wait_status = rf_guard_finish(&w->guard);
  rf_hear_end(&w->ear);
  if (run->wait_status < 0) give_up(run, "follow", command[0], "its guard lost hold of it");
}

static void serve_command(watch *w) {
  rf_client_run *run = w->run;
  rf_server_options options =
      rf_scene_server_options(&run->scene, &w->client->settings, &w->client->authority);
  options.observe = note_exchange;
  options.observe_release = note_release;
  options.context = w;
  w->server = rf_server_start(&options);
  if (w->server == NULL) {
    give_up(run, "start", "the server", strerror(errno));
    return;
  }
  run_command(w);
  run->fruitless_connections = rf_server_fruitless_connections(w->server);
  rf_server_stop(w->server);
}

rf_client_run rf_run_client(const rf_client *client, const rf_scene *scene,
                            rf_client_reins *reins) {
  rf_client_run run = {.scene = *scene};
  watch w = {.client = client, .run = &run, .reins = reins, .lock = RF_MUTEX_INIT};
  const rf_client_settings *settings = &client->settings;
  if (client->confines && !rf_confine_thread()) {
    give_up(&run, "make", "a network namespace", strerror(errno));
  } else if ((settings->tls || rf_is_for_driver(settings)) &&
             (w.folder = rf_run_folder_make(settings->tls ? &client->authority : NULL)) == NULL) {
    give_up(&run, "make", "a temporary folder", strerror(errno));
  } else {
    serve_command(&w);
  }
  rf_remove_folder(w.folder);
  free(w.folder);
  if (run.end != RF_CLIENT_CANCELLED && run.end != RF_CLIENT_NOT_STARTED) {
    rf_judge_client(&run, client);
  }
  return run;
}

void rf_client_run_free(rf_client_run *run) {
  free(run->exchanges);
  free(run->releases);
  rf_ids_free(&run->ids);
}
