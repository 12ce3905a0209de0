// Getting a command ready to be run.
#ifndef RIFFLE_CLIENT_OPEN_H
#define RIFFLE_CLIENT_OPEN_H

#include "client/visit.h"
#include "drive/options.h"

// Complains and returns false if the settings are bad. With `jobs` 0, it goes by the CPUs.
bool rf_client_open(rf_client *client, char *const *command, const rf_client_settings *settings,
                    const rf_options *options, uint32_t jobs);
void rf_client_close(rf_client *client);

#endif
