// The daemon's listening socket. The caller closes it.
#ifndef TRACED_HTTP_LISTENER_H
#define TRACED_HTTP_LISTENER_H

#include <netinet/in.h>

#include "http/settings.h"

typedef struct {
  int fd;
  bool is_loopback;
  int port;
  char host[INET6_ADDRSTRLEN];
} Listener;

// Takes over `inherited`, a socket that is listening already, or binds a new one if that is -1.
// Refuses an address other than loopback unless the settings have a token file or --no-auth.
bool listener_open(const ServerSettings *settings, int inherited, Listener *listener, Error *error);

// Writes an IPv4 or IPv6 address to `host` as text, and returns its port.
int describe_address(const struct sockaddr *address, char host[static INET6_ADDRSTRLEN]);

// Whether `host` is a numeric IPv4 or IPv6 address. If it is, this also sets `is_loopback`.
bool is_ip_address(const char *host, bool *is_loopback);

#endif
