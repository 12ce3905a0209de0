#include "supervisor/client/environment.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "supervisor/client/run_folder.h"

static rf_words own_variables(const rf_server *server, const rf_scene *scene,
                              const rf_client_settings *settings, const char *folder) {
  rf_words made = {0};
  rf_words_add(&made, rf_format("RIFFLE_URL=%s", rf_server_url(server)));
  rf_words_add(&made, rf_format("RIFFLE_TOKEN=%s", rf_server_token(server)));
  if (settings->tls) rf_words_add(&made, rf_format("RIFFLE_CA=%s" RF_CA_FILE, folder));
  if (scene->close_after > 0) {
    rf_words_add(&made, rf_format("RIFFLE_CLOSE_AFTER=%" PRIu64, rf_scene_close_after(scene)));
  }
  if (scene->fetch_again) rf_words_add(&made, rf_format("RIFFLE_FETCH_AGAIN=1"));
  return made;
}

char **rf_client_variables(const rf_server *server, const rf_scene *scene,
                           const rf_client_settings *settings, const char *folder) {
  return own_variables(server, scene, settings, folder).items;
}

static char *bypass_proxy(const char *name, const char *other_name) {
  const char *hosts = getenv(name) != NULL ? getenv(name) : getenv(other_name);
  if (hosts == NULL || hosts[0] == '\0') return rf_format("%s=127.0.0.1", name);
  return rf_format("%s=%s%s", name, hosts, strcmp(hosts, "*") == 0 ? "" : ",127.0.0.1");
}

static bool is_among(const char *variable, const char *const *others, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (strncmp(variable, others[i], strcspn(others[i], "=") + 1) == 0) return true;
  }
  return false;
}

char **rf_client_environment(const rf_server *server, const rf_scene *scene,
                             const rf_client_settings *settings, const char *folder) {
  static const char *const optional[] = {
      "RIFFLE_CA=", "RIFFLE_CLOSE_AFTER=", "RIFFLE_FETCH_AGAIN="};
  rf_words made = own_variables(server, scene, settings, folder);
  rf_words_add(&made, bypass_proxy("no_proxy", "NO_PROXY"));
  rf_words_add(&made, bypass_proxy("NO_PROXY", "no_proxy"));
  if (rf_is_for_driver(settings)) rf_words_add(&made, rf_format("TMPDIR=%s", folder));
  size_t own_count = made.count;
  for (char **each = environ; *each != NULL; each++) {
    if (is_among(*each, (const char *const *)made.items, own_count)) continue;
    if (!is_among(*each, optional, RF_COUNT(optional))) rf_add_word(&made, *each);
  }
  return made.items;
}
