// What a command is told of its server and its scenario.
#ifndef RIFFLE_SUPERVISOR_CLIENT_ENVIRONMENT_H
#define RIFFLE_SUPERVISOR_CLIENT_ENVIRONMENT_H

#include "supervisor/client/scene.h"

// The RIFFLE_ variables, as NAME=VALUE, for rf_free_list. `folder` is the run's, or NULL.
char **rf_client_variables(const rf_server *server, const rf_scene *scene,
                           const rf_client_settings *settings, const char *folder);
// Those, with riffle's own environment and what a run needs changed in it.
char **rf_client_environment(const rf_server *server, const rf_scene *scene,
                             const rf_client_settings *settings, const char *folder);

#endif
