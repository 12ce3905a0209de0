#include "supervisor/client/run.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/util.h"
#include "supervisor/client/guard.h"
#include "supervisor/client/listen.h"
#include "supervisor/client/silence.h"
#include "supervisor/console.h"
#include "supervisor/files.h"

enum { TICK_MS = 50, MAX_WRONG_BYTES = 16 << 20 };
static const double starved_after_s = 0.5;
static const double retry_after_s = 1;

// What the server's threads tell the run's own.
typedef struct {
  bool asked;
  bool told_to_wait;
  bool runaway;
} news;

typedef struct {
  const rf_client *client;
  rf_client_run *run;  // its exchanges belong to the server until that stops
  rf_server *server;
  rf_guard guard;
  rf_client_ear ear;
  rf_mutex lock;
  news unread RF_GUARDED_BY(lock);
} watch;

static void note_exchange(void *context, const rf_exchange *exchange) {
  watch *w = context;
  rf_client_run *run = w->run;
  uint32_t max_attempts = w->client->settings.max_attempts;
  if (exchange->attempt > max_attempts + 1) return;
  run->exchanges = rf_grow(run->exchanges, run->exchange_count, sizeof *exchange);
  run->exchanges[run->exchange_count++] = *exchange;
  rf_lock(&w->lock);
  w->unread.asked = true;
  w->unread.told_to_wait |= exchange->fault.retry_after != RF_RETRY_AFTER_ABSENT;
  w->unread.runaway |= exchange->attempt > max_attempts;
  rf_unlock(&w->lock);
}

static news read_news(watch *w) {
  rf_lock(&w->lock);
  news read = w->unread;
  w->unread = (news){0};
  rf_unlock(&w->lock);
  return read;
}

static char *bypass_proxy(const char *name, const char *other_name) {
  const char *hosts = getenv(name) != NULL ? getenv(name) : getenv(other_name);
  if (hosts == NULL || hosts[0] == '\0') return rf_format("%s=127.0.0.1", name);
  return rf_format("%s=%s%s", name, hosts, strcmp(hosts, "*") == 0 ? "" : ",127.0.0.1");
}

static bool is_ours(const char *variable) {
  static const char *const names[] = {
      "RIFFLE_URL=", "RIFFLE_TOKEN=", "RIFFLE_CLOSE_AFTER=", "no_proxy=", "NO_PROXY="};
  for (size_t i = 0; i < RF_COUNT(names); i++) {
    if (strncmp(variable, names[i], strlen(names[i])) == 0) return true;
  }
  return false;
}

static char **make_environment(const watch *w) {
  rf_words made = {0};
  for (size_t i = 0; environ[i] != NULL; i++) {
    if (!is_ours(environ[i])) rf_words_add(&made, rf_format("%s", environ[i]));
  }
  rf_words_add(&made, rf_format("RIFFLE_URL=%s", rf_server_url(w->server)));
  rf_words_add(&made, rf_format("RIFFLE_TOKEN=%s", rf_server_token(w->server)));
  rf_words_add(&made, bypass_proxy("no_proxy", "NO_PROXY"));
  rf_words_add(&made, bypass_proxy("NO_PROXY", "no_proxy"));
  uint32_t close_after = w->run->scene.close_after;
  if (close_after > 0) rf_words_add(&made, rf_format("RIFFLE_CLOSE_AFTER=%u", close_after));
  return made.items;
}

static void drain(struct pollfd *source, rf_client_ear *ear,
                  void (*hear)(rf_client_ear *, const char *, size_t)) {
  if (source->revents == 0) return;
  char bytes[1 << 16];
  ssize_t size = read(source->fd, bytes, sizeof bytes);
  if (size > 0) hear(ear, bytes, (size_t)size);
  if (size == 0) source->fd = -1;
}

static rf_client_end follow(watch *w, const atomic_bool *cancelled) {
  rf_client_run *run = w->run;
  rf_silence silence = rf_silence_begin(w->guard.group, w->client->settings.timeout_ms / 1e3);
  struct pollfd sources[] = {{.fd = w->guard.output, .events = POLLIN},
                             {.fd = w->guard.errors, .events = POLLIN}};
  for (double tick_s = rf_now_s(); sources[0].fd >= 0 || sources[1].fd >= 0;) {
    size_t before_bytes = run->output_bytes;
    if (poll(sources, 2, TICK_MS) > 0) {
      drain(&sources[0], &w->ear, rf_hear_output);
      drain(&sources[1], &w->ear, rf_hear_errors);
    }
    run->starved |= rf_now_s() - tick_s > starved_after_s;
    tick_s = rf_now_s();
    if (atomic_load(cancelled) || rf_interrupted()) return RF_CLIENT_CANCELLED;
    news read = read_news(w);
    size_t wrong_bytes = run->output_bytes - run->right_bytes;
    if (read.runaway || wrong_bytes > MAX_WRONG_BYTES) return RF_CLIENT_RAN_AWAY;
    // Wrong output is no progress: it might never end.
    bool wrote = run->output_bytes > before_bytes && wrong_bytes == 0;
    if (read.asked || wrote || rf_server_is_stalling(w->server)) {
      rf_silence_break(&silence, read.told_to_wait ? retry_after_s : 0);
    }
    if (rf_silence_is_too_long(&silence)) return RF_CLIENT_HUNG;
  }
  return RF_CLIENT_ENDED;
}

static void give_up(rf_client_run *run, const char *what, const char *whom, const char *cause) {
  run->end = RF_CLIENT_NOT_STARTED;
  snprintf(run->unjudged, sizeof run->unjudged, "cannot %s %s: %s", what, whom, cause);
}

static void run_command(watch *w, const atomic_bool *cancelled) {
  rf_client_run *run = w->run;
  char *const *command = w->client->command;
  RF_SCOPED_BY(rf_free_list) char **environment = make_environment(w);
  run->started_s = rf_now_s();
  if (rf_guard_start(&w->guard, command, environment)) {
    w->ear = (rf_client_ear){.client = w->client, .server = w->server, .run = run};
    run->end = follow(w, cancelled);
    rf_hear_end(&w->ear);
    run->ended_s = rf_now_s();
    run->wait_status = rf_guard_finish(&w->guard);
    if (run->wait_status < 0) give_up(run, "follow", command[0], "its guard lost hold of it");
  } else {
    give_up(run, "run", command[0], strerror(errno));
  }
}

rf_client_run rf_run_client(const rf_client *client, const rf_scene *scene,
                            const atomic_bool *cancelled) {
  rf_client_run run = {.scene = *scene};
  watch w = {.client = client, .run = &run, .lock = RF_MUTEX_INIT};
  rf_server_options options = rf_scene_server_options(scene, &client->settings);
  options.observe = note_exchange;
  options.context = &w;
  w.server = rf_server_start(&options);
  if (w.server == NULL) {
    give_up(&run, "start", "the server", strerror(errno));
    return run;
  }
  run_command(&w, cancelled);
  rf_server_stop(w.server);
  if (run.end != RF_CLIENT_CANCELLED && run.end != RF_CLIENT_NOT_STARTED) {
    rf_judge_client(&run, client);
  }
  return run;
}
