// Socket activation and status notification for systemd. These functions do nothing if traced was
// built without libsystemd, or is not run by systemd.
#ifndef TRACED_CLI_SYSTEMD_H
#define TRACED_CLI_SYSTEMD_H

#include "base/error.h"

// Sets `fd` to the listening socket that systemd passed, or to -1. The caller closes it.
bool systemd_take_socket(int *fd, Error *error);

// Sends a state such as "READY=1".
void systemd_notify(const char *state);

#endif
