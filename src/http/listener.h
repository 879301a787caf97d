// The daemon's listening socket. The caller closes it.
#ifndef TRACED_HTTP_LISTENER_H
#define TRACED_HTTP_LISTENER_H

#include "http/settings.h"

typedef struct {
  int fd;
  bool is_loopback;
  char url[96];
} Listener;

bool listener_open(const ServerSettings *settings, Listener *listener, Error *error);

// Whether `host` is a numeric IPv4 or IPv6 address, and if so whether a loopback one.
bool is_ip_address(const char *host, bool *is_loopback);

#endif
