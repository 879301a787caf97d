// How the daemon is set up. The strings and lists belong to whoever fills it in.
#ifndef TRACED_HTTP_SETTINGS_H
#define TRACED_HTTP_SETTINGS_H

#include "base/buffer.h"
#include "fleet/settings.h"

// A limit of 0 means no limit, and a file that is not given is NULL.
typedef struct {
  const char *address;
  int64_t port;  // 0 picks a free one
  const char *token_file;
  const char *certificate_file;
  const char *key_file;
  bool no_auth;             // allows an address beyond loopback without tokens
  const char *path_prefix;  // the path under which a proxy serves the daemon
  Buffer allowed_paths;     // const char *: the directories that ?path= may read under
  Buffer code_paths;        // const char *: where source text is looked for, by `annotate` too
  Buffer allowed_hosts;     // const char *: further names that a Host header may give
  bool logs_requests;
  int64_t max_upload_size;
  int64_t max_queue;
  int64_t max_connections;
  int64_t max_heavy_requests;
  double idle_timeout;   // seconds
  double query_timeout;  // seconds
  FleetSettings fleet;
} ServerSettings;

#endif
