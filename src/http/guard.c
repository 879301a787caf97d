#include "http/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "http/listener.h"

// Any port will do, since a tunnel may change it.
static bool is_our_host(const Service *service, const char *host) {
  char name[NI_MAXHOST];
  bool bracketed = *host == '[';
  size_t size = strcspn(host + bracketed, bracketed ? "]" : ":");
  snprintf(name, sizeof name, "%.*s", (int)size, host + bracketed);
  const char *port = host + bracketed + size;
  if (bracketed && *port++ != ']') return false;
  if (*port && (*port != ':' || port[1 + strspn(port + 1, "0123456789")])) return false;

  const Buffer *allowed = &service->settings->allowed_hosts;
  for (size_t i = 0; i < BUFFER_COUNT(const char *, allowed); i++) {
    if (!strcasecmp(name, BUFFER_ITEMS(const char *, allowed)[i])) return true;
  }
  bool is_loopback;
  if (is_ip_address(name, &is_loopback)) return is_loopback || !service->is_loopback;
  char own_name[NI_MAXHOST] = "";
  if (!service->is_loopback) gethostname(own_name, sizeof own_name - 1);
  return !strcasecmp(name, "localhost") || (*own_name && !strcasecmp(name, own_name));
}

static bool is_same_origin(const char *origin, const char *host) {
  const char *scheme_end = strstr(origin, "://");
  return host && scheme_end && !strcasecmp(scheme_end + strlen("://"), host);
}

bool guard_check(const Request *request, bool is_api, Error *error) {
  const char *host = request_header(request, "Host");
  const char *origin = request_header(request, "Origin");
  const char *site = request_header(request, "Sec-Fetch-Site");
  if (host && !is_our_host(request->service, host)) {
    return FAIL(error, ERROR_FORBIDDEN,
                "the Host header names another server; --allow-host adds a name");
  }
  // Another site's <img> or <script> sends no Origin, so Sec-Fetch-Site is checked too. That check
  // covers only the API, so that other sites may link to the page.
  bool is_foreign = is_api && site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0;
  if (is_foreign || (origin && !is_same_origin(origin, host))) {
    return FAIL(error, ERROR_FORBIDDEN, "requests from another site's Origin are refused");
  }
  return true;
}

// `is_offered` says whether the request has a token or cookie at all.
static Identity identify(const Request *request, bool *is_offered) {
  static const char SCHEME[] = "Bearer ";
  const Service *service = request->service;
  if (!service->tokens) return (Identity){.access = ACCESS_WRITE};
  // A header with another scheme is ignored, since it may be meant for a proxy.
  const char *header = request_header(request, "Authorization");
  if (header && !strncasecmp(header, SCHEME, strlen(SCHEME))) {
    *is_offered = true;
    const char *token = header + strlen(SCHEME);
    token += strspn(token, " ");
    return tokens_identify(service->tokens, (Text){token, strcspn(token, " \t")});
  }
  const char *cookie =
      MHD_lookup_connection_value(request->connection, MHD_COOKIE_KIND, service->cookie_name);
  *is_offered = cookie && *cookie;
  return cookie ? tokens_identify_cookie(service->tokens, cookie) : (Identity){0};
}

void guard_delay_wrong_token(const Request *request) {
  enum { POLL_MILLISECONDS = 50 };
  if (!request->has_wrong_token) return;
  Service *service = request->service;
  connection_set_state(request_connection(request), CONNECTION_UNSERVED);
  double turn = throttle_take_turn(&service->throttle, request->address, monotonic_seconds());
  while (monotonic_seconds() < turn && !service->stopping) {
    if (poll(&(struct pollfd){request->socket, .events = POLLRDHUP}, 1, POLL_MILLISECONDS) > 0) {
      shutdown(request->socket, SHUT_RDWR);  // or closing one's own half would skip the wait
      return;
    }
  }
}

bool guard_authorize(Request *request, Access needed, Error *error) {
  bool is_offered = false;
  request->identity = identify(request, &is_offered);
  Access access = request->identity.access;
  request->has_wrong_token = is_offered && !access;
  if (access >= needed) return true;
  guard_delay_wrong_token(request);
  return access ? FAIL(error, ERROR_FORBIDDEN, "this token is read-only")
                : FAIL(error, ERROR_UNAUTHORIZED,
                       "this needs a known token, as in the header Authorization: Bearer TOKEN");
}

bool guard_confirm(const Request *request, Access needed, Error *error) {
  enum { REWRITE_MILLISECONDS = 200 };
  if (identify(request, &(bool){0}).access >= needed) return true;
  // A token file that is rewritten in place is empty for a moment, which must not end an upload.
  poll(NULL, 0, REWRITE_MILLISECONDS);
  Access access = identify(request, &(bool){0}).access;
  if (access >= needed) return true;
  return access ? FAIL(error, ERROR_FORBIDDEN, "this token has become read-only")
                : FAIL(error, ERROR_UNAUTHORIZED, "the token was revoked while the body arrived");
}

bool guard_check_settings(const ServerSettings *settings, Error *error) {
  for (size_t i = 0; i < BUFFER_COUNT(const char *, &settings->allowed_paths); i++) {
    const char *path = BUFFER_ITEMS(const char *, &settings->allowed_paths)[i];
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
      return FAIL(error, ERROR_USAGE, "--allow-path needs a directory, but %s is not one", path);
    }
  }
  return true;
}

// Whether `path` exists and, with every link and ".." resolved, lies under an allowed directory.
static bool is_allowed(const ServerSettings *settings, const char *path) {
  Path real;
  if (!realpath(path, real.text)) return false;
  for (size_t i = 0; i < BUFFER_COUNT(const char *, &settings->allowed_paths); i++) {
    Path root;
    if (!realpath(BUFFER_ITEMS(const char *, &settings->allowed_paths)[i], root.text)) continue;
    size_t size = strcmp(root.text, "/") ? strlen(root.text) : 0;
    if (!strncmp(real.text, root.text, size) && (!real.text[size] || real.text[size] == '/')) {
      return true;
    }
  }
  return false;
}

// Reports a missing file only inside allowed directories, so that clients cannot probe others.
static void refuse_path(const ServerSettings *settings, const char *path, Error *error) {
  Path directory = path_format("%.*s.", (int)(path_base_name(path) - path), path);
  struct stat status;
  if (is_allowed(settings, directory.text) && lstat(path, &status) != 0 && errno == ENOENT) {
    error_set(error, ERROR_NOT_FOUND, "there is no file %s", path);
  } else {
    error_set(error, ERROR_FORBIDDEN, "the path is not under a directory given with --allow-path");
  }
}

int guard_open_path(const ServerSettings *settings, const char *path, Error *error) {
  // O_PATH pins the file without opening it, so that what is checked is what is read, and a FIFO
  // or device is never opened.
  int pinned = open(path, O_PATH | O_CLOEXEC);
  Path link = path_format("/proc/self/fd/%d", pinned);
  struct stat status;
  int fd = -1;
  if (pinned < 0 || !is_allowed(settings, link.text)) {
    refuse_path(settings, path, error);
  } else if (fstat(pinned, &status) != 0 || !S_ISREG(status.st_mode)) {
    error_set(error, ERROR_USAGE, "%s is not a regular file", path);
  } else if ((fd = open(link.text, O_RDONLY | O_CLOEXEC)) < 0) {
    error_set(error, ERROR_FORBIDDEN, "the server may not read %s", path);
  }
  if (pinned >= 0) close(pinned);
  return fd;
}
