#include "http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

bool is_ip_address(const char *host, bool *is_loopback) {
  struct in_addr v4;
  struct in6_addr v6;
  if (inet_pton(AF_INET, host, &v4) == 1) {
    *is_loopback = ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return true;
  }
  if (inet_pton(AF_INET6, host, &v6) != 1) return false;
  *is_loopback = IN6_IS_ADDR_LOOPBACK(&v6);
  return true;
}

static bool bind_and_listen(const char *host, int port, Listener *listener, Error *error) {
  char service[NI_MAXSERV];
  snprintf(service, sizeof service, "%d", port);
  struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  struct addrinfo *found;
  int problem = getaddrinfo(host, service, &hints, &found);
  if (problem) return FAIL(error, ERROR_SYSTEM, "cannot use %s: %s", host, gai_strerror(problem));

  int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  bool ok = fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
            bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
            getsockname(fd, found->ai_addr, &found->ai_addrlen) == 0;
  if (ok) {
    getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, service, sizeof service,
                NI_NUMERICSERV);
    snprintf(listener->url, sizeof listener->url,
             found->ai_family == AF_INET6 ? "http://[%s]:%s/" : "http://%s:%s/", host, service);
    listener->fd = fd;
  } else {
    error_set_errno(error, "cannot listen on %s port %d%s", host, port,
                    errno == EADDRINUSE ? " (--http-port chooses another)" : "");
    if (fd >= 0) close(fd);
  }
  freeaddrinfo(found);
  return ok;
}

bool listener_open(const ServerSettings *settings, Listener *listener, Error *error) {
  const char *host = strcmp(settings->address, "localhost") ? settings->address : "127.0.0.1";
  if (!is_ip_address(host, &listener->is_loopback)) {
    return FAIL(error, ERROR_USAGE, "--http-ip-address needs an IP address, not '%s'", host);
  }
  if (!listener->is_loopback && !settings->no_auth) {
    return FAIL(error, ERROR_USAGE,
                "anyone who can reach %s could read, add and delete traces; pass --no-auth to "
                "accept that",
                host);
  }
  return bind_and_listen(host, settings->port, listener, error);
}
