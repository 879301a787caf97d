// How the daemon is set up. The strings and lists belong to whoever fills it in.
#ifndef TRACED_HTTP_SETTINGS_H
#define TRACED_HTTP_SETTINGS_H

#include "base/buffer.h"

typedef struct {
  const char *address;
  int port;              // 0 picks a free one
  bool no_auth;          // allows an address that is not loopback
  double query_timeout;  // seconds; 0 for none
  Buffer allowed_paths;  // const char *: the directories that ?path= may read under
  Buffer allowed_hosts;  // const char *: further names that a Host header may give
} ServerSettings;

#endif
