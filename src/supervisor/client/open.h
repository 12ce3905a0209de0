// Getting a command ready to be run.
#ifndef RIFFLE_SUPERVISOR_CLIENT_OPEN_H
#define RIFFLE_SUPERVISOR_CLIENT_OPEN_H

#include "supervisor/client/visit.h"
#include "supervisor/options.h"

// Complains and returns false if the settings are bad. With `jobs` 0, it goes by the CPUs.
bool rf_client_open(rf_client *client, char *const *command, const rf_client_settings *settings,
                    const rf_options *options, uint32_t jobs);
void rf_client_close(rf_client *client);

#endif
